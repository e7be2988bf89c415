// The features of a LIBSVM file.
import { InputError } from "../errors.js";
import type { SparseRows } from "../linalg/rows.js";
import { placeOf, type Table } from "../table/table.js";
import type { IndexedFeatures } from "./preparation.js";

/** Past this many, indices that outnumber the entries are taken as hashed, and only those in use get a column. */
const LARGEST_RANGE = 2 ** 20;

function deviations(x: SparseRows, rows: Int32Array, weights: Float64Array | undefined): number[] {
  const sums = new Float64Array(x.cols);
  const squares = new Float64Array(x.cols);
  let total = 0;
  for (const row of rows) {
    const weight = weights?.[row] ?? 1;
    total += weight;
    for (let k = x.indptr[row]; k < x.indptr[row + 1]; k++) {
      sums[x.indices[k]] += weight * x.values[k];
      squares[x.indices[k]] += weight * x.values[k] ** 2;
    }
  }
  return Array.from(squares, (square, j) => {
    const variance = square / total - (sums[j] / total) ** 2;
    return variance > (1e-12 * square) / total ? Math.sqrt(variance) : 1;
  });
}

/** Every index of the file has its column, whichever rows are trained on. */
export function fitIndexed(table: Table, x: SparseRows, scaleOn?: Int32Array, weights?: Float64Array): IndexedFeatures {
  const indices = x.indices as Int32Array;
  const first = indices.includes(0) ? 0 : 1;
  const hashed = x.cols > Math.max(LARGEST_RANGE, indices.length);
  const only = hashed ? Array.from(indices.toSorted().filter((index, k, all) => index !== all[k - 1])) : undefined;
  const features: IndexedFeatures = only ? { first, count: only.length, only } : { first, count: x.cols - first };
  return scaleOn ? { ...features, scales: deviations(applyIndexed(features, table), scaleOn, weights) } : features;
}

export function applyIndexed(
  { first, count, only, scales }: IndexedFeatures,
  table: Table,
  rows?: Int32Array,
  onNotice?: (notice: string) => void,
): SparseRows {
  const x = table.indexed;
  if (!x) throw new InputError(`the model was trained on a LIBSVM file, and ${table.source} is not one; give one`);
  const rowCount = rows?.length ?? x.rows;
  const entries = rows?.reduce((total, row) => total + x.indptr[row + 1] - x.indptr[row], 0) ?? x.values.length;
  const [indptr, indices, values] = [new Int32Array(rowCount + 1), new Int32Array(entries), new Float64Array(entries)];
  const places = only && new Map(only.map((index, j) => [index, j]));
  let used = 0;
  for (let i = 0; i < rowCount; i++) {
    const row = rows ? rows[i] : i;
    for (let k = x.indptr[row]; k < x.indptr[row + 1]; k++) {
      const j = places ? (places.get(x.indices[k]) ?? count) : x.indices[k] - first;
      if (j < 0)
        throw new InputError(
          `${placeOf(table, row)}: index 0, but the training file counted from 1; number both files alike`,
        );
      if (j >= count) continue;
      indices[used] = j;
      values[used++] = scales ? x.values[k] / scales[j] : x.values[k];
    }
    indptr[i + 1] = used;
  }
  if (used < entries)
    onNotice?.(`${table.source} has indices that were unseen in training; they add nothing to a score`);
  return { rows: rowCount, cols: count, indptr, indices: indices.subarray(0, used), values: values.subarray(0, used) };
}
