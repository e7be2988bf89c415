// Solves the dual on a working set, whose block of the kernel matrix is held in single precision. Most rows stay from one
// round to the next, so they keep their places in the block.
import { SOFTNESS } from "../../../catalogue/scalar/exponential.js";
import { sum } from "../../../linalg/arrays.js";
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
/** The places that padding takes, at most. */
const PADDING = 8;

export class Subproblem {
  /** The most variables that the block can hold. */
  readonly limit: number;
  private readonly block: SingleBlock;
  private readonly meanDiagonal: number;
  /** The variable at each place of the block, or −1, and what the kernel's values there were multiplied by. */
  private variables = new Int32Array(0);
  private scale = 0;

  constructor(
    private readonly state: DualState,
    private readonly cache: ColumnCache,
    blockBytes: number,
  ) {
    this.limit = Math.min(state.u.length, Math.floor(Math.sqrt(blockBytes / 4)) - PADDING);
    this.block = new SingleBlock(cache, this.limit + PADDING);
    this.meanDiagonal = sum(cache.kernel.diagonal()) / cache.coefficients.length;
  }

  /**
   * Improves the chosen variables in place. It goes on to the `wanted` share of the violation as long as that costs less
   * than another round would, and stops at `mostWork`. Tells about how many multiplications it took.
   */
  *improve(chosen: Int32Array, wanted: number, mostWork: number): Steps<{ work: number; isSlow: boolean }> {
    const { state, cache, block } = this;
    const { workspace } = cache.kernel;
    const { p, source } = state.rows;
    const split = yield* this.load(chosen);
    const { variables } = this;
    const size = variables.length;
    const curvatureUnit = 1 / (this.scale * state.weight);
    // A power of two, so that a value at its bound comes back exactly.
    const stretch = 2 ** Math.round(Math.log2(curvatureUnit / state.violation));
    const slopeUnit = curvatureUnit / stretch;

    const [gradient, curvature, riseMask, fallMask] = Vector.several(workspace, 4, size / 2);
    const [values, lows, highs, softness] = Vector.several(workspace, 4, size);
    const vectors = { gradient, curvature, riseMask, fallMask, values, lows, highs, softness };
    const problem = workspace.record("PairProblem", { matrix: block, stride: block.stride, ...vectors });
    const slopes = gradient.singles;
    const blockCost = size * size * STEP_COST;
    let updateCost = blockCost;
    softness.fill(1);
    for (let place = 0; place < size; place++) {
      const i = variables[place];
      if (i < 0) continue;
      slopes[place] = (state.gradient[i] - state.levels[state.groups[i]]) / slopeUnit;
      values.set(place, stretch * state.u[i]);
      lows.set(place, stretch * state.low[i]);
      highs.set(place, stretch * state.high[i]);
      softness.set(place, stretch * SOFTNESS * p[i]);
      if (state.isFree(i)) updateCost += cache.costOf(source ? source[i] : i);
    }
    if (state.groupCount === 0) {
      lows.set(split - 1, -Infinity);
      highs.set(split - 1, Infinity);
    }

    const { entropyRate } = state.loss;
    const entropy = entropyRate ? 1 / (entropyRate * slopeUnit) : 0;
    const batch = Math.ceil(Math.min(size / 4, WORK_PER_STEP / (STEP_COST * size)));
    const target = Math.max(FINEST, Math.min(wanted, ENOUGH));
    let work = 0;
    for (let steps = 0; ; steps += batch) {
      const left = workspace.simd.movePairs(problem, size, split, entropy, target, batch);
      work += STEP_COST * size * batch;
      if (left <= target || work > mostWork || (work > updateCost / 2 && (left <= ENOUGH || steps > 100 * size))) break;
      if (work % WORK_PER_STEP < STEP_COST * size * batch) yield;
    }
    for (let place = 0; place < size; place++)
      if (variables[place] >= 0) state.u[variables[place]] = values.get(place) / stretch;
    return { work: work + blockCost, isSlow: work > mostWork };
  }

  /** Makes the block the Hessian of the chosen variables, scaled to about 1. Returns where the second group begins. */
  private *load(chosen: Int32Array): Steps<number> {
    const { state, block } = this;
    const { p, source } = state.rows;
    const ridge = (state.loss.quadratic?.stiffness ?? 0) * state.weight;
    const scale = 1 / (this.meanDiagonal + ridge * p.length || 1);
    const before = scale === this.scale ? this.variables : new Int32Array(0);
    const { variables, split } = arrange(chosen, state.groups, before);
    const fresh = new Uint8Array(variables.length).map((_, place) => +(variables[place] !== before[place]));
    [this.variables, this.scale] = [variables, scale];
    yield* block.fill(source ? variables.map((i) => source[i] ?? -1) : variables, fresh, scale);
    if (state.flips.includes(-1))
      block.applySigns(
        Float64Array.from(variables, (i) => state.flips[i] ?? 1),
        fresh,
      );
    const { values, stride } = block;
    for (let place = 0; place < variables.length; place++)
      if (fresh[place] && variables[place] >= 0)
        values[place * (stride + 1)] += Math.min(1e20, (scale * ridge) / p[variables[place]]);
    return split;
  }
}

/**
 * Gives each chosen variable a place among those of its group, and its former one if possible. Each group ends in
 * places of −1, for variables that cannot move. Where no sum is fixed, the first group's last one takes up the slack.
 */
function arrange(chosen: Int32Array, groups: Uint8Array, before: Int32Array) {
  const members = [0, 1].map((group) => chosen.filter((i) => groups[i] === group));
  const split = padded(members[0].length + 1, 4);
  const variables = new Int32Array(split + padded(members[1].length, 4)).fill(-1);
  const isWaiting = new Uint8Array(groups.length);
  for (const [group, own] of members.entries()) {
    const [from, to] = [group * split, group * split + own.length];
    for (const i of own) isWaiting[i] = 1;
    for (let place = from; place < to; place++) {
      if (!isWaiting[before[place]]) continue;
      variables[place] = before[place];
      isWaiting[before[place]] = 0;
    }
    for (let place = from, next = 0; place < to; place++) {
      if (variables[place] >= 0) continue;
      while (!isWaiting[own[next]]) next++;
      variables[place] = own[next];
      isWaiting[own[next]] = 0;
    }
  }
  return { variables, split };
}
