// The lower bound offset·λ − F*(λ) − γ*(Gλ) from the closed-form conjugates, at a λ that is first made feasible.

import type { Objective } from "../catalogue/objective.js";
import { conjugatesAt } from "../catalogue/scalar/targets.js";
import type { RowLoss, Separable } from "../catalogue/types.js";
import { dot, scaled } from "../linalg/arrays.js";
import { correlations } from "../problem/evaluate.js";
import type { Problem, ProblemRows } from "../problem/problem.js";
import { isUnconstrained, separableOf } from "../problem/problem.js";

/** The share of Σ|λ| by which rounding alone can make λ miss its equations. */
const ROUNDING = 2e-15;

export function hasClosedDual(objective: Objective): boolean {
  const [separable, { regularizer }] = [separableOf(objective), objective];
  if (!separable || !isUnconstrained(objective) || !regularizer.hasConjugate) return false;
  // A penalty's limit on Gλ is met by shrinking λ, which must then be free to shrink.
  return regularizer.hasFiniteConjugate || (!separable.oce && separable.loss.slopes[0] <= 0);
}

/** Undefined if the problem has no closed dual, or the guess cannot be made feasible. */
export function closedDualBound(problem: Problem, guess: Float64Array) {
  const separable = separableOf(problem);
  const feasible = separable && hasClosedDual(problem) && feasibleDual(separable, problem, guess);
  if (!separable || !feasible) return undefined;
  const { value, share } = problem.regularizer.conjugate(correlations(problem, feasible));
  const dual = share === 1 ? feasible : scaled(feasible, share);
  return { dual, bound: -value - conjugateOfRows(separable, problem, dual) };
}

/**
 * A λ near the guess with λ/p + target among the loss's slopes, intercept·λ = 0, and Σλ = 1 for an OCE. The intercept's
 * sign parts the rows in two, and each part's sum is corrected through the rows that have room. Undefined if the room
 * does not suffice.
 */
export function feasibleDual(
  { loss, targets, oce }: Separable,
  { intercept, p }: Pick<ProblemRows, "intercept" | "p">,
  guess: Float64Array,
): Float64Array | undefined {
  const [low, high] = loss.slopes;
  const dual = new Float64Array(p.length);
  const box = { signs: intercept, p, low, high, targets };
  // Rows strictly inside their range go first: at the optimum, moving them costs nothing to first order.
  let towards = [0, 0];
  let tally = spread(box, guess, dual, [0, 0], towards);
  if (!(tally.size < Infinity)) return undefined;
  if (!intercept && !oce) return dual;
  const isSplit = intercept?.includes(-intercept[0]);

  for (let round = 0; round < 5; round++) {
    const { sums, size } = tally;
    let { rooms } = tally;
    const byRoom = round === 0 && rooms[0] + rooms[1] > 0;
    const balanced = byRoom ? (sums[0] * rooms[1] + sums[1] * rooms[0]) / (rooms[0] + rooms[1]) : Math.min(...sums);
    const wanted = oce ? (intercept ? [0.5, 0.5] : [1, 0]) : isSplit ? [balanced, balanced] : [0, 0];
    const missing = sums.map((sum, part) => wanted[part] - sum);
    if (round > 0 && Math.abs(missing[0]) + Math.abs(missing[1]) <= ROUNDING * size) return dual;
    if (round > 0) {
      towards = missing;
      ({ rooms } = spread(box, dual, dual, [0, 0], towards));
    }
    const shares = missing.map((amount, part) => (rooms[part] > 0 ? amount / rooms[part] : 0));
    tally = spread(box, dual, dual, shares, towards);
  }
  return undefined;
}

interface Box {
  readonly signs?: Float64Array;
  readonly targets?: Float64Array;
  readonly p: Float64Array;
  readonly low: number;
  readonly high: number;
}

/**
 * Clips each λ to its range and adds its part's share of its room: towards the end with the given sign, or for 0 the
 * nearer one. Returns each part's new sum and the room that it had, and Σ|λ|.
 */
function spread(
  { signs, targets, p, low, high }: Box,
  source: Float64Array,
  dual: Float64Array,
  shares: number[],
  towards: number[],
) {
  const [share, side] = [Float64Array.from(shares), Float64Array.from(towards)];
  let [firstSum, secondSum, firstLost, secondLost, firstRoom, secondRoom, size] = [0, 0, 0, 0, 0, 0, 0];
  for (let i = 0; i < dual.length; i++) {
    const part = signs ? +(signs[i] < 0) : 0;
    const target = targets ? targets[i] : 0;
    const least = (low - target) * p[i];
    const most = (high - target) * p[i];
    const old = Math.max(least, Math.min(most, source[i]));
    const bounded = side[part] === 0 ? Math.min(old - least, most - old) : side[part] > 0 ? most - old : old - least;
    const room = bounded < Infinity ? bounded : p[i];
    const value = Math.max(least, Math.min(most, old + share[part] * room));
    dual[i] = value;
    // Kahan's compensation: the errors of adding many equal terms do not cancel.
    const first = (1 - part) * value - firstLost;
    const second = part * value - secondLost;
    firstLost = firstSum + first - firstSum - first;
    secondLost = secondSum + second - secondSum - second;
    firstSum += first;
    secondSum += second;
    firstRoom += (1 - part) * room;
    secondRoom += part * room;
    size += Math.abs(value);
  }
  return { sums: [firstSum, secondSum], rooms: [firstRoom, secondRoom], size };
}

/** F*(λ) − offset·λ, for a feasible λ. */
export function conjugateOfRows(
  { loss, targets }: RowLoss,
  { p, offset }: Pick<ProblemRows, "p" | "offset">,
  dual: Float64Array,
): number {
  let total = offset ? -dot(offset, dual) : 0;
  for (let i = 0; i < dual.length; i++) total += p[i] * loss.conjugate(dual[i] / p[i] + (targets ? targets[i] : 0));
  return targets ? total - dot(p, conjugatesAt(loss, targets)) : total;
}
