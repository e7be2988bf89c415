// Gives a fitted model its probabilities and its threshold.

import type { Rows } from "../linalg/rows.js";
import type { Model } from "../model/model.js";
import { spreadOf } from "../tasks/decision/spread.js";
import type { DecisionRule } from "../tasks/decision/threshold.js";
import type { Outcomes } from "../tasks/metrics/measure.js";
import type { FitOptions } from "../tasks/options.js";
import { type Solved, scoresOf } from "../tasks/problem.js";
import { taskOf } from "../tasks/task-of.js";
import type { TrainingSet } from "../tasks/training-set.js";

export interface Fitted {
  readonly model: Model;
  readonly x: Rows;
  readonly solved: readonly Solved[];
}

export const wantsCalibration = (options: FitOptions) => taskOf({ options }).calibration.isWanted(options);

/**
 * The fitted model, with probabilities and a threshold learned from `held`, its out-of-fold scores. The
 * threshold goes into b, so every consumer of the model decides by the sign of the score and none can disagree.
 */
export function calibrated(set: TrainingSet, { model, x, solved }: Fitted, held: Outcomes, rule: DecisionRule): Model {
  const { standardises, decide } = taskOf(set).calibration;
  const { calibration, ...decision } = decide(set, held, rule);
  const { means, deviation } = standardises(set)
    ? spreadOf(scoresOf(solved, x), set.weights)
    : { means: decision.shifts.map(() => 0), deviation: 1 };
  // Adding 0 turns −0 into 0, as JSON does.
  const shifts = decision.shifts.map((shift, k) => means[k] + deviation * shift + 0);
  return model.with({
    classifiers: model.data.classifiers.map((classifier, k) => ({ ...classifier, b: classifier.b + shifts[k] + 0 })),
    ...(calibration && { calibration: { slope: calibration.slope / deviation, offset: calibration.offset + 0 } }),
    decision: { ...rule, ...decision, shifts },
  });
}
