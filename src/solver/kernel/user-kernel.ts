// A precomputed matrix or a user's function, and the checks that a formula does not need.
import { describeValue, InputError } from "../../errors.js";
import { gather, largestMagnitude, range } from "../../linalg/arrays.js";
import type { KernelMatrix } from "../../linalg/kernel/kernel-matrix.js";
import { RowReader, spacedSample, spread } from "../../linalg/kernel/reader.js";
import { ValueMatrix } from "../../linalg/kernel/value-matrix.js";
import { isNested, isSparse, type Rows, shapeOf } from "../../linalg/rows.js";
import type { Steps } from "../../linalg/steps.js";
import { SymmetricMatrix } from "../../linalg/symmetric.js";
import type { Workspace } from "../../linalg/workspace.js";

type KernelFunction = (x: Float64Array, z: Float64Array) => number;

/** Values may have been rounded to single precision. */
const ROUNDING = 2e-7;
/** The most rows whose block is factored to show that a kernel is positive semidefinite. */
export const CHECKED_ROWS = 4096;

export const checkedKernel =
  (value: KernelFunction): KernelFunction =>
  (x, z) => {
    const result = value(x, z);
    if (Number.isFinite(result)) return result;
    throw new InputError(`spec.kernel.value returned ${describeValue(result)}; it must return a finite number`);
  };

function* checkSymmetry(value: (i: number, j: number) => number, rows: Int32Array, kept: Int32Array): Steps {
  const sizes = Float64Array.from(rows, (i) => Math.sqrt(Math.abs(value(i, i))));
  for (let a = 0; a < rows.length; a++) {
    for (let b = 0; b < a; b++) {
      const [one, other] = [value(rows[a], rows[b]), value(rows[b], rows[a])];
      if (Math.abs(one - other) <= ROUNDING * (Math.abs(one) + sizes[a] * sizes[b])) continue;
      const [i, j] = [kept[rows[a]], kept[rows[b]]];
      throw new InputError(
        `the kernel is not symmetric: it is ${one} for rows ${i} and ${j} (counted from 0), but ${other} for rows ` +
          `${j} and ${i}; give a kernel with k(x, z) = k(z, x)`,
      );
    }
    if (a % 128 === 127) yield;
  }
}

export function* givenMatrix(workspace: Workspace, x: Rows, kept: Int32Array): Steps<KernelMatrix> {
  const { rows, cols } = shapeOf(x);
  if (rows !== cols)
    throw new InputError(
      `x has ${rows} rows and ${cols} columns, but a precomputed kernel is square; give k(x_i, x_j) for all pairs of rows`,
    );
  const reader = new RowReader(x);
  const checked = Array.from(kept, (i) => {
    const entries = reader.read(i);
    return isSparse(x) ? spread(entries, cols) : isNested(x) ? x[i] : x.values;
  });
  const stride = isSparse(x) || isNested(x) ? 0 : cols;
  const value = (i: number, j: number) => checked[i][kept[i] * stride + kept[j]];
  yield* checkSymmetry(value, range(0, kept.length), kept);
  // The mean of the two halves is symmetric to the last bit.
  return new ValueMatrix(workspace, kept.length, (i, j) => (value(i, j) + value(j, i)) / 2, 100);
}

export function* functionMatrix(
  workspace: Workspace,
  x: Rows,
  kept: Int32Array,
  user: KernelFunction,
): Steps<KernelMatrix> {
  const reader = new RowReader(x);
  const rows = Array.from(kept, (i) => spread(reader.read(i), reader.cols));
  const kernel = checkedKernel(user);
  const value = (i: number, j: number) => kernel(rows[i], rows[j]);
  yield* checkSymmetry(value, spacedSample(range(0, kept.length), 64), kept);
  return new ValueMatrix(workspace, kept.length, value, 2000 + 20 * reader.cols);
}

/** Throws unless the kernel is positive semidefinite, up to rounding, on the given rows. */
export const checkDefinite = (kernel: KernelMatrix, rows: Int32Array): Steps =>
  kernel.workspace.scopedSteps(factorBlock(kernel, rows));

function* factorBlock(kernel: KernelMatrix, rows: Int32Array): Steps {
  const { workspace } = kernel;
  const block = new SymmetricMatrix(workspace, rows.length);
  block.clear();
  yield* kernel.addBlock(rows, rows, block, true);
  const diagonal = gather(kernel.diagonal(), rows);
  const shift = ROUNDING * Math.sqrt(rows.length) * largestMagnitude(diagonal) || 1e-150;
  block.addDiagonal(workspace.store(diagonal.map(() => shift)), rows.length);
  if (!(diagonal.every((entry) => entry + shift > 0) && (yield* block.factor(1e-15))))
    throw new InputError(
      "the kernel is indefinite on these rows (its matrix has a negative eigenvalue), so it has no feature space; " +
        'use the strategy "coefficients", which takes any symmetric kernel',
    );
}
