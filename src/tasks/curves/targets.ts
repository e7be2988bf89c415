// What the search for curves fits: the training set's label, under the likelihood that is nearest to its model.

import { dot, gather, range, scaled, sum } from "../../linalg/arrays.js";
import { guardsOf } from "../guards.js";
import { rowsWithWeight } from "../moments.js";
import { presetOf } from "../options.js";
import { lossOfFit } from "../spec-of.js";
import { taskOf } from "../task-of.js";
import type { TrainingSet } from "../training-set.js";
import type { Targets } from "./likelihood.js";

function likelihoodOf({ options, labelling: { classes } }: TrainingSet): Targets["likelihood"] {
  if (classes.length > 0) return classes.length > 2 ? "multinomial" : "binomial";
  return lossOfFit(options).labels === "counts" ? "poisson" : "normal";
}

const OWN_PRESETS = { binomial: "logistic", multinomial: "logistic", normal: "ridge", poisson: "poisson" };

/** Whether the model is the search's own: its likelihood under a plain ridge. */
export function isSearchModel(set: TrainingSet): boolean {
  const { spec, norm, intercept, logLabel, tail } = set.options;
  const isPlain =
    !spec && (norm?.type ?? "l2") === "l2" && intercept !== false && !logLabel && !tail && !guardsOf(set.options);
  return isPlain && presetOf(set.options) === OWN_PRESETS[likelihoodOf(set)] && taskOf(set).problems(set).length === 1;
}

export interface Fitting {
  /** Those that have a weight. */
  readonly rows: Int32Array;
  readonly targets: Targets;
  /** The weight that counts as one observation. */
  readonly unit: number;
  /** The default C of the search's own model. */
  readonly c: number;
}

/** The given rows, or all. Whole weights count copies, and others count as much as their effective number (Kish). */
export function fittingOn(set: TrainingSet, given = range(0, set.truth.length)): Fitting {
  const task = taskOf(set);
  const likelihood = likelihoodOf(set);
  const classes = set.labelling.classes.length;
  const data = task.dataFor(set, [], 0, given);
  // The class weights of one class against the rest say nothing about the others.
  const all = task.problems(set).length > 1 ? set.weights && gather(set.weights, given) : data.weights;
  const kept = rowsWithWeight(all, given.length);
  const rows = kept.map((i) => given[i]);
  const weights = all ? gather(all, kept) : new Float64Array(rows.length).fill(1);
  const unit = !set.options.classWeights && weights.every(Number.isInteger) ? 1 : dot(weights, weights) / sum(weights);
  const y = classes > 0 ? gather(set.truth, rows) : gather(data.y, kept);
  const offset = data.offset && gather(data.offset, kept);
  return {
    rows,
    targets: { likelihood, outputs: classes > 2 ? classes : 1, y, weights: scaled(weights, 1 / unit), offset },
    unit,
    c: likelihood === "poisson" ? sum(weights) / dot(y, weights) : 1,
  };
}
