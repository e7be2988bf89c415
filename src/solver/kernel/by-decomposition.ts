// The usual case: a separable risk with one l2 term. A ball or a penalty is met by searching for the weight of the
// squared term that has the same solution.
import type { Risk } from "../../catalogue/types.js";
import { scaled } from "../../linalg/arrays.js";
import { range } from "../../linalg/kernel/reader.js";
import type { Steps } from "../../linalg/steps.js";
import { MEMORY_LIMIT } from "../../linalg/workspace.js";
import { conjugateOfRisk, feasibleDual, hasClosedDual } from "../closed-dual.js";
import { centreIntercept } from "../intercept.js";
import { valueOfRisk } from "../objective.js";
import { Decomposition } from "./decomposition.js";
import { DualState } from "./dual-state.js";
import { isEuclidean } from "./route.js";
import type { KernelSearch } from "./search.js";
import type { Setup } from "./setup.js";

type Separable = NonNullable<Risk["separable"]>;

/** Rounds without progress, after which arithmetic is taken to have run out. */
const PATIENCE = 25;
/** The multiplications that may pass between two certificates early on, for each row. */
const UNWATCHED_WORK = 5e4;

export const decomposes = (setup: Setup) =>
  setup.strategy !== "coefficients" &&
  !setup.rank &&
  !setup.landmarks &&
  hasClosedDual(setup.goal) &&
  isEuclidean(setup);

/** Runs until there is a verdict, progress ends, or the multiplications spent make it `giveWay`. `guess` is an earlier λ. */
export function* solveByDecomposition(
  search: KernelSearch,
  giveWay: (work: number) => Steps<unknown>,
  guess?: Float64Array,
): Steps {
  const { bracket, kernel, sample, setup } = search;
  const { risk, terms, intercept } = setup.goal;
  const { loss, shifted } = risk.separable as Separable;
  const [{ kind, size }] = terms;
  const isScaleFree = kind === "squared" || risk.traits.homogeneous;
  const firstWeight = kind === "ball" ? (0.1 * (Math.abs(loss.slope(0)) || 1)) / size : size;
  const state = new DualState(sample, loss, shifted, intercept, firstWeight);
  if (guess) state.u.set(guess.map((entry, i) => state.signs[i] * entry));
  const decomposition = new Decomposition(
    kernel,
    state,
    Math.min(setup.cacheBytes, (MEMORY_LIMIT - kernel.workspace.top) * 0.8),
  );
  const certify = certifier(search, decomposition);
  const nextWeight = weightSearch();
  yield* decomposition.start();
  const firstViolation = state.violation;

  for (let idle = 0; idle < PATIENCE; idle++) {
    const { upper, lower } = bracket;
    const { gap, ownGap, objective } = certify();
    if (bracket.verdict || (yield* giveWay(decomposition.work))) break;
    if (upper - bracket.upper + (bracket.lower - lower) > 1e-4 * (bracket.upper - bracket.lower)) idle = 0;
    let wanted = (0.3 * bracket.allowance(objective)) / gap;
    if (!isScaleFree) {
      const length = decomposition.length();
      const excess = Math.log(kind === "ball" ? length / state.weight / size : size / length);
      wanted = Math.max(wanted, (0.003 * gap) / ownGap);
      if (ownGap <= 0.03 * gap && Number.isFinite(excess)) {
        decomposition.reweigh(nextWeight(state.weight, excess));
        wanted = 0.01;
      }
    }
    yield;
    // While the violation has hardly fallen, a certificate serves only the progress report.
    const pause = decomposition.work + UNWATCHED_WORK * sample.y.length;
    do yield* decomposition.round(wanted);
    while (isScaleFree && state.violation > firstViolation / 2 && decomposition.work < pause);
  }
}

/** Finds the root of a function of ln(weight) whose slope lies between −1 and 0, by secants. */
function weightSearch(): (weight: number, excess: number) => number {
  let last: { at: number; excess: number } | undefined;
  return (weight, excess) => {
    const at = Math.log(weight);
    const slope = last ? (last.excess - excess) / (at - last.at) : 0.7;
    last = { at, excess };
    const step = excess / Math.min(1, Math.max(slope || 1, 0.01));
    return weight * Math.exp(Math.max(-2, Math.min(2, step)));
  };
}

/** A function that offers the present point and bound, and tells their gap and that of the squared problem. */
function certifier({ bracket, kernel, sample, setup: { goal } }: KernelSearch, decomposition: Decomposition) {
  const { y, p } = sample;
  const { state, coefficients, sums } = decomposition;
  const [term] = goal.terms;
  const separable = goal.risk.separable as Separable;
  const roots = kernel.diagonal().map((entry) => Math.sqrt(Math.abs(entry)));
  const rows = range(0, y.length);

  /** Offers `stretch` times the squared problem's point. */
  function offerPoint(stretch: number, length: number) {
    const [factor, b] = [stretch / state.weight, stretch * state.threshold()];
    const losses = new Float64Array(y.length);
    for (let i = 0; i < y.length; i++) losses[i] = y[i] * (b - factor * sums[i]);
    const risk = valueOfRisk(goal.risk, losses, p);
    const regularizer = term.value(factor * length);
    if (term.kind === "ball" && factor * length > term.size) return { risk, objective: Infinity };
    const point = { rows, coefficients: scaled(coefficients, factor), b };
    bracket.offerPoint(() => point, risk + regularizer);
    if (bracket.verdict === "optimal" && bracket.upper === risk + regularizer && goal.intercept) {
      const centred = centreIntercept({ goal, y, p, workspace: kernel.workspace }, losses, risk);
      if (centred) bracket.prefer(() => ({ ...point, b: b + centred.shift }), centred.value + regularizer);
    }
    return { risk, objective: risk + regularizer };
  }

  function offerBound(length: number) {
    const guess = new Float64Array(y.length);
    for (let i = 0; i < y.length; i++) guess[i] = y[i] * coefficients[i];
    const dual = feasibleDual(separable, { y, p, goal }, guess);
    if (!dual) return { conjugate: Infinity, bound: -Infinity };
    // ‖Γλ‖ is rounded up, for the digits that its square lost and for the repair of λ.
    let [mass, repair] = [0, 0];
    for (let i = 0; i < y.length; i++) {
      mass += roots[i] * Math.abs(guess[i]);
      repair += roots[i] * Math.abs(dual[i] - guess[i]);
    }
    const safeLength = Math.sqrt(length ** 2 + 1e-16 * mass ** 2) + repair;
    const conjugate = conjugateOfRisk(separable, dual, p);
    const shrunk = term.kind === "penalty" && safeLength > term.size ? scaled(dual, term.size / safeLength) : undefined;
    const bound = shrunk ? -conjugateOfRisk(separable, shrunk, p) : -term.conjugate(safeLength) - conjugate;
    bracket.offerBound(bound, { dual: shrunk ?? dual });
    return { conjugate, bound };
  }

  return () => {
    const length = decomposition.length();
    const { conjugate, bound } = offerBound(length);
    const own = offerPoint(1, length);
    const toBoundary = ((1 - 1e-15) * term.size * state.weight) / length;
    const stretched = term.kind === "ball" && length > 0 ? offerPoint(toBoundary, length) : own;
    const objective = Math.min(own.objective, stretched.objective);
    return { objective, gap: objective - bound, ownGap: own.risk + length ** 2 / state.weight + conjugate };
  };
}
