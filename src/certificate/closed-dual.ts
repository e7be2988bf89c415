// The lower bound offset·λ − F*(λ) − γ*(Gλ) from the closed-form conjugates, at a λ that is first made feasible.

import type { Objective } from "../catalogue/objective.js";
import { conjugatesAt } from "../catalogue/scalar/targets.js";
import { conjugateMean } from "../catalogue/smooth/scalar-loops.js";
import type { RowLoss, Separable } from "../catalogue/types.js";
import { dot, scale } from "../linalg/arrays.js";
import { Vector } from "../linalg/vector.js";
import { screenedCorrelations } from "../problem/evaluate.js";
import type { Problem } from "../problem/problem.js";
import { asSeparable, isUnconstrained, separableOf } from "../problem/problem.js";

/** The share of Σ|λ| by which rounding alone can make λ miss its equations. */
const ROUNDING = 2e-15;

export function hasClosedDual(objective: Objective): boolean {
  const [separable, { regularizer }] = [separableOf(objective), objective];
  if (!separable || !isUnconstrained(objective) || !regularizer.hasConjugate) return false;
  // A penalty's limit on Gλ is met by shrinking λ, which must then be free to shrink.
  return regularizer.hasFiniteConjugate || (!separable.oce && separable.loss.slopes[0] <= 0);
}

/** Undefined if the problem has no closed dual, or the guess cannot be made feasible. */
export function closedDualBound(given: Problem, guess: Float64Array) {
  const problem = asSeparable(given);
  const separable = separableOf(problem);
  const feasible = separable && hasClosedDual(problem) && feasibleDual(separable, problem, guess);
  if (!separable || !feasible) return undefined;
  const products = screenedCorrelations(problem, feasible);
  const { value, share } = problem.regularizer.conjugate(products);
  const [dual, shrunk] = [feasible, products].map((values) => scale(values, share));
  return { dual, correlations: shrunk, bound: -value - conjugateOfRows(separable, problem, dual) };
}

/**
 * A λ near the guess with λ/p + target among the loss's slopes, intercept·λ = 0, and Σλ = 1 for an OCE. The intercept's
 * sign parts the rows in two, and each part's sum is corrected through the rows that have room. Undefined if the room
 * does not suffice.
 */
export function feasibleDual(
  separable: Separable,
  rows: Pick<Problem, "workspace" | "intercept" | "p">,
  guess: Float64Array,
): Float64Array | undefined {
  // The guess may be a view, which allocating would detach.
  const dual = new Float64Array(rows.p.length);
  dual.set(guess.subarray(0, dual.length));
  return rows.workspace.scoped(() => {
    const own = Vector.of(rows.workspace, dual);
    if (!repair(separable, rows, own)) return undefined;
    dual.set(own.values);
    return dual;
  });
}

function repair(
  { loss, targets, oce }: Separable,
  { intercept, p }: Pick<Problem, "intercept" | "p">,
  dual: Vector,
): boolean {
  const { workspace } = dual;
  const [low, high] = loss.slopes;
  const out = Vector.zeros(workspace, 5);
  const stored = (values?: Float64Array) => (values ? Vector.of(workspace, values) : 0);
  const box = workspace.record("DualBox", {
    dual,
    p: stored(p),
    signs: stored(intercept),
    targets: stored(targets),
    out,
    low,
    high,
  });
  function clipAndShift(shares: number[], towards: number[]) {
    workspace.simd.clipAndShift(box, dual.length, shares[0], shares[1], towards[0], towards[1]);
    return { sums: [out.get(0), out.get(1)], rooms: [out.get(2), out.get(3)], size: out.get(4) };
  }

  // Rows strictly inside their range go first: at the optimum, moving them costs nothing to first order.
  let towards = [0, 0];
  let totals = clipAndShift([0, 0], towards);
  if (!(totals.size < Infinity)) return false;
  if (!intercept && !oce) return true;
  const isSplit = intercept?.includes(-intercept[0]);

  for (let round = 0; round < 5; round++) {
    const { sums, size } = totals;
    let { rooms } = totals;
    const byRoom = round === 0 && rooms[0] + rooms[1] > 0;
    const balanced = byRoom ? (sums[0] * rooms[1] + sums[1] * rooms[0]) / (rooms[0] + rooms[1]) : Math.min(...sums);
    const wanted = oce ? (intercept ? [0.5, 0.5] : [1, 0]) : isSplit ? [balanced, balanced] : [0, 0];
    const missing = sums.map((sum, part) => wanted[part] - sum);
    if (Math.abs(missing[0]) + Math.abs(missing[1]) <= ROUNDING * size) return true;
    if (round > 0) {
      towards = missing;
      ({ rooms } = clipAndShift([0, 0], towards));
    }
    const shares = missing.map((amount, part) => (rooms[part] > 0 ? amount / rooms[part] : 0));
    totals = clipAndShift(shares, towards);
  }
  return false;
}

/** F*(λ) − offset·λ, for a feasible λ. */
export function conjugateOfRows(
  { loss, targets }: RowLoss,
  { workspace, p, offset }: Pick<Problem, "workspace" | "p" | "offset">,
  dual: Float64Array,
): number {
  const total = conjugateMean(workspace, { loss, targets }, dual, p) - (offset ? dot(offset, dual) : 0);
  return targets ? total - dot(p, conjugatesAt(loss, targets)) : total;
}
