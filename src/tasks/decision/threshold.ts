// Where to draw the line between the classes, and the probabilities that go with it.
import { describeValue, InputError } from "../../errors.js";
import { positiveIndices, sum } from "../../linalg/arrays.js";
import { type Costs, type Outcomes, oneAgainstRest } from "../metrics/measure.js";
import { type Ranking, rank } from "../metrics/ranking.js";
import { calibrate } from "./calibrate.js";
import type { Calibration } from "./probability.js";

/** At most one way to set the threshold. Without any, a row gets its most probable class. */
export interface DecisionRule {
  /** Calls a row positive when that has the lower expected cost. */
  readonly costs?: Costs;
  /** The share of the positive rows to catch, with as few false alarms as possible. */
  readonly targetRecall?: number;
  /** The share of the alarms that must be right, catching as many positive rows as possible. */
  readonly targetPrecision?: number;
}

/** Checks a rule before any work is spent on it. */
export function checkRule({ costs, targetRecall, targetPrecision }: DecisionRule, classCount: number): void {
  const given = Object.entries({ costs, "a target recall": targetRecall, "a target precision": targetPrecision })
    .filter(([, value]) => value !== undefined)
    .map(([name]) => name);
  if (given.length > 1) throw new InputError(`${given.join(" and ")} each set the threshold; give only one`);
  if (given.length > 0 && classCount > 2)
    throw new InputError(
      `a threshold from ${given[0]} needs two classes, and there are ${classCount}; merge them into two, or leave it out`,
    );
  if (costs !== undefined)
    for (const [name, cost] of Object.entries({ "a missed case": costs?.missed, "a false alarm": costs?.falseAlarm }))
      if (!(Number.isFinite(cost) && cost > 0))
        throw new InputError(`the cost of ${name} is ${describeValue(cost)}; give both costs as numbers above 0`);
  for (const [name, target] of Object.entries({ recall: targetRecall, precision: targetPrecision }))
    if (target !== undefined && !(typeof target === "number" && target > 0 && target <= 1))
      throw new InputError(`the target ${name} is ${describeValue(target)}; give a share above 0 and at most 1`);
}

/** Once each score is lowered by its shift, the usual rule (score ≥ 0, or the highest score) makes the decision. */
export interface Decision {
  readonly shifts: readonly number[];
  /** For the lowered scores. */
  readonly calibration?: Calibration;
}

/** Calibrates, and places the threshold. The scores must be of rows that the classifier has not seen. */
export function decide(outcomes: Outcomes, rule: DecisionRule = {}): Decision {
  const { slope, biases } = calibrate(outcomes);
  if (outcomes.scores.length > 1) {
    const mean = sum(biases) / biases.length;
    return { shifts: Array.from(biases, (bias) => (mean - bias) / slope), calibration: { slope, offset: 0 } };
  }
  const { costs, targetRecall, targetPrecision } = rule;
  const ranking = () => rank(oneAgainstRest(outcomes)[0]);
  const cutAt = (cut: number) => ({ shifts: [cut], calibration: { slope, offset: slope * cut + biases[1] } });
  if (targetRecall !== undefined) return cutAt(cutForRecall(ranking(), targetRecall));
  if (targetPrecision !== undefined) return cutAt(cutForPrecision(ranking(), targetPrecision, meanWeight(outcomes)));
  // The two expected costs are equal where p·missed = (1 − p)·falseAlarm.
  const offset = costs ? Math.log(costs.falseAlarm) - Math.log(costs.missed) : 0;
  return { shifts: [(offset - biases[1]) / slope], calibration: { slope, offset } };
}

/** The outcomes as the decided model would score them. */
export const afterDecision = (outcomes: Outcomes, { shifts }: Decision): Outcomes => ({
  ...outcomes,
  scores: outcomes.scores.map((own, k) => own.map((score) => score - shifts[k])),
});

/** Sums of weights may fall short of a target by this factor. */
const ROUNDING = 1 - 1e-12;

/** Half-way to the next lower score, so that no row sits on the line. */
const justBelow = ({ cuts }: Ranking, k: number) => (k + 1 < cuts.length ? (cuts[k] + cuts[k + 1]) / 2 : cuts[k]);

function cutForRecall(ranking: Ranking, target: number): number {
  const needed = target * ranking.positives * ROUNDING;
  return justBelow(
    ranking,
    ranking.truePositives.findIndex((hits) => hits >= needed),
  );
}

/** The precision of fewer alarms than this is luck: the top row alone has a precision of 0 or 1. */
const FEWEST_ALARMS = 10;

const meanWeight = ({ weights }: Outcomes) => (weights ? sum(weights) / positiveIndices(weights).length : 1);

function cutForPrecision(ranking: Ranking, target: number, rowWeight: number): number {
  const { truePositives, falsePositives } = ranking;
  const fewest = Math.min(FEWEST_ALARMS * rowWeight, ranking.positives) * ROUNDING;
  let [chosen, highest] = [-1, 0];
  for (let k = 0; k < truePositives.length; k++) {
    const alarms = truePositives[k] + falsePositives[k];
    if (alarms < fewest) continue;
    const precision = truePositives[k] / alarms;
    highest = Math.max(highest, precision);
    if (precision >= target * ROUNDING && (chosen < 0 || truePositives[k] > truePositives[chosen])) chosen = k;
  }
  if (chosen < 0)
    throw new InputError(
      `no threshold reaches a precision of ${target} on held-out rows; ` +
        `the highest is ${Math.floor(1000 * highest) / 1000}, so ask for that or less`,
    );
  return justBelow(ranking, chosen);
}
