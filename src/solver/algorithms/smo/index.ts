// SMO: sequential minimal optimisation (Platt, 1998), with second-order choice of pairs (Fan, Chen and Lin, 2005), inside
// a decomposition into working sets (Joachims, 1999). It solves the dual of a separable risk with one l2 term,
//
//     minimise  λᵀKλ/(2·weight) + Σ p_i·v*(λ_i/p_i) − offset·λ        with  intercept·λ = 0,  and Σλ = 1 for an OCE
//
// A ball or a penalty is met by searching for the weight of the squared term that has the same solution.

import type { Separable } from "../../../catalogue/types.js";
import { hasClosedDual } from "../../../certificate/closed-dual.js";
import { ColumnCache } from "../../../linalg/kernel/column-cache.js";
import { minimiseOnLine } from "../../../linalg/line-search.js";
import type { Steps } from "../../../linalg/steps.js";
import { MEMORY_LIMIT } from "../../../linalg/workspace.js";
import { isHomogeneous, separableOf } from "../../../problem/problem.js";
import { hasEuclideanNorms } from "../../kernel/route.js";
import type { KernelSearch } from "../../kernel/run.js";
import type { Setup } from "../../kernel/setup.js";
import { Decomposition } from "./decomposition.js";
import { DualState } from "./dual-state.js";

/** The working set's block may take this share of the cache, and whole columns the rest. */
const BLOCK_SHARE = 0.3;
/** Rounds without progress, after which arithmetic is taken to have run out. */
const PATIENCE = 25;
/** The multiplications that may pass between two certificates early on, for each row. */
const UNWATCHED_WORK = 5e4;

export const suitsSmo = (setup: Setup) =>
  setup.strategy !== "coefficients" &&
  !setup.rank &&
  !setup.landmarks &&
  hasClosedDual(setup.compiled.objective) &&
  hasEuclideanNorms(setup);

/** Runs until there is a verdict, progress ends, or the multiplications spent make it `giveWay`. `guess` is an earlier λ. */
export function* solveBySmo(
  search: Omit<KernelSearch, "setup" | "plan"> & { readonly setup: Pick<Setup, "cacheBytes"> },
  giveWay: (work: number) => Steps<unknown>,
  guess?: Float64Array,
): Steps {
  const { context, certificate, kernel, setup } = search;
  const { problem } = certificate;
  const separable = separableOf(problem) as Separable;
  const [{ radius, slope = 0, curvature }] = problem.regularizer.terms;
  const isScaleFree = curvature !== undefined || isHomogeneous(problem);
  const firstWeight = radius ? (0.1 * (Math.abs(separable.loss.slope(0)) || 1)) / radius : (curvature ?? slope);
  const state = new DualState(problem, separable, firstWeight);
  if (guess) state.u.set(guess.map((entry, i) => state.signs[i] * entry));
  const bytes = Math.min(setup.cacheBytes, (MEMORY_LIMIT - context.topOf(0)) * 0.8);
  const rows = context.sample.p.length;
  const cache = yield* context.keep(1, ["columns"], () => new ColumnCache(kernel, rows, (1 - BLOCK_SHARE) * bytes));
  const decomposition = new Decomposition(cache, state, BLOCK_SHARE * bytes);
  const checks = certificate.onCache(cache);
  const nextWeight = weightSearch();
  yield* decomposition.start();
  const firstViolation = state.violation;

  /** Offers the present point and bound, and tells their gap and that of the squared problem. */
  function certify() {
    const length = checks.length();
    const { conjugate, bound } = checks.offerDual(state.dual);
    const offer = (stretch: number) => checks.offerPoint(stretch / state.weight, stretch * state.threshold());
    const own = offer(1);
    const stretched = radius && length > 0 ? offer(((1 - 1e-15) * radius * state.weight) / length) : own;
    const objective = Math.min(own.objective, stretched.objective);
    return { objective, gap: objective - bound, ownGap: own.risk + length ** 2 / state.weight + conjugate };
  }

  // An early iterate is too sure of its few rows, and may lose to w = 0 until it is shortened and b is set for all.
  certificate.offerLatest = () => {
    const length = checks.length();
    if (separable.oce || !(length > 0)) return;
    const longest = Math.min(1 / state.weight, (radius ?? Infinity) / length);
    for (let [factor, last] = [(1 - 1e-15) * longest, Infinity]; factor > 1e-3 * longest; factor /= 2) {
      const b = problem.intercept ? minimiseOnLine((at) => checks.riskAt(factor, at), 0, 1).at : 0;
      const { objective } = checks.offerPoint(factor, b);
      if (objective >= last) return;
      last = objective;
    }
  };

  for (let idle = 0; idle < PATIENCE; idle++) {
    const { upper, lower } = certificate;
    const { gap, ownGap, objective } = certify();
    if (certificate.verdict || (yield* giveWay(decomposition.work))) break;
    if (upper - certificate.upper + (certificate.lower - lower) > 1e-4 * (certificate.upper - certificate.lower))
      idle = 0;
    let wanted = (0.3 * certificate.allowance(objective)) / gap;
    if (!isScaleFree) {
      const length = checks.length();
      const excess = Math.log(radius ? length / state.weight / radius : slope / length);
      wanted = Math.max(wanted, (0.003 * gap) / ownGap);
      if (ownGap <= 0.03 * gap && Number.isFinite(excess)) {
        decomposition.reweigh(nextWeight(state.weight, excess));
        wanted = 0.01;
      }
    }
    yield;
    // While the violation has hardly fallen, a certificate serves only the progress report.
    const pause = decomposition.work + UNWATCHED_WORK * rows;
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
