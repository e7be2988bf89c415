import type { ModelConstraintSpec, Spec } from "../../catalogue/spec.js";
import { lossOf } from "../../catalogue/without-rows.js";
import { kernelScores } from "../../solver/kernel/score.js";
import { decisionFunction } from "../../solver/score.js";
import type { AnyResult, Data } from "../../solver/types.js";
import { type Ranking, rank } from "../metrics/ranking.js";

/** The cut with the least weight on its wrong side, half-way between two scores. Of equal ones, the nearest to 0. */
function leastErrorCut({ cuts, truePositives, falsePositives, positives, negatives }: Ranking): number {
  const rounding = 1e-12 * (positives + negatives);
  let best = { cut: 0, error: Infinity };
  for (let k = 0; k + 1 < cuts.length; k++) {
    const cut = (cuts[k] + cuts[k + 1]) / 2;
    const error = positives - truePositives[k] + falsePositives[k];
    const isNearer = error <= best.error + rounding && Math.abs(cut) < Math.abs(best.cut);
    if (error < best.error - rounding || isNearer) best = { cut, error };
  }
  return best.cut;
}

/** Whether a constraint depends on b. */
const isOnScores = (one: ModelConstraintSpec) =>
  one.type === "riskBound" && one.loss !== undefined && !lossOf(one).riskOfPairs;

/**
 * Sets b to make the fewest errors on the training rows, in two cases. Pairs leave b open. And under the `dual` strategy
 * with a norm other than l2, the classifier is not the one whose b was optimised (the paper's Remark 2).
 */
export function refitIntercept(result: AnyResult, spec: Spec, data: Data): AnyResult {
  if (lossOf(spec).riskOfPairs && spec.intercept !== false && !spec.constraints?.some(isOnScores))
    return { ...result, b: leastErrorCut(rank({ ...data, scores: decisionFunction(result, data.x) })) };
  const isEuclidean = spec.regularizer?.every(({ norm }) => norm.type === "l2") ?? true;
  if (
    !("kernel" in result) ||
    spec.kernel?.strategy !== "dual" ||
    isEuclidean ||
    spec.intercept === false ||
    spec.constraints?.length
  )
    return result;
  if (result.support.length === 0) return result;
  const cut = leastErrorCut(rank({ ...data, scores: kernelScores(result, data.x) }));
  const notice =
    "the dual strategy only approximates the classifier that was certified, so its threshold was refitted to make " +
    "the fewest training errors; the representer strategy is exact";
  return { ...result, b: result.b + cut, notices: [...result.notices, notice] };
}
