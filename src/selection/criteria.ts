// The metrics that models can be ranked by.
import { describeValue, InputError } from "../errors.js";
import { afterDecision, decide } from "../tasks/decision/threshold.js";
import {
  type Costs,
  classCountOf,
  meanOfDefined,
  measure,
  type Outcomes,
  oneAgainstRest,
} from "../tasks/metrics/measure.js";
import { auc, averagePrecision, rank } from "../tasks/metrics/ranking.js";

export const CRITERIA = ["auc", "averagePrecision", "accuracy", "logLoss", "brier", "cost"] as const;
export type Criterion = (typeof CRITERIA)[number];

const OF_RANKING = { auc, averagePrecision };

/** 1 if more is better, and −1 if less is. */
export const directionOf = (criterion: Criterion) => (["logLoss", "brier", "cost"].includes(criterion) ? -1 : 1);

/** Whether the criterion depends on the calibration and the threshold. */
export const needsDecision = (criterion: Criterion) => !(criterion in OF_RANKING);

export const hasEveryClass = (outcomes: Outcomes) =>
  new Set(outcomes.truth.filter((_, i) => outcomes.weights?.[i] !== 0)).size === classCountOf(outcomes);

/** The criterion on `outcomes`, with any decision made on `basis`. NaN where the rows do not define it. */
export function judge(criterion: Criterion, outcomes: Outcomes, costs?: Costs, basis = outcomes): number {
  if (criterion === "auc" || criterion === "averagePrecision")
    return meanOfDefined(oneAgainstRest(outcomes).map((scored) => OF_RANKING[criterion](rank(scored))));
  if (!hasEveryClass(basis)) return Number.NaN;
  const decision = decide(basis, { costs });
  return measure(afterDecision(outcomes, decision), { ...decision, costs })[criterion] ?? Number.NaN;
}

export function checkCriterion(criterion: Criterion, costs?: Costs): void {
  if (!CRITERIA.includes(criterion))
    throw new InputError(`metric is ${describeValue(criterion)}; it must be one of ${CRITERIA.join(", ")}`);
  if (criterion === "cost" && !costs)
    throw new InputError("the metric cost needs the cost of a missed case and of a false alarm; give both");
}
