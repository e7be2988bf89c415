// The lower bound for methods that yield only λ: the closed-form conjugates, at a λ that is first made feasible.
import type { Goal } from "../catalogue/goal.js";
import type { Risk, Term } from "../catalogue/types.js";
import { scaled } from "../linalg/arrays.js";
import type { Search } from "./method.js";
import type { Problem } from "./problem.js";

export type Separable = NonNullable<Risk["separable"]>;

/** A regularizer of the form lasso·‖w‖₁ + main(w). */
export interface Split {
  readonly lasso: number;
  readonly main?: Term;
}

/** Undefined unless there is a term, and all but one at most are `l1` penalties. */
export function splitTerms({ terms, noise }: Goal): Split | undefined {
  const others = terms.filter(({ kind, norm }) => kind !== "penalty" || norm.power !== 1);
  if (noise || terms.length === 0 || others.length > 1 || others[0]?.norm.opaque) return undefined;
  return { lasso: terms.reduce((total, term) => total + (term === others[0] ? 0 : term.size), 0), main: others[0] };
}

/** Whether `offerDual` can bound this goal. */
export function hasClosedDual(goal: Goal): boolean {
  const [{ separable }, split] = [goal.risk, splitTerms(goal)];
  if (!separable || !split) return false;
  // A penalty's limit on Gλ is met by shrinking λ, which must then be free to shrink.
  return (split.main?.kind ?? "penalty") !== "penalty" || (!separable.shifted && separable.loss.slopes[0] <= 0);
}

/** γ*(share·Gλ), with a share of 1 unless a penalty makes that infinite. The goal's terms must split. */
export function conjugateOfTerms(goal: Goal, pull: Float64Array): { value: number; share: number } {
  const { signs } = goal;
  const { lasso, main } = splitTerms(goal) as Split;
  // A pull against a column's sign is absorbed by that constraint, and the first `lasso` of any pull by that penalty.
  const absorbed = main ? lasso : 0;
  let rest = pull;
  if (signs || absorbed) {
    rest = new Float64Array(pull.length);
    for (let j = 0; j < pull.length; j++)
      if (!signs || signs[j] * pull[j] >= 0) rest[j] = Math.max(0, Math.abs(pull[j]) - absorbed);
  }
  const length = (main ?? goal.terms[0]).norm.dual().value(rest);
  if (main && main.kind !== "penalty") return { value: main.conjugate(length), share: 1 };
  return { value: 0, share: Math.min(1, (main?.size ?? lasso) / length) };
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
  for (let i = 0; i < dual.length; i++) dual[i] = Math.max(low * p[i], Math.min(high * p[i], guess[i]));
  if (!goal.intercept && !shifted) return dual;

  // Without an intercept, all rows are one group.
  const split = +goal.intercept;
  const rooms = new Float64Array(dual.length);
  // Rows strictly inside their range go first: at the optimum, moving them costs nothing to first order.
  for (let round = 0; round < 5; round++) {
    const [sums, sizes, totals] = [new Float64Array(2), new Float64Array(2), new Float64Array(2)];
    for (let i = 0; i < dual.length; i++) {
      const group = split & +(y[i] < 0);
      const room = Math.min(dual[i] - low * p[i], high * p[i] - dual[i]);
      rooms[i] = room < Infinity ? Math.max(room, 0) : p[i];
      sums[group] += dual[i];
      sizes[group] += Math.abs(dual[i]);
      totals[group] += rooms[i];
    }
    const byRoom = round === 0 && totals[0] + totals[1] > 0;
    const balanced = byRoom ? (sums[0] * totals[1] + sums[1] * totals[0]) / (totals[0] + totals[1]) : Math.min(...sums);
    const missing = sums.map((sum, group) => (group > split ? 0 : (shifted ? 1 / (1 + split) : balanced) - sum));
    // This is the rounding of the sums themselves.
    const rounding = 2e-16 * (4 + Math.sqrt(dual.length)) * (sizes[0] + sizes[1]);
    if (round > 0 && Math.abs(missing[0]) + Math.abs(missing[1]) <= rounding) return dual;

    if (round > 0) {
      totals.fill(0);
      for (let i = 0; i < dual.length; i++) {
        const group = split & +(y[i] < 0);
        const room = missing[group] > 0 ? high * p[i] - dual[i] : dual[i] - low * p[i];
        rooms[i] = room < Infinity ? Math.max(room, 0) : p[i];
        totals[group] += rooms[i];
      }
    }
    const shares = missing.map((amount, group) => (totals[group] > 0 ? amount / totals[group] : 0));
    for (let i = 0; i < dual.length; i++)
      dual[i] = Math.max(low * p[i], Math.min(high * p[i], dual[i] + shares[split & +(y[i] < 0)] * rooms[i]));
  }
  return undefined;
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
  const separable = problem.goal.risk.separable as Separable;
  const feasible = feasibleDual(separable, problem, guess);
  if (!feasible) return;
  const { value, share } = conjugateOfTerms(problem.goal, pullOf(problem, feasible));
  const dual = share === 1 ? feasible : scaled(feasible, share);
  bracket.offerBound(-value - conjugateOfRisk(separable, dual, problem.p), { dual });
}
