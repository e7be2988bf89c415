// The candidates of the default search. On real tables the shape of a model matters far more than its risk or its norm.
import { l1, l2 } from "../../catalogue/index.js";
import type { Steps } from "../../linalg/steps.js";
import { columnOf } from "../../table/table.js";
import { fittingOn } from "../../tasks/curves/targets.js";
import { guardsOf } from "../../tasks/guards.js";
import { kernelOf } from "../../tasks/kernel-options.js";
import { type FitOptions, hasCurves } from "../../tasks/options.js";
import { type TrainingSet, withOptions } from "../../tasks/training-set.js";
import { type Family, familiesIn } from "./grid.js";
import { Ranges, rounded } from "./ranges.js";

/** More gained under 0.5% on the tables of the benchmark, and a reviewer has to read them. */
const PAIRS = 30;
/** C, as a multiple of what the evidence asks for. That is too much for a few true columns among many, and too little for classes that nearly part. */
const LOOSENESS = { curves: [0.3, 1], pairs: [0.3, 1, 3, 10, 40] };
/** Values of C for a straight model. */
const COUNTS = { c: 5, nu: 0 };
/** With more columns than this, or than rows, there is little to learn a curve from and nobody to read them. */
const MOST_CURVES = 1000;

/** Whether the options leave the kind of model to the search. */
export function isOpen({ options }: TrainingSet): boolean {
  const { preset, spec, nu, task, quantile, epsilon, delta } = options as FitOptions & Record<string, unknown>;
  return (
    [preset, spec, nu, quantile, epsilon, delta, kernelOf(options)].every((one) => one === undefined) &&
    task !== "anomaly"
  );
}

const presetsOf = (_set: TrainingSet) => ["logistic"] as const;

function triesCurves({ options, plans, table, truth }: TrainingSet): boolean {
  if (options.curves === false || hasCurves(options)) return options.curves !== false;
  const { signs, ...others } = guardsOf(options) ?? {};
  // The other guards and norms cost many times as much with curves, so there they must be asked for.
  const isQuick = Object.keys(others).length === 0 && !options.norm && options.intercept !== false;
  return isQuick && !table.indexed && plans.length <= Math.min(MOST_CURVES, truth.length);
}

export function* shapesOf(set: TrainingSet): Steps<Family[]> {
  const { curves, pairs = PAIRS, order, codes, ...fixed } = set.options;
  const isCategory = (name: string) =>
    set.plans.some(({ column, kind }) => kind === "category" && column === columnOf(set.table, name).name);
  const needsCurves = curves || order || codes || (curves !== false && Object.keys(fixed.signs ?? {}).some(isCategory));
  const hasParts = (fixed.dateParts ?? curves) !== false && set.plans.some(({ kind }) => kind === "date");
  const straight = { ...set, options: { ...fixed, dateParts: hasParts } };
  const ranges = yield* Ranges.of(straight);
  const presets = presetsOf(set);
  const families: Family[] = [];
  if (!needsCurves) {
    const plain = set.options.pairs ? { curves: false, pairs: 0 } : {};
    families.push(...(yield* familiesIn({ preset: presets, norm: [l2(), l1()], ...plain }, fixed, ranges, COUNTS)));
  }
  for (const preset of needsCurves || triesCurves(set) ? presets : []) {
    const { c } = fittingOn(withOptions(straight, { preset }));
    for (const count of set.plans.length > 1 ? new Set([0, pairs]) : [0]) {
      const values = LOOSENESS[count ? "pairs" : "curves"].map((factor) => rounded(factor * c, 2));
      families.push(...(yield* familiesIn({ preset, curves: true, pairs: count, c: values }, fixed, ranges)));
    }
  }
  const withParts = ({ points, ...family }: Family) => ({
    ...family,
    points: points.map((point) => ({ ...point, dateParts: true })),
  });
  return hasParts ? families.map(withParts) : families;
}
