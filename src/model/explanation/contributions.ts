// A linear score, taken apart: column j contributes w_j·(x_j − mean_j), and the levels of a category count as one column.

import { applyPreparation } from "../../encoders/apply.js";
import { featuresOf } from "../../encoders/preparation.js";
import { type AnyFeature, encoderOf } from "../../encoders/registry.js";
import { describeValue, InputError } from "../../errors.js";
import { isSparse } from "../../linalg/rows.js";
import { columnOf, type Table, textAt } from "../../table/table.js";
import type { Label } from "../../tasks/labels.js";
import { type Flag, flagsOf } from "../drift/cells.js";
import type { ModelData } from "../model-data.js";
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
  /** The row's cells that are unlike any in training, if it has such. */
  readonly flags?: readonly Flag[];
}

/** Prepared columns that count as one. The first of them is column j of `feature`. */
interface Group {
  readonly place: number;
  readonly column: string;
  readonly feature: AnyFeature;
  readonly j: number;
}

function shownIn(table: Table, row: number, { feature, j }: Group): string {
  const { inputs, shown } = encoderOf(feature);
  const cells = () => inputs(feature).map(({ column }) => textAt(columnOf(table, column), row));
  return shown?.(feature, table, row, j) ?? cells().join(" × ");
}

/** What a model and its columns give, whatever the rows. */
function groupsOf(data: ModelData) {
  const weights = linearWeights(data);
  const means = data.explanation?.means;
  if (!means) throw new InputError("this model does not hold its average training row; train it in memory to get one");
  const groups = new Map<string, Group>();
  const owners = Int32Array.from(
    featuresOf(data.preparation).flatMap((feature) =>
      encoderOf(feature)
        .columns(feature)
        .map(({ column }, j) => {
          const group = groups.get(column) ?? { place: groups.size, column, feature, j };
          groups.set(column, group);
          return group.place;
        }),
    ),
  );
  const names = [...groups.values()];
  const classifiers = weights.map((w, k) => {
    // What each column contributes to a row of zeros, as most of a sparse row is.
    const atZero = new Float64Array(names.length);
    for (let j = 0; j < w.length; j++) atZero[owners[j]] -= w[j] * means[j];
    const bySize = Int32Array.from(names.keys()).sort((a, b) => Math.abs(atZero[b]) - Math.abs(atZero[a]));
    return { w, atZero, bySize, baseline: -atZero.reduce((a, b) => a + b, 0) - data.classifiers[k].b };
  });
  return { groups, names, owners, classifiers };
}

const layouts = new WeakMap<ModelData, ReturnType<typeof groupsOf>>();

/** The `top` places whose values are the largest in size, without zeros. Only a few are ever sorted at once. */
function largest(places: readonly number[], values: Float64Array, top: number): number[] {
  const best = (list: number[]) => list.sort((a, b) => Math.abs(values[b]) - Math.abs(values[a])).slice(0, top);
  let leaders: number[] = [];
  let floor = 0;
  for (const place of places) {
    if (Math.abs(values[place]) <= floor || leaders.push(place) < 2 * top) continue;
    leaders = best(leaders);
    floor = Math.abs(values[leaders[top - 1]]);
  }
  return best(leaders);
}

export function explainRows(
  data: ModelData,
  table: Table,
  decisions: { classes: Int32Array; score: Float64Array; probability?: Float64Array },
  { top = DEFAULT_TOP }: ExplainOptions = {},
): RowExplanation[] {
  if (!(top >= 1 && (Number.isInteger(top) || top === Infinity)))
    throw new InputError(`top is ${describeValue(top)}; give a whole number of at least 1`);
  const layout = layouts.get(data) ?? groupsOf(data);
  layouts.set(data, layout);
  const { groups, names, owners, classifiers } = layout;
  if (table.rowCount === 0) return [];
  const x = applyPreparation(data.preparation, table);
  const sparse = isSparse(x) ? x : undefined;

  const flags = flagsOf(data, table);
  const parts = new Float64Array(names.length);
  /** 1 + the last row that had an entry of each column. */
  const lastRow = new Int32Array(names.length);

  return Array.from(decisions.score, (score, row) => {
    const { w, atZero, bySize, baseline } = classifiers[classifiers.length > 1 ? decisions.classes[row] : 0];
    const present: number[] = [];
    const [from, to] = sparse ? [sparse.indptr[row], sparse.indptr[row + 1]] : [row * x.cols, (row + 1) * x.cols];
    for (let k = from; k < to; k++) {
      const j = sparse ? sparse.indices[k] : k - from;
      const owner = owners[j];
      if (lastRow[owner] <= row) {
        lastRow[owner] = row + 1;
        parts[owner] = atZero[owner];
        present.push(owner);
      }
      parts[owner] += w[j] * x.values[k];
    }
    for (let k = 0, absent = 0; k < bySize.length && absent < top; k++) {
      if (lastRow[bySize[k]] > row) continue;
      parts[bySize[k]] = atZero[bySize[k]];
      present.push(bySize[k]);
      absent++;
    }
    for (const { column } of flags[row]) {
      // An unseen level is the average one, which rounding must not turn into a reason.
      const group = groups.get(column);
      if (group && "shares" in group.feature) parts[group.place] = 0;
    }
    const contributions = largest(present, parts, top).map((owner) => ({
      column: names[owner].column,
      value: shownIn(table, row, names[owner]),
      contribution: parts[owner],
    }));
    return {
      prediction: data.label.classes[decisions.classes[row]],
      score,
      ...(decisions.probability && { probability: decisions.probability[row] }),
      baseline,
      contributions,
      other: contributions.reduce((rest, { contribution }) => rest - contribution, score - baseline),
      ...(flags[row].length > 0 && { flags: flags[row] }),
    };
  });
}
