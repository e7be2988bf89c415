// Whether rows are the ones that a model was trained on. The model file holds no digest of them, only aggregates.

import { applyPreparation } from "../encoders/apply.js";
import { type Rows, shapeOf } from "../linalg/rows.js";
import type { Model } from "../model/model.js";
import { decisionFunction } from "../solver/score.js";
import { columnOf, findColumn, type Table } from "../table/table.js";
import { projected } from "../table/vectors.js";
import { columnMoments } from "../tasks/column-moments.js";
import type { Outcomes } from "../tasks/metrics/measure.js";
import { rowsByClass } from "../tasks/moments.js";
import { rowWeights } from "../tasks/weights.js";

export interface Provenance {
  /**
   * - `training`: these are the training rows, or some of them.
   * - `overlapping`: some of these are. `apart`: no more are than repeat within the training table.
   * - Without that table, `alike`: the counts agree, and the model holds nothing else to compare; or else `other`.
   */
  readonly kind: "training" | "overlapping" | "apart" | "alike" | "other";
  /** How many of the rows are in the training table, if it was given. */
  readonly shared?: number;
  readonly training?: Table;
}

/** The means are saved to 12 digits. */
const SAME_MEAN = 1e-9;

/** One number for each row, equal for equal rows. */
function signatures(x: Rows): Float64Array {
  const w = new Float64Array(shapeOf(x).cols).map((_, j) => Math.sin(j + 1));
  return decisionFunction({ w, b: 0 }, x).map(Math.fround);
}

function kindByAggregates(model: Model, table: Table, outcomes: Outcomes): Provenance["kind"] {
  const { training, preparation, explanation, classifiers } = model.data;
  if (training.weights !== undefined && !findColumn(table, training.weights))
    return table.rowCount === training.rows ? "alike" : "other";
  const weights = training.weights === undefined ? undefined : rowWeights(table, training.weights);
  const counts = rowsByClass(training.classRows.length, outcomes.truth, weights);
  const isLabelled = training.classRows.some(Boolean);
  if (isLabelled ? counts.some((rows, k) => rows !== training.classRows[k]) : table.rowCount !== training.rows)
    return "other";

  const x = applyPreparation(preparation, table);
  const [first] = classifiers;
  if ("supportRows" in first && first.supportRows.rows > 0) {
    const present = new Set(signatures(x));
    return signatures(first.supportRows).every((row) => present.has(row)) ? "training" : "other";
  }
  const { means, deviations } = explanation ?? {};
  if (!means || !deviations?.some(Boolean)) return "alike";
  const differs = (mean: number, j: number) =>
    deviations[j] > 0 && Math.abs(mean - means[j]) > SAME_MEAN * (deviations[j] + Math.abs(mean));
  return columnMoments(x, weights).means.some(differs) ? "other" : "training";
}

/** For each row, a text that only rows with the same cells in these columns share. */
function rowKeys(table: Table, names: readonly string[]): string[] {
  const columns = names.map((name) => columnOf(table, name));
  const { indptr = [], indices = [], values = [] } = table.indexed ?? {};
  return Array.from({ length: table.rowCount }, (_, row) => {
    const cells = columns.map(({ numbers, codes, words, vectors }) => {
      const vector = vectors?.[row];
      return vector ? projected(vector) : (words[codes?.[row] ?? -1] ?? numbers[row]);
    });
    for (let k = indptr[row]; k < indptr[row + 1]; k++) cells.push(`${indices[k]}:${values[k]}`);
    return cells.join("\0");
  });
}

export function provenanceOf(model: Model, table: Table, outcomes: Outcomes, training?: Table): Provenance {
  if (!training) return { kind: kindByAggregates(model, table, outcomes) };
  if (training === table) return { kind: "training", training };
  // A copy of a row may have been given a new id.
  const ids = new Set(model.data.training.ignored.map(({ column }) => column));
  const names = training.columns.map(({ name }) => name).filter((name) => !ids.has(name) && findColumn(table, name));
  const known = new Set(rowKeys(training, names));
  const shared = rowKeys(table, names).filter((key) => known.has(key)).length;
  // By Good and Turing, a new row is a known one about as often as a training row has a twin, which is at most this.
  const byChance = 2 * (1 - known.size / training.rowCount);
  const kind = shared <= byChance * table.rowCount ? "apart" : shared === table.rowCount ? "training" : "overlapping";
  return { kind, shared, training };
}
