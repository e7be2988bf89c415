// The kinds of labels, and how each turns a score s into the argument z of a link.

import { InputError } from "../../errors.js";
import { gather, largest, scaled } from "../../linalg/arrays.js";
import { expectation, rowLossEpigraph } from "../families.js";
import type { Affine } from "../form/affine.js";
import { onBlock } from "../form/affine.js";
import { conjugatesAt } from "../scalar/targets.js";
import { smoothRowLoss } from "../smooth/links.js";
import type { Link, Loss, LossRows, RowLoss, Sample, ScalarLoss } from "../types.js";

/** Refuses the first label that fails the test. */
export function checkLabels({ y, kept }: Sample, test: (label: number) => boolean, rule: string): void {
  for (let i = 0; i < y.length; i++)
    if (!test(y[i]))
      throw new InputError(`y[${kept[i]}] is ${y[i]}; ${rule}`, { code: "data", field: "y", row: kept[i] });
}

/** z = −y·s, for labels of ±1. Without an intercept, one class is enough. */
export function signRows(sample: Sample, hasIntercept: boolean): LossRows {
  const { y, inputRows } = sample;
  const strata = new Int32Array(y.length);
  let valid = true;
  for (let i = 0; i < y.length; i++) {
    strata[i] = +(y[i] < 0);
    valid &&= y[i] * y[i] === 1;
  }
  if (!valid) checkLabels(sample, (label) => Math.abs(label) === 1, "labels must be 1 or -1 (fit takes any labels)");
  if (hasIntercept && !y.includes(-y[0]))
    throw new InputError(
      `every row${y.length < inputRows ? " with a weight above 0" : ""} has the label ${y[0]}; training needs both ` +
        "classes, unless intercept is false",
      { code: "data", field: "y" },
    );
  return { factors: scaled(y, -1), strata };
}

/** z = factor·s + offsets, in one stratum. */
export const uniformRows = (count: number, factor: 1 | -1, offsets?: Float64Array): LossRows => ({
  factors: new Float64Array(count).fill(factor),
  offsets,
  strata: new Int32Array(count),
});

/** The link L = v(z), or a Fenchel–Young loss. Its least value must be 0. */
export function scalarLink(scalar: RowLoss): Link {
  const { loss, targets } = scalar;
  return {
    nonnegative: true,
    homogeneous: !targets && expectation(loss).traits.homogeneous,
    polyhedral: loss.kinks !== undefined,
    scalar,
    smoothed: smoothRowLoss(scalar),
    values(z) {
      const values = z.map(loss.value);
      if (!targets) return values;
      const conjugates = conjugatesAt(loss, targets);
      return values.map((value, i) => value + conjugates[i] - targets[i] * z[i]);
    },
    epigraph: (form, [z]) => rowLossEpigraph(scalar, form, z),
    sql([z], label, literal) {
      const { slope, value, curvature, limit } = loss.sql(z, literal, "link_slope");
      return {
        steps: [{ link_slope: slope }],
        value: targets ? `${value} + ${loss.conjugateSql?.(label, literal)} - ${label} * ${z}` : value,
        slopes: [targets ? `link_slope - ${label}` : "link_slope"],
        curvature: loss.kinks ? "1e0" : curvature,
        limit,
      };
    },
    onRows: targets && ((rows) => scalarLink({ loss, targets: gather(targets, rows) })),
  };
}

/** L = v(y − s), for amounts. */
export const residualLoss = (loss: ScalarLoss, sample: Sample): Loss => ({
  labels: "amounts",
  outputs: 1,
  link: scalarLink({ loss }),
  rows: () => uniformRows(sample.p.length, -1, sample.y),
});

/** The most classes of a joint model. */
const MAX_CLASSES = 10_000;

/** z holds the K scores as they are, for labels from 0 to K − 1. */
export function classLoss(sample: Sample, linkFor: (classes: Int32Array, count: number) => Link): Loss {
  const isClass = (label: number) => Number.isInteger(label) && label >= 0 && label < MAX_CLASSES;
  checkLabels(sample, isClass, `classes must be whole numbers from 0 to ${MAX_CLASSES - 1} (fit takes any labels)`);
  const classes = Int32Array.from(sample.y);
  const outputs = largest(sample.y) + 1;
  if (classes.every((own) => own === classes[0]))
    throw new InputError(`every row has the label ${classes[0]}; training needs at least two classes`, {
      code: "data",
      field: "y",
    });
  return {
    labels: "classes",
    outputs,
    link: linkFor(classes, outputs),
    rows: () => ({ factors: new Float64Array(classes.length).fill(1), strata: classes }),
  };
}

/** The argument of the class that `which` gives, in SQL. */
export const argumentOfClassSql = (z: readonly string[], which: string) =>
  `CASE ${which} ${z.map((own, k) => `WHEN ${k} THEN ${own}`).join(" ")} END`;

export const isClassSql = (which: string, k: number) => `CASE WHEN ${which} = ${k} THEN 1e0 ELSE 0e0 END`;

/** For each class, 1 on the elements of a block that have it, and else 0. */
export const classIndicators = (classes: Int32Array, z: readonly Affine[]) =>
  z.map(({ block }, k) =>
    onBlock(
      Float64Array.from(classes, (own) => +(own === k)),
      block,
    ),
  );
