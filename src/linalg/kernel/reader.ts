import { InputError } from "../../errors.js";
import { scatter } from "../arrays.js";
import { checkRow, type DenseRows, isNested, isSparse, type Rows, type SparseRows } from "../rows.js";

/** The entries of a vector that are not 0, by increasing column. */
export interface Entries {
  readonly indices: Int32Array;
  readonly values: Float64Array;
}

export const ORIGIN: Entries = { indices: new Int32Array(0), values: new Float64Array(0) };
const CENTRE_SAMPLE = 15;

/** Reads rows of any layout as checked entries, measured from a centre. What it returns lasts until the next call. */
export class RowReader {
  readonly cols: number;
  private readonly raw: Entries;
  private readonly centred: Entries;
  private readonly denseCentre: Float64Array;

  constructor(
    readonly x: Rows,
    private readonly centre = ORIGIN,
  ) {
    this.cols = isNested(x) ? (x[0]?.length ?? 0) : x.cols;
    let longest = isSparse(x) ? 0 : this.cols;
    if (isSparse(x)) for (let i = 0; i < x.rows; i++) longest = Math.max(longest, x.indptr[i + 1] - x.indptr[i]);
    this.raw = entriesOfLength(longest);
    this.centred = entriesOfLength(longest + centre.indices.length);
    this.denseCentre = isSparse(x) ? ORIGIN.values : spread(centre, this.cols);
  }

  read(i: number): Entries {
    const { x, cols, denseCentre } = this;
    if (isSparse(x)) return difference(this.readSparse(x, i), this.centre, this.centred);
    const source = isNested(x) ? x[i] : x.values;
    const from = isNested(x) ? 0 : i * cols;
    const { indices, values } = this.raw;
    let count = 0;
    for (let j = 0; j < cols; j++) {
      const value = source[from + j];
      if (!isUsable(value)) checkRow(x, i);
      indices[count] = j;
      values[count] = value - denseCentre[j];
      count += +(value !== denseCentre[j]);
    }
    return head(this.raw, count);
  }

  copy(i: number): Entries {
    const { indices, values } = this.read(i);
    return { indices: indices.slice(), values: values.slice() };
  }

  /** The row as it was given, with its zeros. It is not checked. */
  whole(i: number): ArrayLike<number> {
    const { x, cols } = this;
    if (isSparse(x)) return spread(this.readSparse(x, i), cols);
    return isNested(x) ? x[i] : sliceOf(x.values, i * cols, (i + 1) * cols);
  }

  /** The entries of that row that are not 0. */
  countEntries(i: number): number {
    const row = isSparse(this.x) ? this.readSparse(this.x, i).values : this.whole(i);
    let count = 0;
    for (let k = 0; k < row.length; k++) count += +(row[k] !== 0);
    return count;
  }

  private readSparse(x: SparseRows, i: number): Entries {
    const from = x.indptr[i];
    const row = head(this.raw, x.indptr[i + 1] - from);
    const { indices, values } = row;
    let increasing = true;
    for (let k = 0; k < indices.length; k++) {
      if (!isUsable(x.values[from + k])) checkRow(x, i);
      indices[k] = x.indices[from + k];
      values[k] = x.values[from + k];
      if (k > 0 && indices[k] <= indices[k - 1]) increasing = false;
    }
    if (increasing) return row;
    const byColumn = new Map(Array.from(indices, (column, k) => [column, values[k]]));
    for (const [k, column] of indices.sort().entries()) {
      if (column === indices[k - 1])
        throw new InputError(`x lists column ${column} twice in row ${i}; give each entry once`);
      values[k] = byColumn.get(column) as number;
    }
    return row;
  }
}

const sliceOf = (values: ArrayLike<number>, from: number, to: number): ArrayLike<number> =>
  ArrayBuffer.isView(values)
    ? (values as Float64Array).subarray(from, to)
    : Array.prototype.slice.call(values, from, to);
const isUsable = (value: unknown) => typeof value === "number" && Math.abs(value) <= 1e100;
const entriesOfLength = (length: number): Entries => ({
  indices: new Int32Array(length),
  values: new Float64Array(length),
});
const head = ({ indices, values }: Entries, count: number) => ({
  indices: indices.subarray(0, count),
  values: values.subarray(0, count),
});

/** The whole vector. */
export const spread = ({ indices, values }: Entries, length: number) => scatter(values, indices, length);

function difference(a: Entries, b: Entries, out = entriesOfLength(a.indices.length + b.indices.length)): Entries {
  let count = 0;
  for (let i = 0, j = 0; i < a.indices.length || j < b.indices.length; ) {
    const left = i < a.indices.length ? a.indices[i] : Infinity;
    const right = j < b.indices.length ? b.indices[j] : Infinity;
    out.indices[count] = Math.min(left, right);
    out.values[count] = (left <= right ? a.values[i++] : 0) - (right <= left ? b.values[j++] : 0);
    if (out.values[count] !== 0) count++;
  }
  return head(out, count);
}

export function squaredLength({ values }: Entries): number {
  let sum = 0;
  for (let k = 0; k < values.length; k++) sum += values[k] * values[k];
  return sum;
}

export const squaredDistance = (a: Entries, b: Entries) => squaredLength(difference(a, b));

/** Up to `count` of the rows, evenly spaced. */
export const spacedSample = (rows: Int32Array, count: number) =>
  rows.length <= count
    ? rows
    : Int32Array.from({ length: count }, (_, k) => rows[Math.floor((k * rows.length) / count)]);

/**
 * A point among the rows to measure distances from, so that a huge offset costs no digits. Each column takes the
 * commonest value of a sample, or else its median. Zeros then stay zeros, and so does a standardised background.
 */
export function centreOf(x: Rows, rows: Int32Array): Entries {
  const reader = new RowReader(x);
  const sample = spacedSample(rows, CENTRE_SAMPLE);
  const columns = new Map<number, Float64Array>();
  for (const [place, i] of sample.entries()) {
    const { indices, values } = reader.read(i);
    for (let k = 0; k < indices.length; k++) {
      const column = columns.get(indices[k]) ?? new Float64Array(sample.length);
      column[place] = values[k];
      columns.set(indices[k], column);
    }
  }
  const indices = Int32Array.from(columns.keys()).sort();
  const values = Float64Array.from(indices, (j) => commonest((columns.get(j) as Float64Array).sort()));
  return difference({ indices, values }, ORIGIN);
}

function commonest(sorted: Float64Array): number {
  let [best, longest] = [sorted[sorted.length >> 1], 1];
  for (let k = 0; k + longest < sorted.length; k++)
    while (sorted[k + longest] === sorted[k]) [best, longest] = [sorted[k], longest + 1];
  return best;
}

/** A copy of some rows that have been checked, in whichever layout is smaller. */
export function copyRows(x: Rows, rows: Int32Array): DenseRows | SparseRows {
  const reader = new RowReader(x);
  const { cols } = reader;
  const indptr = new Int32Array(rows.length + 1);
  for (const [r, i] of rows.entries()) indptr[r + 1] = indptr[r] + reader.countEntries(i);
  const entries = indptr[rows.length];
  if (2 * entries >= rows.length * cols) {
    const values = new Float64Array(rows.length * cols);
    for (const [r, i] of rows.entries()) values.set(reader.whole(i), r * cols);
    return { rows: rows.length, cols, values };
  }
  const { indices, values } = entriesOfLength(entries);
  for (const [r, i] of rows.entries()) {
    const row = reader.read(i);
    indices.set(row.indices, indptr[r]);
    values.set(row.values, indptr[r]);
  }
  return { rows: rows.length, cols, indptr, indices, values };
}
