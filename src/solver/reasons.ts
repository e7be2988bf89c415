// Why a solve gave no classifier, and the way out.

import type { Objective } from "../catalogue/objective.js";
import type { Certificate } from "../certificate/certificate.js";
import { smallest } from "../linalg/arrays.js";
import { rounded } from "../linalg/rounding.js";
import type { NullProblem, ProblemRows } from "../problem/problem.js";
import { floorOf, isHomogeneous, isUnconstrained, separableOf, stratumMasses } from "../problem/problem.js";
import type { Status } from "./types.js";

const short = (value: number) => rounded(value, 9);

/** ν, if the risk is a CVaR of the margins up to a constant: the OCE of a corner. */
function nuOf(problem: NullProblem): number | undefined {
  const { oce, loss } = separableOf(problem) ?? {};
  return oce && loss?.kinks && loss.slopes[0] === 0 && !problem.offset ? 1 / loss.slopes[1] : undefined;
}

/** The largest ν that is not unbounded: twice the smaller class's share of the weight. */
export const nuLimit = (rows: ProblemRows) => (rows.intercept ? 2 * smallest(stratumMasses(rows)) : 1);

export function reasonFor(
  status: Exclude<Status, "optimal">,
  problem: NullProblem,
  certificate: Certificate<unknown>,
  leastNu?: number,
) {
  if (status === "infeasible")
    return "no model meets all the constraints, within the balls and signs; loosen a bound, or drop one";
  if (status === "unbounded") return whyUnbounded(problem, certificate);
  return status === "trivial" ? whyTrivial(problem, leastNu) : whyUnfinished(status, certificate);
}

const HOMOGENEOUS =
  "the risk and the penalties all scale with w, so the optimum is 0 or −∞ whatever their weights; use a ball or a squared term";

function whyUnbounded(problem: NullProblem, { nullModel }: Certificate<unknown>): string {
  if (problem.risk.improper) return problem.risk.improper;
  if (nullModel.value > -Infinity)
    return isHomogeneous(problem)
      ? HOMOGENEOUS
      : "the risk falls faster than the regularizer rises as w grows; add a ball or a squared term, or raise the penalty";
  const nu = nuOf(problem);
  const waysOut = "weight the classes equally, or set intercept to false";
  return nu === undefined
    ? `the intercept alone lowers the risk without end, by favouring the heavier class; use a more cautious risk, ${waysOut}`
    : `ν = ${short(nu)} is too large for these classes: with an intercept it must be ν ≤ ${short(nuLimit(problem))}, ` +
        `twice the smaller class's share of the weight; lower ν (raise alpha), ${waysOut}`;
}

/** Whether the verdict `trivial` is explained by the least useful ν. */
export const isBelowUsefulNu = (problem: NullProblem) =>
  nuOf(problem) !== undefined && isUnconstrained(problem) && problem.regularizer.confines && !hasPenalty(problem);

const hasPenalty = ({ regularizer }: Objective) => regularizer.terms.some(({ slope }) => slope);

function whyTrivial(problem: NullProblem, leastNu?: number): string {
  const nu = nuOf(problem);
  if (nu !== undefined && leastNu !== undefined && nu <= leastNu * (1 + 1e-6)) {
    const most = nuLimit(problem);
    return leastNu >= most * (1 - 1e-8)
      ? `w = 0 is optimal for every ν up to the limit ${short(most)}, as the classes overlap so much; weight the classes equally, or use a smooth risk such as logistic`
      : `w = 0 is optimal, as ν = ${short(nu)} is too small for classes that overlap this much; ` +
          `the useful range is ${short(leastNu)} < ν ≤ ${short(most)}, so raise ν (lower alpha)`;
  }
  if (problem.risk.traits.mass[1] === 0)
    return "w = 0 is optimal, as a deviation alone is least when all losses are equal; add it to the mean or another risk with sum";
  if (isHomogeneous(problem) && !problem.regularizer.confines) return `w = 0 is optimal: ${HOMOGENEOUS}`;
  if (problem.risk.pairs && isHomogeneous(problem))
    return "w = 0 is optimal, as no model ranks the worst pairs rightly on average; take a larger share of the pairs, or hinge";
  const waysOut = [
    hasPenalty(problem) && "lower the penalty's weight",
    problem.noise && "lower the noise",
    problem.regularizer.signs && "drop some of the signs",
    problem.strata.includes(1) && !problem.offset && "weight the classes equally",
    problem.offset
      ? "use a less cautious risk, or other columns"
      : "use a smooth or less cautious risk, such as logistic",
  ];
  return `w = 0 is optimal: no model gains on a constant score; ${waysOut.filter(Boolean).join(", or ")}`;
}

function whyUnfinished(status: "stopped" | "stalled", { gap, tolerance }: Certificate<unknown>): string {
  const state = Number.isFinite(gap) ? `at a gap of ${gap.toPrecision(2)}` : "before a bound was proved";
  return status === "stopped"
    ? `the solve was stopped ${state}, with a tolerance of ${tolerance}; allow more time, or a larger tolerance`
    : `arithmetic ran out ${state}, with a tolerance of ${tolerance}; scale the columns, or allow a larger tolerance`;
}

/** What a user should know about an `optimal` result. */
export function noticesFor(problem: NullProblem, { upper, rounding }: Certificate<unknown>): string[] {
  const {
    risk,
    link,
    noise,
    regularizer: { terms },
  } = problem;
  const notices = [];
  if (
    terms.length === 0 &&
    separableOf(problem)?.loss.entropyRate &&
    !risk.separable?.targets &&
    upper <= floorOf(problem) + rounding
  )
    notices.push(
      "the classes are separable and there is no regularizer, so the infimum is not attained and the length of w is arbitrary",
    );
  const coherent = !link && isHomogeneous(problem) && risk.traits.mass[0] === 1 && risk.traits.mass[1] === 1;
  if (
    noise &&
    coherent &&
    terms.length === 1 &&
    problem.regularizer.confines &&
    noise.norm.key !== undefined &&
    noise.norm.key === terms[0].norm.key
  )
    notices.push(
      "the noise cannot change this classifier: under a coherent risk, a ball or squared term in the dual norm already guards against it",
    );
  return notices;
}
