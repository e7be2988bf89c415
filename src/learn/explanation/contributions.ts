// A linear score, taken apart: column j contributes w_j·(x_j − mean_j), and the levels of a category count as one column.
import { describeValue, InputError } from "../../errors.js";
import { isSparse } from "../../linalg/rows.js";
import type { Label } from "../labels.js";
import type { ModelData } from "../model-data.js";
import { applyPreparation } from "../preparation/apply.js";
import { preparedColumns } from "../preparation/preparation.js";
import { columnOf, type Table, textAt } from "../table/table.js";
import { linearWeights } from "./coefficients.js";

export const DEFAULT_TOP = 5;

export interface ExplainOptions {
  /** How many contributions to list for each row; 5 by default. */
  readonly top?: number;
}

export interface Contribution {
  readonly column: string;
  /** The row's cell, as text. */
  readonly value: string;
  readonly contribution: number;
}

/** score = baseline + the contributions + other. With many classes, it is the predicted class's score. */
export interface RowExplanation {
  readonly prediction: Label;
  readonly score: number;
  readonly probability?: number;
  /** The score of the average training row. */
  readonly baseline: number;
  /** The largest in size first. */
  readonly contributions: readonly Contribution[];
  /** The sum of those that are not listed. */
  readonly other: number;
}

/** What a model and its columns give, whatever the rows. */
function layoutOf(data: ModelData) {
  const weights = linearWeights(data);
  const means = data.explanation?.means;
  if (!means) throw new InputError("this model does not hold its average training row; train it in memory to get one");
  const names: string[] = [];
  const owners = Int32Array.from(preparedColumns(data.preparation), ({ column }) =>
    column === names.at(-1) ? names.length - 1 : names.push(column) - 1,
  );
  const classifiers = weights.map((w, k) => {
    // What each column contributes to a row of zeros, as most of a sparse row is.
    const atZero = new Float64Array(names.length);
    for (let j = 0; j < w.length; j++) atZero[owners[j]] -= w[j] * means[j];
    const bySize = Int32Array.from(names.keys()).sort((a, b) => Math.abs(atZero[b]) - Math.abs(atZero[a]));
    return { w, atZero, bySize, baseline: -atZero.reduce((a, b) => a + b, 0) - data.classifiers[k].b };
  });
  return { names, owners, classifiers };
}

export function explainRows(
  data: ModelData,
  table: Table,
  decisions: { classes: Int32Array; score: Float64Array; probability?: Float64Array },
  { top = DEFAULT_TOP }: ExplainOptions = {},
): RowExplanation[] {
  if (!(top >= 1 && (Number.isInteger(top) || top === Infinity)))
    throw new InputError(`top is ${describeValue(top)}; give a whole number of at least 1`);
  const { names, owners, classifiers } = layoutOf(data);
  if (table.rowCount === 0) return [];
  const x = applyPreparation(data.preparation, table);
  const sparse = isSparse(x) ? x : undefined;
  const scales = data.preparation.indexed?.scales;

  return Array.from(decisions.score, (score, row) => {
    const { w, atZero, bySize, baseline } = classifiers[classifiers.length > 1 ? decisions.classes[row] : 0];
    const parts = new Map<number, number>();
    const cells = new Map<number, number>();
    const [from, to] = sparse ? [sparse.indptr[row], sparse.indptr[row + 1]] : [row * x.cols, (row + 1) * x.cols];
    for (let k = from; k < to; k++) {
      const j = sparse ? sparse.indices[k] : k - from;
      parts.set(owners[j], (parts.get(owners[j]) ?? atZero[owners[j]]) + w[j] * x.values[k]);
      if (table.indexed) cells.set(j, Number((x.values[k] * (scales?.[j] ?? 1)).toPrecision(15)));
    }
    for (const owner of bySize.subarray(0, parts.size + top)) if (!parts.has(owner)) parts.set(owner, atZero[owner]);
    const contributions = [...parts]
      .filter(([, contribution]) => contribution !== 0)
      .sort(([, a], [, b]) => Math.abs(b) - Math.abs(a))
      .slice(0, top)
      .map(([owner, contribution]) => ({
        column: names[owner],
        value: table.indexed ? String(cells.get(owner) ?? 0) : textAt(columnOf(table, names[owner]), row),
        contribution,
      }));
    return {
      prediction: data.label.classes[decisions.classes[row]],
      score,
      ...(decisions.probability && { probability: decisions.probability[row] }),
      baseline,
      contributions,
      other: contributions.reduce((rest, { contribution }) => rest - contribution, score - baseline),
    };
  });
}
