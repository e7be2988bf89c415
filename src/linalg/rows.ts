import { describeValue, InputError } from "../errors.js";
import type { BinnedRows } from "./binned/rows.js";

/** Row-major values. */
export interface DenseRows {
  readonly rows: number;
  readonly cols: number;
  readonly values: ArrayLike<number>;
}

/** Compressed sparse rows: row i has the entries `indptr[i]` to `indptr[i + 1] − 1`. Columns count from 0. */
export interface SparseRows extends DenseRows {
  readonly indptr: ArrayLike<number>;
  readonly indices: ArrayLike<number>;
}

/** Feature rows as a caller holds them. */
export type Rows = readonly ArrayLike<number>[] | DenseRows | SparseRows;

export const isNested = (x: Rows): x is readonly ArrayLike<number>[] => Array.isArray(x);
export const isSparse = (x: Rows): x is SparseRows => "indptr" in x;
export const isBinned = (x: Rows): x is BinnedRows => "terms" in x;
export const isList = (value: unknown): value is ArrayLike<number> =>
  Array.isArray(value) || (ArrayBuffer.isView(value) && "length" in value);

/** The size of `x`, after checking its structure. The values are checked by whoever reads them. */
export function shapeOf(x: Rows): { rows: number; cols: number } {
  if (typeof x !== "object" || x === null || !(isNested(x) || isList(x.values)))
    throw new InputError(
      `x is ${describeValue(x)}; give an array of rows, { rows, cols, values } or { rows, cols, indptr, indices, values }`,
    );
  if (isNested(x)) return nestedShape(x);
  const { rows, cols, values } = x;
  for (const [name, count] of Object.entries({ rows, cols }))
    if (!Number.isInteger(count) || count < 0 || count >= 2 ** 31)
      throw new InputError(`x.${name} is ${describeValue(count)}; give a whole number from 0 to 2³¹ − 1`);
  if (isSparse(x)) checkCompression(x);
  else if (!isBinned(x) && values.length !== rows * cols)
    throw new InputError(`x.values has ${values.length} entries; ${rows} rows of ${cols} columns need ${rows * cols}`);
  return { rows, cols };
}

function nestedShape(x: readonly ArrayLike<number>[]) {
  const cols = x[0]?.length ?? 0;
  for (let i = 0; i < x.length; i++) {
    if (!isList(x[i])) throw new InputError(`x[${i}] is ${describeValue(x[i])}; each row must be an array of numbers`);
    if (x[i].length !== cols)
      throw new InputError(`x[${i}] has ${x[i].length} values but x[0] has ${cols}; give every row the same length`);
  }
  return { rows: x.length, cols };
}

function checkCompression({ rows, cols, indptr, indices, values }: SparseRows): void {
  if (!isList(indptr) || !isList(indices) || indptr.length !== rows + 1 || indices.length !== values.length)
    throw new InputError(`x.indptr must have rows + 1 = ${rows + 1} entries, and x.indices as many as x.values`);
  if (indptr[0] !== 0 || indptr[rows] !== values.length)
    throw new InputError(`x.indptr must run from 0 to ${values.length}, the length of x.values`);
  for (let i = 0; i < rows; i++)
    if (!(Number.isInteger(indptr[i + 1]) && indptr[i + 1] >= indptr[i]))
      throw new InputError(`x.indptr[${i + 1}] is ${indptr[i + 1]}; give whole numbers that never decrease`);
  for (let k = 0; k < indices.length; k++) {
    const column = indices[k];
    if (column !== (column | 0) || column < 0 || column >= cols)
      throw new InputError(`x.indices[${k}] is ${describeValue(column)}; columns count from 0 to ${cols - 1}`);
  }
}

/** The entry in row i and column j. */
export function entryOf(x: Rows, i: number, j: number): number {
  if (isNested(x)) return x[i][j];
  // Only the columns beside the curves have a meaning alone.
  if (isBinned(x)) return j < x.plain.cols ? entryOf(x.plain, i, j) : Number.NaN;
  if (!isSparse(x)) return x.values[i * x.cols + j];
  for (let k = x.indptr[i]; k < x.indptr[i + 1]; k++) if (x.indices[k] === j) return x.values[k];
  return 0;
}

/** Calls `visit` for each stored entry of row i. */
export function eachEntry(x: Rows, i: number, visit: (j: number, value: number) => void): void {
  if (isNested(x)) for (let j = 0; j < x[i].length; j++) visit(j, x[i][j]);
  else if (isSparse(x)) for (let k = x.indptr[i]; k < x.indptr[i + 1]; k++) visit(x.indices[k], x.values[k]);
  else for (let j = 0; j < x.cols; j++) visit(j, x.values[i * x.cols + j]);
}

/** Squares of larger values, summed over the rows, could overflow. */
const LARGEST_VALUE = 1e100;

/** Throws for the first value in row i that is not a usable number. */
export function checkRow(x: Rows, i: number): void {
  const check = (value: unknown, j: number) => {
    if (typeof value !== "number" || !(Math.abs(value) <= LARGEST_VALUE))
      throw new InputError(
        `x has ${describeValue(value)} in row ${i}, column ${j} (counted from 0); ` +
          `give a finite number of size at most ${LARGEST_VALUE}, or drop the row`,
      );
  };
  if (isSparse(x)) for (let k = x.indptr[i]; k < x.indptr[i + 1]; k++) check(x.values[k], x.indices[k]);
  else for (let j = 0, cols = isNested(x) ? x[i].length : x.cols; j < cols; j++) check(entryOf(x, i, j), j);
}

/** A copy of the given columns, or x itself if none are named. */
export function someColumns<Given extends Rows>(x: Given, columns?: ArrayLike<number>): Given | DenseRows {
  if (!columns) return x;
  const [{ rows }, cols] = [shapeOf(x), columns.length];
  const values = new Float64Array(rows * cols);
  for (let i = 0; i < rows; i++) for (let k = 0; k < cols; k++) values[i * cols + k] = entryOf(x, i, columns[k]);
  return { rows, cols, values };
}
