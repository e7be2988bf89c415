// What a model keeps of its training rows, so that it can be explained later: moments and row numbers, never contents.

import { positiveIndices, sumOfMagnitudes } from "../../linalg/arrays.js";
import { upperQuantile } from "../../linalg/order.js";
import { rounded } from "../../linalg/rounding.js";
import type { DenseRows, SparseRows } from "../../linalg/rows.js";
import { decisionFunction } from "../../solver/score.js";
import type { AnyResult } from "../../solver/types.js";
import { columnMoments } from "../../tasks/column-moments.js";
import { targetsOf } from "../../tasks/labels.js";
import type { TrainingSet } from "../../tasks/training-set.js";
import type { ModelData } from "../model-data.js";

const HEAVIEST_ROWS = 10;
/** Multipliers this close, relative to their size, sit at the same bound. */
const TIE = 1e-4;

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
    Array.from(values, (value, j) => (linear.some((w) => w[j] !== 0) ? rounded(value, digits) + 0 : 0));
  return { means: ofUsed(means, 12), deviations: ofUsed(deviations, 4), heaviestRows: heaviest };
}
