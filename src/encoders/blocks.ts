// Encoded columns, in the forms that cost least to hold, and the two things that are done with them: they are scored,
// or laid out as the solver's rows.
import { TooLargeError } from "../errors.js";
import { addInterpolated, type BinnedRows, type Interpolated, nodeValues } from "../linalg/binned/rows.js";
import type { DenseRows, SparseRows } from "../linalg/rows.js";
import type { Steps } from "../linalg/steps.js";
import { once } from "../table/table.js";

/** One column: (x − centre)/scale, where x is the cell, or `fill` if that is NaN. */
export interface Amounts {
  readonly width: 1;
  readonly cells: Float64Array;
  readonly fill: number;
  readonly centre: number;
  readonly scale: number;
}

/**
 * Row i is 1 in column `bins[i]`. With `fractions` it is 1 − f there and f in the next column, which are the hat
 * functions of a piecewise linear curve. A bin of `width` or more stands for the `average` row, or else for zeros.
 */
export interface Bins {
  readonly width: number;
  readonly bins: Uint8Array | Uint16Array | Int32Array;
  readonly fractions?: Float32Array | Float64Array;
  readonly average?: readonly number[];
}

export interface Entries {
  readonly width: number;
  readonly entries: SparseRows;
}

/** A row without a vector is zeros. */
export interface Vectors {
  readonly width: number;
  readonly vectors: readonly (ArrayLike<number> | undefined)[];
}

/** Neighbouring prepared columns, for every row of a table. */
export type Block = PlainBlock | Interpolated;
/** With a `factor`, its entries are that many times as large. */
type PlainBlock = (Amounts | Bins | Entries | Vectors) & { readonly factor?: number };

export type PreparedRows = DenseRows | SparseRows | BinnedRows;

/** Rows are sparse once they have this many columns for each one that can be other than 0. */
const SPARSE_RATIO = 3;
/** Rows are filled in runs of about this many entries, which stay in the cache while the columns pass. */
const RUN_ENTRIES = 2 ** 15;
const LEAST_SHARE = 2 ** -8;

/** Adds the block times w to each row's total. Its first column is `start` of w. */
export function addProduct(block: Block, w: ArrayLike<number>, start: number, totals: Float64Array): void {
  if ("axes" in block) addInterpolated(block.axes, nodeValues(block, w, start), totals);
  else if (block.factor) {
    const { factor, ...rest } = block;
    addProduct(
      rest,
      Float64Array.from({ length: block.width }, (_, j) => factor * w[start + j]),
      0,
      totals,
    );
  } else if ("cells" in block) {
    const { cells, fill, centre, scale } = block;
    for (let i = 0; i < totals.length; i++)
      totals[i] += w[start] * (((Number.isNaN(cells[i]) ? fill : cells[i]) - centre) / scale);
  } else if ("bins" in block) {
    const { width, bins, fractions, average = [] } = block;
    const beyond = average.reduce((total, share, k) => total + share * w[start + k], 0);
    for (let i = 0; i < totals.length; i++) {
      const j = start + bins[i];
      if (bins[i] >= width) totals[i] += beyond;
      else totals[i] += fractions?.[i] ? w[j] + fractions[i] * (w[j + 1] - w[j]) : w[j];
    }
  } else if ("vectors" in block) {
    for (const [i, vector = []] of block.vectors.entries()) {
      let total = totals[i];
      for (let j = 0; j < vector.length; j++) total += w[start + j] * vector[j];
      totals[i] = total;
    }
  } else {
    const { indptr, indices, values } = block.entries;
    for (let i = 0; i < totals.length; i++)
      for (let k = indptr[i]; k < indptr[i + 1]; k++) totals[i] += w[start + indices[k]] * values[k];
  }
}

/** The columns in which an average row is laid out. Leaving out the rarest levels keeps the rows sparse. */
const commonColumns = once(({ average = [] }: Bins) =>
  average.flatMap((share, k) => (share >= LEAST_SHARE ? [[k, share] as const] : [])),
);

interface Output {
  readonly rows: Int32Array | undefined;
  readonly values: Float64Array;
  /** Present for sparse rows. */
  readonly indices: Int32Array | undefined;
  /** Dense: where each row starts. Sparse: where its next entry goes. */
  readonly next: Int32Array;
}

function writeAmounts({ cells, fill, centre, scale }: Amounts, j: number, out: Output, from: number, to: number) {
  const { rows, values, indices, next } = out;
  for (let i = from; i < to; i++) {
    const cell = cells[rows ? rows[i] : i];
    const at = indices ? next[i]++ : next[i] + j;
    values[at] = ((Number.isNaN(cell) ? fill : cell) - centre) / scale;
    if (indices) indices[at] = j;
  }
}

function put({ values, indices, next }: Output, i: number, j: number, value: number): void {
  const at = indices ? next[i]++ : next[i] + j;
  values[at] = value;
  if (indices) indices[at] = j;
}

function writeBins(block: Bins, start: number, out: Output, from: number, to: number) {
  const { width, bins, fractions } = block;
  for (let i = from; i < to; i++) {
    const row = out.rows ? out.rows[i] : i;
    if (bins[row] >= width) {
      for (const [k, share] of commonColumns(block)) put(out, i, start + k, share);
      continue;
    }
    const fraction = fractions ? fractions[row] : 0;
    put(out, i, start + bins[row], 1 - fraction);
    if (fraction) put(out, i, start + bins[row] + 1, fraction);
  }
}

function writeEntries({ entries }: Entries, start: number, out: Output, from: number, to: number) {
  const { indptr, indices, values } = entries;
  for (let i = from; i < to; i++) {
    const row = out.rows ? out.rows[i] : i;
    for (let k = indptr[row]; k < indptr[row + 1]; k++) put(out, i, start + indices[k], values[k]);
  }
}

function writeVectors({ vectors }: Vectors, start: number, out: Output, from: number, to: number) {
  for (let i = from; i < to; i++) {
    const vector = vectors[out.rows ? out.rows[i] : i] ?? [];
    if (out.indices) for (let j = 0; j < vector.length; j++) put(out, i, start + j, vector[j]);
    else out.values.set(vector, out.next[i] + start);
  }
}

function countBins(block: Bins, counts: Int32Array, rows?: Int32Array): void {
  const { width, bins, fractions } = block;
  const average = commonColumns(block).length;
  for (let i = 1; i < counts.length; i++) {
    const row = rows ? rows[i - 1] : i - 1;
    counts[i] += bins[row] >= width ? average : fractions?.[row] ? 2 : 1;
  }
}

/** Turns counts into their running totals, and gives the last in full. */
function accumulate(counts: Int32Array): number {
  let total = 0;
  for (let i = 0; i < counts.length; i++) {
    total += counts[i];
    counts[i] = total;
  }
  return total;
}

/** At i + 1, the entries of row i. */
function entryCounts(blocks: readonly PlainBlock[], rowCount: number, rows?: Int32Array): Int32Array {
  const counts = new Int32Array(rowCount + 1).fill(blocks.filter((block) => "cells" in block).length, 1);
  for (const block of blocks) {
    if ("bins" in block) countBins(block, counts, rows);
    else if (!("cells" in block))
      for (let i = 0; i < rowCount; i++) {
        const row = rows ? rows[i] : i;
        if ("entries" in block) counts[i + 1] += block.entries.indptr[row + 1] - block.entries.indptr[row];
        else counts[i + 1] += block.vectors[row]?.length ?? 0;
      }
  }
  return counts;
}

function applyFactors(blocks: readonly PlainBlock[], { values, indices }: Output): void {
  const factors = Float64Array.from(blocks.flatMap(({ width, factor = 1 }) => new Array(width).fill(factor)));
  for (let k = 0; k < values.length; k++) values[k] *= factors[indices ? indices[k] : k % factors.length];
}

/** The blocks side by side, on the given rows or on the first `rowCount`. Curves and pairs must come last. */
export function* rowsOf(blocks: readonly Block[], rowCount: number, rows?: Int32Array): Steps<PreparedRows> {
  const terms = blocks.filter((block) => "axes" in block);
  const plain = yield* plainRowsOf(
    blocks.filter((block): block is PlainBlock => !("axes" in block)),
    rowCount,
    rows,
  );
  const cols = terms.reduce((total, { width }) => total + width, plain.cols);
  return terms.length > 0 ? { rows: rowCount, cols, values: [], plain, terms, places: rows } : plain;
}

function* plainRowsOf(
  blocks: readonly PlainBlock[],
  rowCount: number,
  rows?: Int32Array,
): Steps<DenseRows | SparseRows> {
  if (!rows && blocks.length === 1 && "entries" in blocks[0] && !blocks[0].factor) return blocks[0].entries;
  const cols = blocks.reduce((total, { width }) => total + width, 0);
  const filled = blocks.reduce((total, block) => total + ("vectors" in block ? block.width : 1), 0);
  const sparse = cols >= Math.max(1, SPARSE_RATIO * filled) || blocks.some((block) => "entries" in block);
  const indptr = sparse ? entryCounts(blocks, rowCount, rows) : new Int32Array(rowCount + 1).fill(cols, 1);
  const size = accumulate(indptr);
  const stride = Math.ceil(size / rowCount);
  if (size >= 2 ** 29)
    throw new TooLargeError(`${rowCount} rows of ${stride} numbers pass the limit of 4 GiB for a fit in memory`);

  const [values, indices] = [new Float64Array(size), sparse ? new Int32Array(size) : undefined];
  const out = { rows, values, indices, next: indptr.slice() };
  const run = Math.max(16, Math.floor(RUN_ENTRIES / (stride || 1)));
  for (let from = 0; from < rowCount; from += run) {
    const to = Math.min(rowCount, from + run);
    let start = 0;
    for (const block of blocks) {
      if ("cells" in block) writeAmounts(block, start, out, from, to);
      else if ("bins" in block) writeBins(block, start, out, from, to);
      else if ("vectors" in block) writeVectors(block, start, out, from, to);
      else writeEntries(block, start, out, from, to);
      start += block.width;
    }
    yield;
  }
  if (blocks.some(({ factor }) => factor)) applyFactors(blocks, out);
  return indices ? { rows: rowCount, cols, values, indices, indptr } : { rows: rowCount, cols, values };
}
