// The leading eigenvectors of a kernel matrix by a restarted block Krylov method, which only multiplies by the matrix.
import { range } from "../arrays.js";
import type { Steps } from "../steps.js";
import { type Address, padded, type Workspace } from "../workspace.js";
import { type Eigenpairs, eigenpairsOf } from "./eigen.js";
import { randomSource } from "./factor.js";
import { type KernelMatrix, LANES } from "./kernel-matrix.js";
import { addProduct, Block, productOf } from "./products.js";

export interface Leading extends Eigenpairs {
  /** Row j is K·(vector j). */
  readonly images: Block;
  /** False if the eigenvalues around the last one lie too close together to be told apart. */
  readonly converged: boolean;
}

/** Extra vectors, which speed up the last wanted ones. */
const GUARD = 6;
/** The basis holds this many blocks, and a restart keeps the best two. */
const BLOCKS = 6;
const MOST_PASSES = 200;

/** The vectors that the basis holds at most. */
export const basisSize = (count: number) => BLOCKS * (count + GUARD);

/** The matrix is made once and held if it fits in `cacheBytes`, and otherwise anew for each product. */
export function* leadingEigenpairs(
  kernel: KernelMatrix,
  size: number,
  count: number,
  cacheBytes: number,
): Steps<Leading> {
  const { workspace } = kernel;
  const { simd } = workspace;
  const block = count + GUARD;
  const [basis, images] = [0, 1].map(() => Block.zeros(workspace, basisSize(count), size));
  const projection = Block.zeros(workspace, basis.rows, basis.rows);
  const multiply = multiplier(kernel, size, block, cacheBytes);
  const random = randomSource();
  let [used, fresh] = [0, block];
  for (let j = 0; j < block; j++)
    workspace.f64.set(
      Float64Array.from({ length: size }, () => random() - 0.5),
      basis.at(j) / 8,
    );

  for (let pass = 1; ; pass++) {
    const { top } = workspace;
    fresh = yield* orthonormalise(workspace, basis, used, fresh);
    yield* multiply(basis.someRows(used, fresh), images.someRows(used, fresh));
    const [span, spanImages] = [basis, images].map((vectors) => vectors.someRows(0, used + fresh));
    simd.clear(projection.at(used), fresh * projection.stride);
    yield* addProduct(workspace, projection.someRows(used, fresh), images.someRows(used, fresh), span.transposed());
    used += fresh;

    const small = Block.zeros(workspace, used, used);
    for (let j = 0; j < used; j++) simd.copy(small.at(j), projection.at(j), j + 1);
    const { values, vectors: mixes } = yield* eigenpairsOf(workspace, small);
    const restart = used + block > basis.rows;
    const best = mixes.someRows(0, restart ? 2 * block : block);
    const vectors = yield* productOf(workspace, best, span);
    const bestImages = yield* productOf(workspace, best, spanImages);
    if (restart) {
      used = best.rows;
      simd.copy(basis.address, vectors.address, used * basis.stride);
      simd.copy(images.address, bestImages.address, used * basis.stride);
      simd.clear(projection.address, used * projection.stride);
      for (let j = 0; j < used; j++) workspace.f64[projection.at(j, j) / 8] = values[j];
    }

    // The residuals that are still large extend the basis.
    let converged = true;
    const stuck = fresh === 0 || pass === MOST_PASSES;
    fresh = 0;
    for (let j = 0; j < block; j++) {
      const residual = basis.at(used + fresh);
      simd.combine(residual, 1, bestImages.at(j), -values[j], vectors.at(j), size);
      if (Math.sqrt(simd.dot(residual, residual, size)) <= 1e-10 * Math.abs(values[j]) + 2e-14 * values[0]) continue;
      converged &&= j >= count;
      fresh++;
    }
    if (converged || stuck)
      return { values: values.slice(0, count), vectors: vectors.someRows(0, count), images: bestImages, converged };
    workspace.top = top;
  }
}

/** Makes `count` rows after the first `used` orthonormal to all before them, and returns how many were not in their span. */
function* orthonormalise(workspace: Workspace, basis: Block, used: number, count: number): Steps<number> {
  const { simd } = workspace;
  const overlaps = workspace.vector(basis.rows);
  const lengthOf = (vector: Address) => Math.sqrt(simd.dot(vector, vector, basis.cols));
  let next = used;
  for (let j = used; j < used + count; j++) {
    const vector = basis.at(next);
    simd.scale(vector, 1 / lengthOf(basis.at(j)), basis.at(j), basis.cols);
    // A projection that cancels little leaves a vector that is orthogonal to rounding.
    for (let [kept, round] = [0, 0]; round < 3; round++) {
      simd.denseMultiply(overlaps, basis.address, next, basis.stride, vector);
      simd.scale(overlaps, -1, overlaps, next);
      simd.denseAddTransposed(vector, basis.address, next, basis.stride, overlaps);
      kept = lengthOf(vector);
      if (!(kept > 1e-13)) break;
      simd.scale(vector, 1 / kept, vector, basis.cols);
      if (kept < 0.7) continue;
      next++;
      break;
    }
    if (basis.rows * basis.cols > 1e6) yield;
  }
  return next - used;
}

/** out = vectors·K. A tile of K is a strip as it stands. */
function multiplier(kernel: KernelMatrix, size: number, block: number, cacheBytes: number) {
  const { workspace } = kernel;
  const { simd } = workspace;
  const all = range(0, size);
  const result = workspace.allocate(8 * LANES * (block + 1));
  const bytes = 8 * size * padded(size, LANES);
  const held = bytes <= cacheBytes ? workspace.allocate(bytes) : undefined;
  let made = false;
  return function* (vectors: Block, out: Block): Steps {
    const add = (tile: Address, from: number, count: number, column: number, lanes: number) => {
      simd.denseTile(result, vectors.at(0, from), 8 * vectors.stride, 8, 0, vectors.rows, tile, count);
      simd.addTileToRows(out.at(0, column), 8 * out.stride, result, vectors.rows, lanes, 1);
    };
    simd.clear(out.address, out.rows * out.stride);
    if (held && made)
      for (let column = 0; column < size; column += LANES) {
        add(held + 8 * column * size, 0, size, column, Math.min(LANES, size - column));
        if (column % 128 === 120) yield;
      }
    else
      yield* kernel.tiles(all, all, (tile, from, count, column, lanes) => {
        add(tile, from, count, column, lanes);
        if (held) simd.copy(held + 8 * (column * size + LANES * from), tile, LANES * count);
      });
    made = true;
  };
}
