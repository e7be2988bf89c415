// The lower bound for methods that yield only λ: the closed-form conjugates, at a λ that is first made feasible.
import type { Goal } from "../catalogue/goal.js";
import type { Risk } from "../catalogue/types.js";
import { scaled } from "../linalg/arrays.js";
import type { Search } from "./method.js";
import type { Problem } from "./problem.js";

type Separable = NonNullable<Risk["separable"]>;

/** Whether `offerDual` can bound this goal: a separable risk with one term. */
export function hasClosedDual({ risk, terms, noise }: Goal): boolean {
  if (!risk.separable || noise || terms.some(({ norm }) => norm.opaque)) return false;
  if (terms.length !== 1) return false;
  // A penalty's limit on Gλ is met by shrinking λ, which must then be free to shrink.
  return terms[0].kind !== "penalty" || (!risk.separable.shifted && risk.separable.loss.slopes[0] <= 0);
}

/**
 * A λ near the guess with λ/p among the loss's slopes, y·λ = 0 if there is an intercept, and Σλ = 1 if the risk is
 * shifted. Each class's sum is corrected through the rows that have room. Undefined if the room does not suffice.
 */
export function feasibleDual(
  { loss, shifted }: Separable,
  { y, p, goal }: Pick<Problem, "y" | "p" | "goal">,
  guess: Float64Array,
): Float64Array | undefined {
  const [low, high] = loss.slopes;
  const dual = new Float64Array(guess.length);
  const sums = [0, 0];
  for (let i = 0; i < dual.length; i++) {
    dual[i] = Math.max(low * p[i], Math.min(high * p[i], guess[i]));
    sums[y[i] > 0 ? 0 : 1] += dual[i];
  }
  if (!goal.intercept && !shifted) return dual;
  const total = sums[0] + sums[1];
  const targets = goal.intercept ? sums.map(() => (shifted ? 1 : total) / 2) : sums.map((sum) => sum + (1 - total) / 2);

  for (const [k, label] of [1, -1].entries()) {
    let missing = targets[k] - sums[k];
    // Rows strictly inside their range go first: at the optimum, moving them costs nothing to first order.
    for (const inner of [true, false]) {
      if (Math.abs(missing) <= 1e-15 * Math.abs(targets[k])) break;
      const roomOf = (i: number) => {
        const [down, up] = [dual[i] - low * p[i], high * p[i] - dual[i]];
        const room = inner ? Math.min(down, up) : missing > 0 ? up : down;
        return y[i] !== label ? 0 : room < Infinity ? room : p[i] * (1 + Math.abs(missing) / p[i]);
      };
      let room = 0;
      for (let i = 0; i < dual.length; i++) room += roomOf(i);
      if (room === 0) continue;
      const share = Math.sign(missing) * Math.min(1, Math.abs(missing) / room);
      for (let i = 0; i < dual.length; i++) dual[i] += share * roomOf(i);
      missing -= share * room;
    }
    if (!(Math.abs(missing) <= 1e-13 * Math.abs(targets[k]))) return undefined;
  }
  return dual;
}

/** F*(λ), for a feasible λ. */
export function conjugateOfRisk({ loss }: Separable, dual: Float64Array, p: Float64Array): number {
  let total = 0;
  for (let i = 0; i < dual.length; i++) total += p[i] * loss.conjugate(dual[i] / p[i]);
  return total;
}

/** Gλ = −Mᵀλ */
export function pullOf({ workspace, matrix }: Problem, dual: Float64Array): Float64Array {
  return workspace.scoped(() => {
    const [weights, out] = [workspace.store(dual), workspace.vector(matrix.cols)];
    matrix.addTransposed(weights, out);
    workspace.simd.scale(out, -1, out, matrix.cols);
    return workspace.read(out, matrix.cols);
  });
}

/** Makes λ feasible and offers its dual objective, for a goal that `hasClosedDual`. */
export function offerDual({ problem, bracket }: Search, guess: Float64Array): void {
  const { risk, terms, signs } = problem.goal;
  const separable = risk.separable as Separable;
  let dual = feasibleDual(separable, problem, guess);
  if (!dual) return;
  const pull = pullOf(problem, dual);
  const [term] = terms;
  // A pull against a column's sign is absorbed by that constraint.
  let length = term.norm.dual().value(signs ? pull.map((value, j) => (signs[j] * value < 0 ? 0 : value)) : pull);
  if (term.kind === "penalty" && length > term.size) [dual, length] = [scaled(dual, term.size / length), term.size];
  bracket.offerBound(-term.conjugate(length) - conjugateOfRisk(separable, dual, problem.p), { dual });
}
