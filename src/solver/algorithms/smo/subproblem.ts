// Solves the dual on a working set, whose block of the kernel matrix is held in single precision.
import { SOFTNESS } from "../../../catalogue/scalar/exponential.js";
import { gather } from "../../../linalg/arrays.js";
import type { ColumnCache } from "../../../linalg/kernel/column-cache.js";
import type { Visit } from "../../../linalg/kernel/kernel-matrix.js";
import { type Steps, WORK_PER_STEP } from "../../../linalg/steps.js";
import { type Address, padded } from "../../../linalg/workspace.js";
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
  const { top, simd } = workspace;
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

  const matrix = workspace.vector((size * size) / 2);
  yield* fillBlock(cache, matrix, size, kernelRows, places, 1 / (state.weight * curvatureUnit));
  const [gradient, ...scratch] = [0, 1, 2, 3].map(() => workspace.vector(size / 2));
  const [values, lows, highs, softness] = [0, 1, 2, 3].map(() => workspace.vector(size));
  const fields = workspace.storeIntegers([matrix, gradient, ...scratch, values, lows, highs, softness]);
  const { f64 } = workspace;
  const f32 = new Float32Array(f64.buffer);
  f64.fill(1, softness / 8, softness / 8 + size);
  for (const [k, i] of rows.entries()) {
    const place = places[k];
    f32[gradient / 4 + place] = (state.gradient[i] - state.levels[state.groups[i]]) / slopeUnit;
    f32[matrix / 4 + place * (size + 1)] += Math.min(1e20, stiffness / p[i] / curvatureUnit);
    f64[values / 8 + place] = stretch * state.u[i];
    f64[lows / 8 + place] = stretch * state.low[i];
    f64[highs / 8 + place] = stretch * state.high[i];
    f64[softness / 8 + place] = stretch * SOFTNESS * p[i];
    if (state.flips[i] < 0) flip(f32.subarray(matrix / 4, matrix / 4 + size * size), size, place);
  }
  if (state.groupCount === 0) [f64[lows / 8 + split - 1], f64[highs / 8 + split - 1]] = [-Infinity, Infinity];

  const entropy = entropyRate ? 1 / (entropyRate * slopeUnit) : 0;
  const blockCost = size * size * STEP_COST;
  const updateCost = rows.reduce((cost, i, k) => cost + (state.isFree(i) ? cache.costOf(kernelRows[k]) : 0), blockCost);
  const batch = Math.ceil(Math.min(size / 4, WORK_PER_STEP / (STEP_COST * size)));
  const target = Math.max(FINEST, Math.min(wanted, ENOUGH));
  let work = 0;
  for (let steps = 0; ; steps += batch) {
    const left = simd.movePairs(fields, size, split, entropy, target, batch);
    work += STEP_COST * size * batch;
    if (left <= target || (work > updateCost / 2 && (left <= ENOUGH || steps > 100 * size))) break;
    if (work % WORK_PER_STEP < STEP_COST * size * batch) yield;
  }
  for (const [k, i] of rows.entries()) state.u[i] = workspace.f64[values / 8 + places[k]] / stretch;
  workspace.top = top;
  return work + blockCost;
}

/** Changes the sign of one variable. */
function flip(matrix: Float32Array, size: number, place: number): void {
  for (let k = 0; k < size; k++) {
    matrix[place * size + k] *= -1;
    matrix[k * size + place] *= -1;
  }
}

/** Writes scale·K[rows, rows] at the given places, from cached columns where there are any. */
function* fillBlock(
  cache: ColumnCache,
  matrix: Address,
  size: number,
  rows: Int32Array,
  places: Int32Array,
  scale: number,
): Steps {
  const { workspace } = cache.kernel;
  const { simd } = workspace;
  const split = places.findIndex((place, k) => place !== k);
  const runs =
    split < 0
      ? [[0, rows.length]]
      : [
          [0, split],
          [split, rows.length],
        ];
  const ids = workspace.storeIntegers(rows);
  for (const [k, i] of rows.entries()) {
    const column = cache.column(i);
    if (!column) continue;
    for (const [from, to] of runs)
      simd.gatherSingles(matrix + 4 * (places[k] * size + places[from]), column, ids + 4 * from, to - from, scale);
  }
  const [known, unknown] = [true, false].map((cached) => places.filter((_, k) => !!cache.column(rows[k]) === cached));
  const [knownAt, unknownAt] = [known, unknown].map((list) => workspace.storeIntegers(list));
  simd.mirrorSingles(matrix, size, unknownAt, unknown.length, knownAt, known.length);
  const missing = rows.filter((i) => !cache.column(i));
  const place: Visit = (tile, from, count, column, lanes) =>
    simd.placeSingles(matrix, size, tile, unknownAt + 4 * from, count, unknownAt + 4 * column, lanes, scale);
  yield* cache.kernel.tiles(missing, missing, place, true);
}
