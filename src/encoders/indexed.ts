// The features of a LIBSVM file.
import * as v from "valibot";
import { InputError } from "../errors.js";
import type { SparseRows } from "../linalg/rows.js";
import { placeOf, type Table } from "../table/table.js";
import { counted } from "../wording.js";
import type { Encoder, OnNotice, Printer } from "./encoder.js";

const whole = v.pipe(v.number(), v.integer(), v.minValue(0));

/** Prepared column j is the index `first` + j, or `only[j]`. */
export const indexedSchema = v.strictObject({
  first: v.picklist([0, 1]),
  count: whole,
  only: v.optional(v.array(whole)),
  /** Divisors. Sparse columns are never centred. */
  scales: v.optional(v.array(v.pipe(v.number(), v.gtValue(0)))),
});

type Indices = v.InferOutput<typeof indexedSchema>;
export type IndexedFeature = Indices & { readonly kind: "indexed" };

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
export function fitIndexed(table: Table, x: SparseRows, scaleOn?: Int32Array, weights?: Float64Array): Indices {
  const indices = x.indices as Int32Array;
  const first = indices.includes(0) ? 0 : 1;
  const hashed = x.cols > Math.max(LARGEST_RANGE, indices.length);
  const only = hashed ? Array.from(indices.toSorted().filter((index, k, all) => index !== all[k - 1])) : undefined;
  const features: Indices = only ? { first, count: only.length, only } : { first, count: x.cols - first };
  return scaleOn ? { ...features, scales: deviations(entriesOf(features, table), scaleOn, weights) } : features;
}

export function entriesOf({ first, count, only, scales }: Indices, table: Table, onNotice?: OnNotice): SparseRows {
  const x = table.indexed;
  if (!x)
    throw new InputError(`the model was trained on a LIBSVM file, and ${table.source} is not one; give one`, {
      code: "data",
    });
  const { rows, values: given } = x;
  const [indptr, indices, values] = [
    new Int32Array(rows + 1),
    new Int32Array(given.length),
    new Float64Array(given.length),
  ];
  const places = only && new Map(only.map((index, j) => [index, j]));
  let used = 0;
  for (let row = 0; row < rows; row++) {
    for (let k = x.indptr[row]; k < x.indptr[row + 1]; k++) {
      const j = places ? (places.get(x.indices[k]) ?? count) : x.indices[k] - first;
      if (j < 0)
        throw new InputError(
          `${placeOf(table, row)}: index 0, but the training file counted from 1; number both files alike`,
          { code: "data", row },
        );
      if (j >= count) continue;
      indices[used] = j;
      values[used++] = scales ? given[k] / scales[j] : given[k];
    }
    indptr[row + 1] = used;
  }
  if (used < given.length)
    onNotice?.(`${table.source} has indices that were unseen in training; they add nothing to a score`);
  return { rows, cols: count, indptr, indices: indices.subarray(0, used), values: values.subarray(0, used) };
}

const indexOf = ({ first, only }: Indices, j: number) => only?.[j] ?? first + j;

export const indexedEncoder: Encoder<IndexedFeature> = {
  inputs: () => [],
  width: ({ count }) => count,
  columns: (feature) =>
    Array.from({ length: feature.count }, (_, j) => {
      const name = String(indexOf(feature, j));
      return { name, column: name, kind: "amount", centre: 0, scale: feature.scales?.[j] ?? 1 };
    }),
  encode: (feature, table, onNotice) => [{ width: feature.count, entries: entriesOf(feature, table, onNotice) }],
  shown(feature, table, row, j) {
    const { indptr, indices, values } = table.indexed as SparseRows;
    for (let k = indptr[row]; k < indptr[row + 1]; k++) if (indices[k] === indexOf(feature, j)) return `${values[k]}`;
    return "0";
  },
};

export const indexedPrinter: Printer<IndexedFeature> = {
  noun: "the indices of a LIBSVM file",
  terms: (feature, w) =>
    w.map((weight, j) => {
      const slope = weight / (feature.scales?.[j] ?? 1);
      return { op: "line", of: { op: "index", index: indexOf(feature, j) }, fill: 0, centre: 0, slope };
    }),
  describe: ([{ count, first, scales }]) => [
    "Features",
    `${counted(count, "index", "indices")} counted from ${first}, ${scales ? "scaled by their deviations" : "not scaled"}`,
  ],
};
