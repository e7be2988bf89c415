// Whether rows are the ones that a model was trained on. The model file holds no digest of them, only aggregates.

import { applyPreparation } from "../encoders/apply.js";
import { type Rows, shapeOf } from "../linalg/rows.js";
import { columnMoments } from "../model/explanation/summary.js";
import { decisionFunction } from "../solver/score.js";
import { findColumn } from "../table/table.js";
import { rowWeights } from "../tasks/training-set.js";
import type { Subject } from "./subject.js";

/** `alike`: the counts agree, and the model holds nothing else to compare. */
export type Provenance = "training" | "alike" | "other";

/** The means are saved to 12 digits. */
const SAME_MEAN = 1e-9;

/** One number for each row, equal for equal rows. */
function signatures(x: Rows): Float64Array {
  const w = new Float64Array(shapeOf(x).cols).map((_, j) => Math.sin(j + 1));
  return decisionFunction({ w, b: 0 }, x).map(Math.fround);
}

export function provenanceOf({ model, table, outcomes }: Subject): Provenance {
  const { training, preparation, explanation, classifiers } = model.data;
  if (training.weights !== undefined && !findColumn(table, training.weights))
    return table.rowCount === training.rows ? "alike" : "other";
  const weights = training.weights === undefined ? undefined : rowWeights(table, training.weights);
  const counts = training.classRows.map(() => 0);
  for (const [row, truth] of outcomes.truth.entries()) counts[truth] += +(weights?.[row] !== 0);
  if (counts.some((rows, k) => rows !== training.classRows[k])) return "other";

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
