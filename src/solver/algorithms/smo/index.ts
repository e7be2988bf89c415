// SMO: sequential minimal optimisation (Platt, 1998), with second-order choice of pairs (Fan, Chen and Lin, 2005), inside
// a decomposition into working sets (Joachims, 1999). It solves the dual of a separable risk with one l2 term,
//
//     minimise  λᵀKλ/(2·weight) + Σ p_i·v*(λ_i/p_i) − offset·λ        with  intercept·λ = 0,  and Σλ = 1 for an OCE

import type { Separable } from "../../../catalogue/types.js";
import { minimiseOnLine } from "../../../linalg/line-search.js";
import { drain, type Steps } from "../../../linalg/steps.js";
import { separableOf } from "../../../problem/problem.js";
import type { CacheSearch, GiveWay, RidgeMethod } from "../../kernel/ridge.js";
import { hasFixedWeight, openCache, solveByRidge } from "../../kernel/ridge.js";
import { Decomposition } from "./decomposition.js";
import { DualState } from "./dual-state.js";

/** The multiplications that may pass between two certificates early on, for each row. */
const UNWATCHED_WORK = 5e4;

/** For a problem that `hasClosedDual`. `guess` is an earlier λ. */
export function* solveBySmo(search: CacheSearch, giveWay: GiveWay, guess?: Float64Array): Steps {
  const { context, certificate } = search;
  const { problem } = certificate;
  const separable = separableOf(problem) as Separable;
  const [{ radius, slope = 0, curvature }] = problem.regularizer.terms;
  const firstWeight = radius ? (0.1 * (Math.abs(separable.loss.slope(0)) || 1)) / radius : (curvature ?? slope);
  const state = new DualState(problem, separable, firstWeight);
  if (guess) state.u.set(guess.map((entry, i) => state.signs[i] * entry));
  const { cache, blockBytes } = yield* openCache(search);
  const decomposition = new Decomposition(cache, state, blockBytes);
  const checks = certificate.onCache(cache);
  yield* decomposition.start();
  const firstViolation = state.violation;

  // An early iterate is too sure of its few rows, and may lose to w = 0 until it is shortened and b is set for all.
  certificate.offerLatest = () => {
    const length = checks.length();
    if (separable.oce || !(length > 0)) return;
    const longest = Math.min(1 / state.weight, (radius ?? Infinity) / length);
    for (let [factor, last] = [(1 - 1e-15) * longest, Infinity]; factor > 1e-3 * longest; factor /= 2) {
      const b = problem.intercept ? minimiseOnLine((at) => checks.riskAt(factor, at), 0, 1).at : 0;
      const { objective } = drain(checks.offerPoint(factor, b));
      if (objective >= last) return;
      last = objective;
    }
  };

  const method: RidgeMethod = {
    get weight() {
      return state.weight;
    },
    get work() {
      return decomposition.work;
    },
    reweigh: (weight) => decomposition.reweigh(weight),
    *improve(wanted) {
      // While the violation has hardly fallen, a certificate serves only the progress report.
      const pause = decomposition.work + UNWATCHED_WORK * context.sample.p.length;
      do yield* decomposition.round(wanted);
      while (hasFixedWeight(problem) && state.violation > firstViolation / 2 && decomposition.work < pause);
    },
    offerDual: () => checks.offerDual(state.dual),
    point: () => ({ b: state.threshold() }),
  };
  yield* solveByRidge(certificate, checks, method, giveWay);
}
