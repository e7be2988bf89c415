// The candidates of the default search. On real tables the shape of a model matters far more than its risk or its norm.

import { l1, l2 } from "../../catalogue/index.js";
import { dot, scaled, smallest, sum } from "../../linalg/arrays.js";
import { rounded } from "../../linalg/rounding.js";
import type { Steps } from "../../linalg/steps.js";
import { columnOf } from "../../table/table.js";
import { fittingOn } from "../../tasks/curves/targets.js";
import { guardsOf } from "../../tasks/guards.js";
import { usesKernels } from "../../tasks/kernel-options.js";
import { type FitOptions, hasCurves } from "../../tasks/options.js";
import type { PresetName } from "../../tasks/presets.js";
import { type TrainingSet, withOptions } from "../../tasks/training-set.js";
import { type Block, type Family, familiesIn } from "./grid.js";
import { Ranges } from "./ranges.js";

/** Twenty lost nearly 2% on the tables of the benchmark. More cost time, and a reviewer has to read them. */
const PAIRS = 30;
/** C, as a multiple of what the evidence asks for. That is too much for a few true columns among many, and too little for classes that nearly part. */
const LOOSENESS = { curves: [0.3, 1], pairs: [0.3, 1, 3, 10, 40] };
/** Values of C for a straight model. The loss of a sparse one has the sharper minimum. */
const COUNTS = { l2: 5, l1: 7 };
/** With more columns than this, or than rows, there is little to learn a curve from and nobody to read them. */
const MOST_CURVES = 1000;
/** Each class has weights of its own. With more classes than this, of fewer rows each, only the plain line earns its time. */
const THIN = { classes: 20, rows: 30 };

/** An amount with a tail this long is usually a product of effects. That of an exponential variable is 2. */
const LEAST_SKEWNESS = 1;

/** Whether the options leave the kind of model to the search. */
export function isOpen({ options }: TrainingSet): boolean {
  const named = ["preset", "spec", "nu", "quantile", "epsilon", "delta", "tail"] as const;
  return named.every((name) => options[name] === undefined) && !usesKernels(options) && options.task !== "anomaly";
}

/** `poisson` stands for the logarithm: it predicts the mean with no correction, and takes amounts of 0. */
function presetsOf({ options, truth, exposure }: TrainingSet): PresetName[] {
  if (options.task !== "regression") return ["logistic"];
  if (exposure) return ["poisson"];
  const amounts = Float64Array.from(truth);
  const centred = scaled(amounts, 1, -sum(amounts) / amounts.length);
  const squares = centred.map((value) => value * value);
  const skewness = (dot(squares, centred) * Math.sqrt(amounts.length)) / sum(squares) ** 1.5;
  return skewness > LEAST_SKEWNESS && smallest(amounts) >= 0 && !options.logLabel ? ["ridge", "poisson"] : ["ridge"];
}

const isSpreadThin = ({ labelling: { classes }, truth }: TrainingSet) =>
  classes.length > THIN.classes && truth.length < THIN.rows * classes.length;

function triesCurves(set: TrainingSet): boolean {
  const { options, plans, table, truth } = set;
  if (options.curves === false || hasCurves(options)) return options.curves !== false;
  const { signs, ...others } = guardsOf(options) ?? {};
  // The other guards and norms cost many times as much with curves, so there they must be asked for.
  const isQuick = Object.keys(others).length === 0 && !options.norm && options.intercept !== false;
  return isQuick && !isSpreadThin(set) && !table.indexed && plans.length <= Math.min(MOST_CURVES, truth.length);
}

/** What all candidates have, unless the options say otherwise: one problem for all classes, and the parts of dates. */
function sharedBy({ options, labelling, plans }: TrainingSet): FitOptions {
  const hasParts = (options.dateParts ?? options.curves) !== false && plans.some(({ kind }) => kind === "date");
  return {
    ...(labelling.classes.length > 2 && !options.multiclass && { multiclass: "joint" }),
    ...(hasParts && { dateParts: true }),
  };
}

/** A straight model has no use for an order or for codes, and cannot give a category a sign. */
function needsCurves({ options: { curves, order, codes, signs = {} }, plans, table }: TrainingSet): boolean {
  const signed = Object.keys(signs).map((name) => columnOf(table, name).name);
  return (
    curves ??
    Boolean(order || codes || plans.some(({ column, kind }) => kind === "category" && signed.includes(column)))
  );
}

export function* shapesOf(set: TrainingSet): Steps<Family[]> {
  const shared = sharedBy(set);
  const { curves, pairs = PAIRS, order, codes, ...fixed } = { ...set.options, ...shared };
  const straight = { ...set, options: fixed };
  const ranges = yield* Ranges.of(straight);
  const blocks: (Block & Pick<FitOptions, "norm">)[] = [];
  for (const [k, preset] of presetsOf(set).entries()) {
    const norms = fixed.norm ? [fixed.norm] : k > 0 || isSpreadThin(set) ? [l2()] : [l2(), l1()];
    for (const norm of needsCurves(set) ? [] : norms)
      blocks.push({ preset, norm, ...(set.options.pairs && { curves: false, pairs: 0 }) });
    if (!needsCurves(set) && !triesCurves(set)) continue;
    const { c } = fittingOn(withOptions(straight, { preset }));
    for (const count of new Set([0, set.plans.length > 1 ? pairs : 0])) {
      const values = LOOSENESS[count ? "pairs" : "curves"].map((factor) => rounded(factor * c, 2));
      blocks.push({ preset, curves: true, pairs: count, c: values });
    }
  }
  const families: Family[] = [];
  for (const block of blocks) {
    const c = COUNTS[block.norm?.type === "l1" ? "l1" : "l2"];
    families.push(...(yield* familiesIn(block, fixed, ranges, { c, nu: 0 })));
  }
  return families.map((family) => ({ ...family, points: family.points.map((point) => ({ ...point, ...shared })) }));
}
