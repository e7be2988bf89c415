// The moments of prepared columns.

import type { BinnedRows } from "../linalg/binned/rows.js";
import { nodeBasis, nodeMasses, termsOf } from "../linalg/binned/rows.js";
import type { DenseRows, SparseRows } from "../linalg/rows.js";
import { isBinned, isSparse } from "../linalg/rows.js";
import { massOf } from "./moments.js";

type Moments = Record<"means" | "deviations", Float64Array>;

/** The means are exact. The deviations are those over the nodes, which are a little larger. */
function binnedMoments(x: BinnedRows, weights?: Float64Array): Moments {
  const [means, deviations] = [new Float64Array(x.cols), new Float64Array(x.cols)];
  const plain = columnMoments(x.plain, weights);
  means.set(plain.means);
  deviations.set(plain.deviations);
  for (const { axes, start, ...term } of termsOf(x)) {
    const masses = nodeMasses(axes, weights, x.places);
    const own = columnMoments({ rows: masses.length, cols: term.width, values: nodeBasis(term) }, masses);
    means.set(own.means, start);
    deviations.set(own.deviations, start);
  }
  return { means, deviations };
}

/** The weighted mean and deviation of each column. */
export function columnMoments(x: DenseRows | SparseRows, weights?: Float64Array): Moments {
  if (isBinned(x)) return binnedMoments(x, weights);
  const { rows, cols, values } = x;
  const sparse = isSparse(x) ? x : undefined;
  // Dense columns are measured from their first value, so that a large offset costs no digits.
  const origins = new Float64Array(cols).map((_, j) => (sparse ? 0 : values[j]));
  const [sums, squares] = [new Float64Array(cols), new Float64Array(cols)];

  const indices = sparse?.indices;
  const addRow = (from: number, to: number, weight: number) => {
    for (let k = from; k < to; k++) {
      const j = indices ? indices[k] : k - from;
      const value = values[k] - origins[j];
      sums[j] += weight * value;
      squares[j] += weight * value * value;
    }
  };
  for (let i = 0; i < rows; i++)
    addRow(sparse ? sparse.indptr[i] : i * cols, sparse ? sparse.indptr[i + 1] : (i + 1) * cols, weights?.[i] ?? 1);
  const mass = massOf(weights, rows);
  return {
    means: sums.map((total, j) => origins[j] + total / mass),
    deviations: sums.map((total, j) => Math.sqrt(Math.max(0, squares[j] / mass - (total / mass) ** 2))),
  };
}
