// Solves the dual on a working set, whose block of the kernel matrix is held in single precision.
import { SOFTNESS } from "../../../catalogue/scalar/exponential.js";
import { gather } from "../../../linalg/arrays.js";
import type { ColumnCache } from "../../../linalg/kernel/column-cache.js";
import { SingleBlock } from "../../../linalg/kernel/single-block.js";
import { type Steps, WORK_PER_STEP } from "../../../linalg/steps.js";
import { Vector } from "../../../linalg/vector.js";
import { padded } from "../../../linalg/workspace.js";
import type { DualState } from "./dual-state.js";

/** The multiplications that one step takes as long as, for each variable. */
const STEP_COST = 8;
/** The share of the violation that a round leaves at most, and the least that single precision can resolve. */
const [ENOUGH, FINEST] = [0.1, 1e-4];

/**
 * Improves the listed variables of `state` in place. It goes on to the `wanted` share of the violation as long as that
 * costs less than another round would. Returns about how many multiplications it took.
 */
export function* improve(
  state: DualState,
  cache: ColumnCache,
  diagonal: Float64Array,
  chosen: Int32Array,
  wanted: number,
): Steps<number> {
  const { workspace } = cache.kernel;
  const { simd } = workspace;
  const { quadratic, entropyRate } = state.loss;
  const { p, source } = state.rows;
  // Each group is padded with variables that cannot move. Where no sum is fixed, a spare one takes up the slack.
  const [first, second] = [0, 1].map((group) => chosen.filter((i) => state.groups[i] === group));
  const split = padded(first.length + 1, 4);
  const size = split + padded(second.length, 4);
  const rows = Int32Array.of(...first, ...second);
  const places = rows.map((_, k) => (k < first.length ? k : split + k - first.length));

  const kernelRows = source ? rows.map((i) => source[i]) : rows;

  const stiffness = quadratic?.stiffness ?? 0;
  const meanDiagonal =
    gather(diagonal, kernelRows).reduce((total, entry) => total + entry, 0) / rows.length / state.weight;
  const curvatureUnit = meanDiagonal + stiffness * p.length || 1;
  // A power of two, so that a value at its bound comes back exactly.
  const stretch = 2 ** Math.round(Math.log2(curvatureUnit / state.violation));
  const slopeUnit = curvatureUnit / stretch;

  const matrix = new SingleBlock(workspace, size);
  yield* matrix.fill(cache, kernelRows, places, 1 / (state.weight * curvatureUnit));
  const [gradient, curvature, riseBar, fallBar] = Vector.several(workspace, 4, size / 2);
  const [values, lows, highs, softness] = Vector.several(workspace, 4, size);
  const problem = workspace.record("PairProblem", {
    matrix,
    gradient,
    curvature,
    riseBar,
    fallBar,
    values,
    lows,
    highs,
    softness,
  });
  const [slopes, entries] = [gradient.singles, matrix.values];
  softness.fill(1);
  for (const [k, i] of rows.entries()) {
    const place = places[k];
    slopes[place] = (state.gradient[i] - state.levels[state.groups[i]]) / slopeUnit;
    entries[place * (size + 1)] += Math.min(1e20, stiffness / p[i] / curvatureUnit);
    values.set(place, stretch * state.u[i]);
    lows.set(place, stretch * state.low[i]);
    highs.set(place, stretch * state.high[i]);
    softness.set(place, stretch * SOFTNESS * p[i]);
    if (state.flips[i] < 0) matrix.negate(place);
  }
  if (state.groupCount === 0) {
    lows.set(split - 1, -Infinity);
    highs.set(split - 1, Infinity);
  }

  const entropy = entropyRate ? 1 / (entropyRate * slopeUnit) : 0;
  const blockCost = size * size * STEP_COST;
  const updateCost = rows.reduce((cost, i, k) => cost + (state.isFree(i) ? cache.costOf(kernelRows[k]) : 0), blockCost);
  const batch = Math.ceil(Math.min(size / 4, WORK_PER_STEP / (STEP_COST * size)));
  const target = Math.max(FINEST, Math.min(wanted, ENOUGH));
  let work = 0;
  for (let steps = 0; ; steps += batch) {
    const left = simd.movePairs(problem, size, split, entropy, target, batch);
    work += STEP_COST * size * batch;
    if (left <= target || (work > updateCost / 2 && (left <= ENOUGH || steps > 100 * size))) break;
    if (work % WORK_PER_STEP < STEP_COST * size * batch) yield;
  }
  for (const [k, i] of rows.entries()) state.u[i] = values.get(places[k]) / stretch;
  return work + blockCost;
}
