// Gives a fitted model its probabilities and its threshold.

import type { Rows } from "../linalg/rows.js";
import { withDecision } from "../model/decided.js";
import type { Model } from "../model/model.js";
import { holdsIntercept } from "../tasks/constraints.js";
import { spreadOf } from "../tasks/decision/spread.js";
import type { DecisionRule } from "../tasks/decision/threshold.js";
import type { Outcomes } from "../tasks/metrics/measure.js";
import type { FitOptions } from "../tasks/options.js";
import { type Solved, scoresOf } from "../tasks/problem.js";
import { taskOf } from "../tasks/task-of.js";
import type { TrainingSet } from "../tasks/training-set.js";
import { withRareClassChecked } from "./rare-class.js";
import type { Folds } from "./validation/folds.js";
import { outOfFold } from "./validation/out-of-fold.js";

export interface Fitted {
  readonly model: Model;
  readonly x: Rows;
  readonly solved: readonly Solved[];
}

export const wantsCalibration = (options: FitOptions) => taskOf({ options }).calibration.isWanted(options);

/** The scores of rows from models that have not seen them, on the scale of the fitted one. */
export async function heldOutScores(set: TrainingSet, { x, solved }: Fitted, folds: Folds): Promise<Outcomes> {
  const spread = taskOf(set).calibration.rescales ? spreadOf(scoresOf(set, solved, x), set.weights) : undefined;
  return (await outOfFold(set, folds, "calibrating", spread)).outcomes;
}

/**
 * The fitted model, with probabilities and a threshold learned from its `heldOutScores`. The threshold goes into b, so
 * every consumer of the model decides by the sign of the score and none can disagree. Under a bound on a risk, b stays.
 */
export function calibrated(set: TrainingSet, { model, solved }: Fitted, held: Outcomes, rule: DecisionRule): Model {
  if (holdsIntercept(set.options)) return model;
  const decision = taskOf(set).calibration.decide(set, held, rule);
  return withRareClassChecked(set, withDecision(model, decision, rule), solved);
}
