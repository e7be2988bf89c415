// Row-by-row losses, by which two candidates are told apart far sooner than by a metric of a whole fold.

import { plusScaled, sum } from "../../linalg/arrays.js";
import type { Outcomes } from "../../tasks/metrics/measure.js";
import { massOf } from "../../tasks/moments.js";
import { decisionsOf } from "../../tasks/predictions.js";
import { taskOf } from "../../tasks/task-of.js";
import type { TrainingSet } from "../../tasks/training-set.js";

/** The weighted squared error of an amount, or the log loss of scores that are log-odds. */
export function rowLosses(set: TrainingSet, { scores, truth, weights, exposure }: Outcomes): Float64Array {
  const { amount } = decisionsOf({ ...taskOf(set).headOf(set), calibration: undefined }, scores, exposure);
  const outputs = scores.length === 1 ? [new Float64Array(truth.length), scores[0]] : scores;
  const losses = new Float64Array(truth.length);
  for (let i = 0; i < truth.length; i++) {
    let odds = 0;
    if (!amount) for (const output of outputs) odds += Math.exp(Math.min(output[i] - outputs[truth[i]][i], 300));
    losses[i] = (weights?.[i] ?? 1) * (amount ? (amount[i] - truth[i]) ** 2 : Math.log(odds));
  }
  return losses;
}

export const meanLoss = (set: TrainingSet, outcomes: Outcomes) =>
  sum(rowLosses(set, outcomes)) / massOf(outcomes.weights, outcomes.truth.length);

/** In standard errors of the paired differences. One candidate in forty that is as good as the best is lost. */
const CLEAR = 2;

export function isClearlyWorse(losses: Float64Array, than: Float64Array): boolean {
  const differences = plusScaled(losses, -1, than);
  const total = sum(differences);
  const squares = sum(differences.map((difference) => (difference - total / differences.length) ** 2));
  return !(total <= CLEAR * Math.sqrt(squares));
}
