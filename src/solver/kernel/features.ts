// Rows on which a kernel problem is linear, and the way back from their w to coefficients of kernel functions.
import { largest, range, sum } from "../../linalg/arrays.js";
import { eigenpairsOf } from "../../linalg/kernel/eigen.js";
import { factorKernel } from "../../linalg/kernel/factor.js";
import type { KernelMatrix } from "../../linalg/kernel/kernel-matrix.js";
import { leadingEigenpairs } from "../../linalg/kernel/leading.js";
import { Block, productOf } from "../../linalg/kernel/products.js";
import type { Steps } from "../../linalg/steps.js";
import { Vector } from "../../linalg/vector.js";
import type { Workspace } from "../../linalg/workspace.js";
import type { Approximation } from "./types.js";

/** Σ_j coefficients[j]·k(x[rows[j]], ·) */
export interface Expansion {
  readonly rows: Int32Array;
  readonly coefficients: Float64Array;
}

export interface Features {
  /** In the workspace, above the kernel's own memory. Coordinates that are 0 on all rows are left out. */
  readonly matrix: Block;
  /** The function whose values on the rows are matrix·w. It does not use the workspace. */
  expand(w: Float64Array): Expansion;
  readonly approximation?: Approximation;
  readonly notice?: string;
}

/** An eigenvalue below this share of the first counts as 0. */
const NEGLIGIBLE = 1e-12;
/** The rows that are rotated at a time. */
const SLICE = 1024;

const countKept = (values: Float64Array, rank: number) =>
  values.subarray(0, rank).filter((value) => value > NEGLIGIBLE * values[0]).length;

export const readRows = (workspace: Workspace, matrix: Block) =>
  Array.from({ length: matrix.rows }, (_, i) => matrix.rowIn(workspace, i).read());

function combination(vectors: readonly Float64Array[], weights: Float64Array, length: number): Float64Array {
  const result = new Float64Array(length);
  for (const [j, vector] of vectors.entries()) for (let k = 0; k < length; k++) result[k] += weights[j] * vector[k];
  return result;
}

/** Feature j is y_j·k(x_j, ·). */
export function* coefficientFeatures(kernel: KernelMatrix, y: Float64Array): Steps<Features> {
  const { workspace } = kernel;
  const rows = range(0, y.length);
  const labels = Vector.of(workspace, y);
  const matrix = Block.zeros(workspace, y.length, y.length);
  yield* kernel.addBlock(rows, rows, matrix);
  for (const i of rows) matrix.rowIn(workspace, i).multiply(labels);
  return { matrix, expand: (w) => ({ rows, coefficients: w.map((entry, j) => entry * y[j]) }) };
}

/** Feature j is √e_j times eigenvector j, for the leading `rank` of them. */
export function* leadingFeatures(
  kernel: KernelMatrix,
  size: number,
  rank: number,
  cacheBytes: number,
): Steps<Features> {
  const { workspace } = kernel;
  const room = Block.zeros(workspace, size, rank);
  const { values, vectors, images, converged } = yield* leadingEigenpairs(kernel, size, rank, cacheBytes);
  const matrix = room.someColumns(0, countKept(values, rank));
  const scales = values.slice(0, matrix.cols).map((value) => 1 / Math.sqrt(value));
  // K·u/√e rather than √e·u, so that scoring a training row repeats its loss.
  const products = Array.from(scales, (_, j) => images.rowIn(workspace, j));
  for (let i = 0; i < size; i++) {
    const row = matrix.rowIn(workspace, i);
    for (let j = 0; j < scales.length; j++) row.set(j, scales[j] * products[j].get(i));
  }
  const kept = readRows(workspace, vectors.someRows(0, matrix.cols));
  const expand = (w: Float64Array) => {
    const weights = scales.map((scale, j) => scale * w[j]);
    return { rows: range(0, size), coefficients: combination(kept, weights, size) };
  };
  const notice =
    "the eigenvalues around the last one kept are nearly equal, so the leading eigenvectors are only approximate, " +
    "and the certificate is for those; a smaller gamma separates them";
  return { matrix, expand, notice: converged ? undefined : notice };
}

/**
 * A Cholesky factor on at most `limit` pivots. With a `rank`, it is rotated onto that many leading eigenvectors of the
 * matrix that it stands for, which only an l2 norm can do without.
 */
export function* factorFeatures(kernel: KernelMatrix, limit: number, rank?: number): Steps<Features> {
  const { workspace } = kernel;
  const { rows: factor, pivots, residuals } = yield* factorKernel(kernel, limit);
  const lower = Array.from(pivots, (i, j) =>
    factor
      .rowIn(workspace, i)
      .part(0, j + 1)
      .read(),
  );
  const axes = rank === undefined ? undefined : yield* rotate(workspace, factor, rank);
  const expand = (w: Float64Array) => {
    const coefficients = axes ? combination(axes, w, pivots.length) : w.slice(0, pivots.length);
    for (let j = pivots.length - 1; j >= 0; j--) {
      coefficients[j] /= lower[j][j];
      for (let k = 0; k < j; k++) coefficients[k] -= coefficients[j] * lower[j][k];
    }
    return { rows: pivots, coefficients };
  };
  const approximation = {
    landmarks: pivots.length,
    traceError: sum(residuals) / sum(kernel.diagonal()) || 0,
    largestError: largest(residuals),
  };
  return { matrix: factor.someColumns(0, axes?.length ?? factor.cols), expand, approximation };
}

/** Overwrites the first columns of F with F·V, where FᵀF = V·diag(e)·Vᵀ, and returns those columns of V. */
function* rotate(workspace: Workspace, factor: Block, rank: number): Steps<Float64Array[]> {
  const gram = yield* productOf(workspace, factor.transposed(), factor, true);
  const { values, vectors } = yield* eigenpairsOf(workspace, gram);
  const axes = vectors.someRows(0, countKept(values, rank));
  const freeSlice = workspace.mark();
  for (let from = 0; from < factor.rows; from += SLICE) {
    const slice = factor.someRows(from, Math.min(SLICE, factor.rows - from));
    slice.assign(workspace, yield* productOf(workspace, slice, axes.transposed()));
    freeSlice();
  }
  return readRows(workspace, axes);
}
