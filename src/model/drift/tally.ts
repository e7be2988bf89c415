// Counts new rows into the bins of a model's reference. An engine can count the same in one scan.

import { statisticOf } from "../../encoders/fit.js";
import { placesOf } from "../../encoders/levels.js";
import { columnOf, isEmpty, type Table } from "../../table/table.js";
import type { Model } from "../model.js";
import type { ModelData } from "../model-data.js";
import { withAbsentKeys } from "./absent-keys.js";
import { type Watched, watchedBy } from "./cells.js";

export interface ColumnTally {
  /** Of the filled cells: by bin, or by level with the unseen ones last. */
  readonly counts: Float64Array;
  missing: number;
  /** Of numbers and dates: those beyond the training range, and the sum of all. */
  outside: number;
  sum: number;
}

export interface Tally {
  rows: number;
  /** In the order of `watchedBy`. */
  readonly columns: readonly ColumnTally[];
  readonly scores: Float64Array;
}

export const emptyTally = (data: ModelData): Tally => ({
  rows: 0,
  columns: watchedBy(data).map(({ input, reference }) => {
    const bins = input.kind === "category" ? input.levels : (reference?.edges ?? []);
    return { counts: new Float64Array(bins.length + 1), missing: 0, outside: 0, sum: 0 };
  }),
  scores: new Float64Array(data.reference?.score?.shares.length ?? 0),
});

/** How many of the edges are at most the value. */
function binOf(value: number, edges: readonly number[]): number {
  let bin = 0;
  for (let k = 0; k < edges.length; k++) bin += +(edges[k] <= value);
  return bin;
}

function addColumn({ input, reference }: Watched, table: Table, tally: ColumnTally): void {
  if (input.kind !== "category") {
    const { edges = [], range: [low, high] = [-Infinity, Infinity] } = reference ?? {};
    for (const value of statisticOf(table, input))
      if (Number.isNaN(value)) tally.missing++;
      else {
        tally.counts[binOf(value, edges)]++;
        tally.outside += +(value < low || value > high);
        tally.sum += value;
      }
    return;
  }
  const column = columnOf(table, input.column);
  const places = placesOf(table, input.column, input.levels);
  for (let row = 0; row < table.rowCount; row++)
    if (isEmpty(column, row)) tally.missing++;
    else tally.counts[places[row]]++;
}

export function addRows(model: Model, rows: Table, tally: Tally): Tally {
  if (rows.rowCount === 0) return tally;
  const { data } = model;
  const table = withAbsentKeys(data, rows);
  const scores = model.scores(table, { allowDrift: true });
  tally.rows += table.rowCount;
  for (const [j, one] of watchedBy(data).entries()) addColumn(one, table, tally.columns[j]);
  const edges = data.reference?.score?.edges;
  if (edges) for (const score of topScores(scores, data.decision?.shifts)) tally.scores[binOf(score, edges)]++;
  return tally;
}

/** Each row's highest score, before the thresholds were moved. */
export const topScores = (scores: readonly Float64Array[], shifts: readonly number[] = []) =>
  scores[0].map((_, row) => scores.reduce((top, own, k) => Math.max(top, own[row] + (shifts[k] ?? 0)), -Infinity));
