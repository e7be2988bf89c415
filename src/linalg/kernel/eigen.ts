// All eigenvalues and eigenvectors of a symmetric matrix, by Householder reflections and implicit QL rotations. Both are
// recorded first, and then applied to eight columns of the identity at a time, which stay in cache.
import { increasingOrder } from "../order.js";
import { type Steps, WORK_PER_STEP } from "../steps.js";
import type { Address, Workspace } from "../workspace.js";
import { LANES } from "./kernel-matrix.js";
import { Block } from "./products.js";

export interface Eigenpairs {
  /** In decreasing order. */
  readonly values: Float64Array;
  /** Row j is the unit eigenvector of values[j]. */
  readonly vectors: Block;
}

/** Rotations of the neighbouring rows from `last` up to `first`. */
interface Sweep {
  readonly first: number;
  readonly last: number;
  readonly rotations: Address;
}

/** Reads the lower triangle of a matrix with an even stride, and destroys it. */
export function* eigenpairsOf(workspace: Workspace, matrix: Block): Steps<Eigenpairs> {
  const { simd } = workspace;
  const size = matrix.rows;
  const vectors = Block.zeros(workspace, size, size);
  const strip = workspace.allocate(8 * LANES * size);
  const { diagonal, beside } = yield* tridiagonalise(workspace, matrix);
  const sweeps = yield* diagonalise(workspace, diagonal, beside);
  const order = increasingOrder(diagonal).reverse();
  const pause = Math.ceil(WORK_PER_STEP / (6 * LANES * size * size));
  for (let from = 0; from < size; from += LANES) {
    const lanes = Math.min(LANES, size - from);
    simd.clear(strip, LANES * size);
    for (let lane = 0; lane < lanes; lane++) workspace.f64[strip / 8 + LANES * (from + lane) + lane] = 1;
    for (let i = size - 1; i > 0; i--) simd.reflectStrip(strip, matrix.at(i), i);
    for (const { first, last, rotations } of sweeps) simd.rotateStrip(strip, first, last, rotations);
    for (let j = 0; j < size; j++) simd.copy(vectors.at(j, from), strip + 8 * LANES * order[j], lanes);
    if ((from / LANES + 1) % pause === 0) yield;
  }
  workspace.top = strip;
  return { values: Float64Array.from(order, (j) => diagonal[j]), vectors };
}

/** Leaves in row i, before the diagonal, the u of the reflection I − uuᵀ that cleared it. beside[i] joins i and i + 1. */
function* tridiagonalise(workspace: Workspace, matrix: Block) {
  const { simd } = workspace;
  const size = matrix.rows;
  const [diagonal, beside] = [new Float64Array(size), new Float64Array(size)];
  const image = workspace.vector(size + 1);
  const pause = Math.ceil(WORK_PER_STEP / (4 * size * size));
  for (let i = size - 1; i >= 0; i--) {
    const { f64 } = workspace;
    const u = matrix.at(i);
    diagonal[i] = f64[u / 8 + i];
    const scale = simd.largestMagnitude(u, i);
    if (scale < 1e-290) continue;
    simd.scale(u, 1 / scale, u, i);
    const end = f64[u / 8 + i - 1];
    const length = (end < 0 ? -1 : 1) * Math.sqrt(simd.dot(u, u, i));
    beside[i - 1] = -length * scale;
    f64[u / 8 + i - 1] += length;
    simd.scale(u, 1 / Math.sqrt(length * (length + end)), u, i);
    simd.clear(image, i + 1);
    simd.lowerMultiply(image, matrix.address, 8 * matrix.stride, i, u);
    simd.combine(image, 1, image, -simd.dot(u, image, i) / 2, u, i);
    simd.lowerUpdate(matrix.address, 8 * matrix.stride, i, u, image);
    if (i % pause === pause - 1) yield;
  }
  return { diagonal, beside };
}

/** Turns `diagonal` into the eigenvalues of the tridiagonal matrix, and returns the rotations that did so. */
function* diagonalise(workspace: Workspace, diagonal: Float64Array, beside: Float64Array): Steps<Sweep[]> {
  const sweeps: Sweep[] = [];
  // Anything smaller would be lost in the rounding of a shift, and so could never be rotated away.
  const negligible =
    Number.EPSILON * diagonal.reduce((top, entry, i) => Math.max(top, Math.abs(entry) + Math.abs(beside[i])), 0);
  for (let [first, tries] = [0, 0]; first < diagonal.length; tries++) {
    let last = first;
    // Two or three tries are usual. Should rounding make them cycle, the bar is lowered until they end.
    while (Math.abs(beside[last]) > negligible * 2 ** Math.max(0, tries - 30)) last++;
    if (last === first) [first, tries] = [first + 1, 0];
    else {
      const rotations = workspace.allocate(16 * (last - first));
      sweep(diagonal, beside, first, last, workspace.view(rotations, 2 * (last - first)));
      if (sweeps.push({ first, last, rotations }) % 512 === 0) yield;
    }
  }
  return sweeps;
}

/** One QL step with Wilkinson's shift on an unreduced block. */
function sweep(diagonal: Float64Array, beside: Float64Array, first: number, last: number, rotations: Float64Array) {
  const ratio = (diagonal[first + 1] - diagonal[first]) / (2 * beside[first]);
  const shift = diagonal[first] - beside[first] / (ratio + (ratio < 0 ? -1 : 1) * Math.hypot(ratio, 1));
  let pivot = diagonal[last] - shift;
  let [cosine, sine, moved] = [1, 1, 0];
  for (let i = last - 1, at = 0; i >= first; i--) {
    const bulge = sine * beside[i];
    const kept = cosine * beside[i];
    const length = Math.sqrt(bulge * bulge + pivot * pivot);
    beside[i + 1] = length;
    cosine = length > 0 ? pivot / length : 1;
    sine = length > 0 ? bulge / length : 0;
    const lower = diagonal[i + 1] - moved;
    const mixed = (diagonal[i] - lower) * sine + 2 * cosine * kept;
    moved = sine * mixed;
    diagonal[i + 1] = lower + moved;
    pivot = cosine * mixed - kept;
    rotations[at++] = cosine;
    rotations[at++] = sine;
  }
  diagonal[first] -= moved;
  beside[first] = pivot;
  beside[last] = 0;
}
