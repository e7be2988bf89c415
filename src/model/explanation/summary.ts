// What a model keeps of its training rows, so that it can be explained later: moments and row numbers, never contents.
import { positiveIndices, sum, sumOfMagnitudes } from "../../linalg/arrays.js";
import { type BinnedRows, nodeBasis, nodeMasses, termsOf } from "../../linalg/binned/rows.js";
import { upperQuantile } from "../../linalg/order.js";
import { type DenseRows, isBinned, isSparse, type SparseRows } from "../../linalg/rows.js";
import { decisionFunction } from "../../solver/score.js";
import type { AnyResult } from "../../solver/types.js";
import { targetsOf } from "../../tasks/labels.js";
import type { TrainingSet } from "../../tasks/training-set.js";
import type { ModelData } from "../model-data.js";

const HEAVIEST_ROWS = 10;
/** Multipliers this close, relative to their size, sit at the same bound. */
const TIE = 1e-4;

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
  // Dense columns are measured from their first value, so that a large offset costs no digits.
  const origins = new Float64Array(cols).map((_, j) => (isSparse(x) ? 0 : values[j]));
  const [sums, squares] = [new Float64Array(cols), new Float64Array(cols)];
  const sparse = isSparse(x) ? x : undefined;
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
  const mass = weights ? sum(weights) : rows;
  return {
    means: sums.map((total, j) => origins[j] + total / mass),
    deviations: sums.map((total, j) => Math.sqrt(Math.max(0, squares[j] / mass - (total / mass) ** 2))),
  };
}

/** Many rows may share the largest multiplier. Among those, the ones with the largest losses come first. */
function heaviestRows(set: TrainingSet, x: DenseRows | SparseRows, result: AnyResult, k: number) {
  const sizes = result.dual.map(Math.abs);
  const total = sumOfMagnitudes(sizes);
  if (!(total > 0)) return [];
  const least = upperQuantile(sizes, undefined, HEAVIEST_ROWS) * (1 - TIE);
  const rows = positiveIndices(sizes.map((size) => (size >= least ? size : 0)));
  // Scoring every training row with a kernel would cost as much as the fit.
  const scores = rows.length > HEAVIEST_ROWS && "w" in result ? decisionFunction(result, x) : undefined;
  const { truth, labelling } = set;
  const target = targetsOf(labelling)[k];
  const margin = (row: number, score = scores?.[row] ?? 0) =>
    target === undefined ? -Math.abs(truth[row] - score) : (truth[row] === target ? 1 : -1) * score;
  const rank = (row: number) => Math.max(sizes[row], least * (1 + 2 * TIE));
  return Array.from(
    rows.sort((a, b) => rank(b) - rank(a) || margin(a) - margin(b) || a - b).slice(0, HEAVIEST_ROWS),
    (row) => ({
      row,
      share: sizes[row] / total,
    }),
  );
}

export function explanationOf(
  set: TrainingSet,
  x: DenseRows | SparseRows,
  results: readonly AnyResult[],
): ModelData["explanation"] {
  const heaviest = results.map((result, k) => heaviestRows(set, x, result, k));
  const linear = results.flatMap((result) => ("w" in result ? [result.w] : []));
  if (linear.length === 0) return { heaviestRows: heaviest };
  const { means, deviations } = columnMoments(x, set.weights);
  const ofUsed = (values: Float64Array, digits: number) =>
    Array.from(values, (value, j) => (linear.some((w) => w[j] !== 0) ? Number(value.toPrecision(digits)) + 0 : 0));
  return { means: ofUsed(means, 12), deviations: ofUsed(deviations, 4), heaviestRows: heaviest };
}
