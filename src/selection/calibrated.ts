// Gives a fitted model its probabilities and its threshold.

import type { Rows } from "../linalg/rows.js";
import type { Solved } from "../model/assemble.js";
import type { Model } from "../model/model.js";
import { decisionFunction } from "../solver/score.js";
import { spreadOf } from "../tasks/decision/spread.js";
import { checkRule, type DecisionRule, decide } from "../tasks/decision/threshold.js";
import type { Outcomes } from "../tasks/metrics/measure.js";
import type { FitOptions } from "../tasks/options.js";
import { classFactors, type TrainingSet } from "../tasks/training-set.js";

export interface Fitted {
  readonly model: Model;
  readonly x: Rows;
  readonly solved: readonly Solved[];
}

export const wantsProbabilities = ({ calibrate, costs, targetRecall, targetPrecision }: FitOptions) =>
  Boolean(calibrate) || (costs ?? targetRecall ?? targetPrecision) !== undefined;

/** The rule that the options give. Without one, class weights say which errors matter, so they act as the costs. */
export function decisionRuleOf({ options, labelling, truth, weights }: TrainingSet): DecisionRule {
  const { costs, targetRecall, targetPrecision } = options;
  checkRule(options, labelling.classes.length);
  if (costs) return { costs: { missed: costs.missed, falseAlarm: costs.falseAlarm } };
  if (targetRecall) return { targetRecall };
  if (targetPrecision) return { targetPrecision };
  if (!options.classWeights || labelling.classes.length > 2) return {};
  const totals = [0, 0];
  for (let row = 0; row < truth.length; row++) totals[truth[row]] += weights?.[row] ?? 1;
  const [falseAlarm, missed] = classFactors(options, labelling, 1, totals);
  return { costs: { missed, falseAlarm } };
}

/**
 * The fitted model, with probabilities and a threshold learned from `held`, its standardised out-of-fold scores. The
 * threshold goes into b, so every consumer of the model decides by the sign of the score and none can disagree.
 */
export function calibrated(set: TrainingSet, { model, x, solved }: Fitted, held: Outcomes, rule: DecisionRule): Model {
  const decision = decide(held, rule);
  const { means, deviation } = spreadOf(
    solved.map(({ result }) => decisionFunction(result, x)),
    set.weights,
  );
  // Adding 0 turns −0 into 0, as JSON does.
  const shifts = decision.shifts.map((shift, k) => means[k] + deviation * shift + 0);
  return model.with({
    classifiers: model.data.classifiers.map((classifier, k) => ({ ...classifier, b: classifier.b + shifts[k] + 0 })),
    calibration: { slope: decision.calibration.slope / deviation, offset: decision.calibration.offset + 0 },
    decision: { ...rule, shifts },
  });
}
