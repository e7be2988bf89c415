// Where to draw the line between the classes, and the probabilities that go with it.
import { describeValue, InputError } from "../../errors.js";
import { plusScaled, positiveIndices, sum } from "../../linalg/arrays.js";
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
  /** The most rows to call positive: a share, or from 1 on a count among as many rows as were trained on. */
  readonly budget?: number;
  /** The most of the negative rows that may be called positive, as a share. */
  readonly maxFalseAlarmRate?: number;
}

export const RULES = ["costs", "targetRecall", "targetPrecision", "budget", "maxFalseAlarmRate"] as const;

export const hasRule = (options: DecisionRule) => RULES.some((name) => options[name] !== undefined);

/** Checks a rule before any work is spent on it. */
export function checkRule(rule: DecisionRule, classCount: number): void {
  const given = RULES.filter((name) => rule[name] !== undefined);
  const [field] = given;
  if (given.length > 1)
    throw new InputError(
      (option) => `${given.map((name) => option(name)).join(" and ")} each set the threshold; give only one`,
      { field },
    );
  if (field && classCount !== 2)
    throw new InputError(
      (option) =>
        `a threshold from ${option(field)} needs two classes, ` +
        (classCount > 0
          ? `and there are ${classCount}; merge them into two, or leave it out`
          : "not an amount; leave it out"),
      { code: "unsupported", field },
    );
  const value = rule[field];
  if (field === "costs") {
    const { costs } = rule;
    for (const [name, cost] of Object.entries({ "a missed case": costs?.missed, "a false alarm": costs?.falseAlarm }))
      if (!(Number.isFinite(cost) && Number(cost) > 0))
        throw new InputError(`the cost of ${name} is ${describeValue(cost)}; give both costs as numbers above 0`, {
          field,
        });
  } else if (
    field &&
    !(typeof value === "number" && value > 0 && (value <= 1 || (field === "budget" && Number.isInteger(value))))
  )
    throw new InputError(
      (option) =>
        `${option(field)} is ${describeValue(value)}; give a share above 0 and at most 1${field === "budget" ? ", or a count of rows" : ""}`,
      { field },
    );
}

/** The one rule among the options, checked, with a budget as a share of the `rows`. */
export function ruleFrom(options: DecisionRule, classCount: number, rows: number): DecisionRule {
  checkRule(options, classCount);
  const { costs, budget = 0 } = options;
  if (costs) return { costs: { missed: costs.missed, falseAlarm: costs.falseAlarm } };
  if (budget >= Math.max(1, rows))
    throw new InputError((option) => `${option("budget", budget)} would flag all ${rows} rows; give fewer`, {
      field: "budget",
    });
  if (budget >= 1) return { budget: budget / rows };
  return Object.fromEntries(RULES.flatMap((name) => (options[name] === undefined ? [] : [[name, options[name]]])));
}

/** Once each score is lowered by its shift, the usual rule (score ≥ 0, or the highest score) makes the decision. */
export interface Decision {
  readonly shifts: readonly number[];
  /** For the lowered scores. */
  readonly calibration?: Calibration;
  /** Of quantiles, on the held-out rows. */
  readonly coverage?: number;
}

/** Calibrates, and places the threshold. The scores must be of rows that the classifier has not seen. */
export function decide(outcomes: Outcomes, rule: DecisionRule = {}, areLogits = false): Decision {
  const { slope, biases } = calibrate(outcomes, areLogits);
  if (outcomes.scores.length > 1) {
    const mean = sum(biases) / biases.length;
    return { shifts: Array.from(biases, (bias) => (mean - bias) / slope), calibration: { slope, offset: 0 } };
  }
  return thresholdFor({ slope, offset: biases[1] }, rule, outcomes);
}

/** The threshold of a rule, for two classes whose scores have the given calibration. */
export function thresholdFor({ slope, offset }: Calibration, rule: DecisionRule, outcomes: Outcomes): Decision {
  const { costs } = rule;
  if (hasRule(rule) && !costs) {
    const cut = cutFor(rule, outcomes);
    return { shifts: [cut], calibration: { slope, offset: slope * cut + offset } };
  }
  // The two expected costs are equal where p·missed = (1 − p)·falseAlarm.
  const logOdds = costs ? Math.log(costs.falseAlarm) - Math.log(costs.missed) : 0;
  return { shifts: [(logOdds - offset) / slope], calibration: { slope, offset: logOdds } };
}

/** The score that meets a target or a budget on the given rows. */
export function cutFor(
  { targetRecall, targetPrecision, budget, maxFalseAlarmRate }: DecisionRule,
  outcomes: Outcomes,
): number {
  const ranking = rank(oneAgainstRest(outcomes)[0]);
  const { truePositives, falsePositives, positives, negatives } = ranking;
  if (targetRecall !== undefined) return cutForRecall(ranking, targetRecall);
  if (targetPrecision !== undefined) return cutForPrecision(ranking, targetPrecision, meanWeight(outcomes));
  if (budget === undefined) return cutWithin(ranking, falsePositives, Number(maxFalseAlarmRate) * negatives);
  return cutWithin(ranking, plusScaled(truePositives, 1, falsePositives), budget * (positives + negatives));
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

/** The lowest cut whose `spending` stays within the limit. Rows that tie are flagged together or not at all. */
function cutWithin(ranking: Ranking, spending: Float64Array, limit: number): number {
  const { cuts } = ranking;
  const k = spending.findLastIndex((spent) => spent * ROUNDING <= limit);
  return k >= 0 ? justBelow(ranking, k) : cuts[0] + 1e-9 * (Math.abs(cuts[0]) + cuts[0] - cuts[cuts.length - 1] || 1);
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
      { field: "targetPrecision" },
    );
  return justBelow(ranking, chosen);
}
