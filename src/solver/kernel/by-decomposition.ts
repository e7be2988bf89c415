// The usual case: a separable risk with one l2 term. A ball or a penalty is met by searching for the weight of the
// squared term that has the same solution.
import type { Steps } from "../../linalg/steps.js";
import { MEMORY_LIMIT } from "../../linalg/workspace.js";
import { hasClosedDual, type Separable } from "../closed-dual.js";
import { certifier } from "./certifier.js";
import { Decomposition } from "./decomposition.js";
import { DualState } from "./dual-state.js";
import { isEuclidean } from "./route.js";
import type { KernelSearch } from "./search.js";
import type { Setup } from "./setup.js";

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
  const { certify, salvage } = certifier(search, decomposition);
  const nextWeight = weightSearch();
  yield* decomposition.start();
  search.salvage = salvage;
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
