// The lower bound for methods that yield only λ: the closed-form conjugates, at a λ that is first made feasible.
import type { Goal } from "../catalogue/goal.js";
import type { Risk, Term } from "../catalogue/types.js";
import { scaled } from "../linalg/arrays.js";
import type { Search } from "./method.js";
import type { Problem } from "./problem.js";

export type Separable = NonNullable<Risk["separable"]>;

/** The share of Σ|λ| by which rounding alone can make λ miss its equations. */
const ROUNDING = 2e-15;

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
  // Without an intercept, all rows are one group.
  const split = +goal.intercept;
  const groups = { y, p, low, high, split };
  // Rows strictly inside their range go first: at the optimum, moving them costs nothing to first order.
  let towards = [0, 0];
  let tally = spread(groups, guess, dual, [0, 0], towards);
  if (!(tally.size < Infinity)) return undefined;
  if (!goal.intercept && !shifted) return dual;

  for (let round = 0; round < 5; round++) {
    const { sums, size } = tally;
    let { rooms } = tally;
    const byRoom = round === 0 && rooms[0] + rooms[1] > 0;
    const balanced = byRoom ? (sums[0] * rooms[1] + sums[1] * rooms[0]) / (rooms[0] + rooms[1]) : Math.min(...sums);
    const missing = sums.map((sum, group) => (group > split ? 0 : (shifted ? 1 / (1 + split) : balanced) - sum));
    if (round > 0 && Math.abs(missing[0]) + Math.abs(missing[1]) <= ROUNDING * size) return dual;
    if (round > 0) {
      towards = missing;
      ({ rooms } = spread(groups, dual, dual, [0, 0], towards));
    }
    const shares = missing.map((amount, group) => (rooms[group] > 0 ? amount / rooms[group] : 0));
    tally = spread(groups, dual, dual, shares, towards);
  }
  return undefined;
}

/**
 * Clips each λ to its range and adds its group's share of its room: towards the end with the given sign, or for 0 the
 * nearer one. Returns each group's new sum and the room that it had, and Σ|λ|.
 */
function spread(
  { y, p, low, high, split }: Pick<Problem, "y" | "p"> & Record<"low" | "high" | "split", number>,
  source: Float64Array,
  dual: Float64Array,
  shares: number[],
  towards: number[],
) {
  const [share, side] = [Float64Array.from(shares), Float64Array.from(towards)];
  let [firstSum, secondSum, firstLost, secondLost, firstRoom, secondRoom, size] = [0, 0, 0, 0, 0, 0, 0];
  for (let i = 0; i < dual.length; i++) {
    const group = split & +(y[i] < 0);
    const least = low * p[i];
    const most = high * p[i];
    const old = Math.max(least, Math.min(most, source[i]));
    const bounded = side[group] === 0 ? Math.min(old - least, most - old) : side[group] > 0 ? most - old : old - least;
    const room = bounded < Infinity ? bounded : p[i];
    const value = Math.max(least, Math.min(most, old + share[group] * room));
    dual[i] = value;
    // Kahan's compensation: the errors of adding many equal terms do not cancel.
    const first = (1 - group) * value - firstLost;
    const second = group * value - secondLost;
    firstLost = firstSum + first - firstSum - first;
    secondLost = secondSum + second - secondSum - second;
    firstSum += first;
    secondSum += second;
    firstRoom += (1 - group) * room;
    secondRoom += group * room;
    size += Math.abs(value);
  }
  return { sums: [firstSum, secondSum], rooms: [firstRoom, secondRoom], size };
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
