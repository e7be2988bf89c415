// Why a solve gave no classifier, and the way out.
import type { Goal } from "../catalogue/goal.js";
import type { Sample } from "../catalogue/types.js";
import type { Bracket } from "./bracket.js";
import { confinesWeights } from "./problem.js";
import { largestNu } from "./useful-nu.js";

const short = (value: number) => Number(value.toPrecision(9));

/** ν, if the risk is a CVaR up to a constant: a shifted expectation of a corner. */
export function nuOf({ risk: { separable } }: Goal): number | undefined {
  return separable?.shifted && separable.loss.kinks && separable.loss.slopes[0] === 0
    ? 1 / separable.loss.slopes[1]
    : undefined;
}

const HOMOGENEOUS =
  "the risk and the penalties all scale with w, so the optimum is 0 or −∞ whatever their weights; use a ball or a squared term";

export function whyUnbounded(goal: Goal, sample: Sample, { baseline }: Bracket<unknown>): string {
  if (goal.risk.bottomless) return goal.risk.bottomless;
  if (baseline.value > -Infinity)
    return goal.risk.traits.homogeneous
      ? HOMOGENEOUS
      : "the risk falls faster than the regularizer rises as w grows; add a ball or a squared term, or raise the penalty";
  const nu = nuOf(goal);
  const waysOut = "weight the classes equally, or set intercept to false";
  return nu === undefined
    ? `the intercept alone lowers the risk without end, by favouring the heavier class; use a more cautious risk, ${waysOut}`
    : `ν = ${short(nu)} is too large for these classes: with an intercept it must be ν ≤ ${short(largestNu(sample, goal))}, ` +
        `twice the smaller class's share of the weight; lower ν (raise alpha), ${waysOut}`;
}

/** Whether the verdict `trivial` is explained by the least useful ν. */
export const isBelowUsefulNu = (goal: Goal) =>
  nuOf(goal) !== undefined &&
  confinesWeights(goal) &&
  !goal.noise &&
  goal.terms.every(({ kind }) => kind !== "penalty");

export function whyTrivial(goal: Goal, sample: Sample, leastNu?: number): string {
  const nu = nuOf(goal);
  if (nu !== undefined && leastNu !== undefined && nu <= leastNu * (1 + 1e-6)) {
    const most = largestNu(sample, goal);
    return leastNu >= most * (1 - 1e-8)
      ? `w = 0 is optimal for every ν up to the limit ${short(most)}, as the classes overlap so much; weight the classes equally, or use a smooth risk such as logistic`
      : `w = 0 is optimal, as ν = ${short(nu)} is too small for classes that overlap this much; ` +
          `the useful range is ${short(leastNu)} < ν ≤ ${short(most)}, so raise ν (lower alpha)`;
  }
  const { homogeneous, mass } = goal.risk.traits;
  if (mass[1] === 0)
    return "w = 0 is optimal, as a deviation alone is least when all losses are equal; add it to the mean or another risk with sum";
  if (homogeneous && !confinesWeights(goal)) return `w = 0 is optimal: ${HOMOGENEOUS}`;
  const waysOut = [
    goal.terms.some(({ kind }) => kind === "penalty") && "lower the penalty's weight",
    goal.noise && "lower the noise",
    goal.signs && "drop some of the signs",
    "weight the classes equally",
    "use a smooth or less cautious risk, such as logistic",
  ];
  return `w = 0 is optimal: no classifier gains on a constant score; ${waysOut.filter(Boolean).join(", or ")}`;
}

export function whyUnfinished(status: "stopped" | "stalled", { gap, tolerance }: Bracket<unknown>): string {
  const state = Number.isFinite(gap) ? `at a gap of ${gap.toPrecision(2)}` : "before a bound was proved";
  return status === "stopped"
    ? `the solve was stopped ${state}, with a tolerance of ${tolerance}; allow more time, or a larger tolerance`
    : `arithmetic ran out ${state}, with a tolerance of ${tolerance}; scale the columns, or allow a larger tolerance`;
}

/** What a user should know about an `optimal` result. */
export function noticesFor(goal: Goal, { upper, rounding }: Bracket<unknown>): string[] {
  const { risk, terms, noise } = goal;
  const notices = [];
  const family = risk.separable?.loss.shape.family;
  if (terms.length === 0 && family && family !== "quadratic" && upper <= risk.traits.floor + rounding)
    notices.push(
      "the classes are separable and there is no regularizer, so the infimum is not attained and the length of w is arbitrary",
    );
  const coherent = risk.traits.homogeneous && risk.traits.mass[0] === 1 && risk.traits.mass[1] === 1;
  if (
    noise &&
    coherent &&
    terms.length === 1 &&
    terms[0].kind !== "penalty" &&
    noise.norm.key !== undefined &&
    noise.norm.key === terms[0].norm.key
  )
    notices.push(
      "the noise cannot change this classifier: under a coherent risk, a ball or squared term in the dual norm already guards against it",
    );
  return notices;
}
