// A column's distinct values, as a scan has counted them, turned into levels by the code that does so in memory.
import { sum } from "../../linalg/arrays.js";
import { categoriesOf } from "../../table/cells.js";
import type { RemoteTable } from "../remote-table.js";
import { tableOfCells } from "../sample.js";
import { cellOf } from "./reading.js";

/** A `storedValue` as text, with the number and the weight of some rows that hold it. It may come again. */
export type Tally = readonly [stored: string, rows: number, weight: number];

const MINIATURE_ROWS = 20_000;

/**
 * A column in which each value has about its share of the rows, and at least one. Its weights add up to each value's
 * own. `rowOf` gives a row that holds a stored value.
 */
export function miniatureOf(table: RemoteTable, name: string, tallies: readonly Tally[]) {
  const shrink = Math.min(1, MINIATURE_ROWS / sum(tallies.map(([, rows]) => rows)));
  const column = table.column(name);
  const rowOf = new Map<string, number>();
  const cells: (string | null)[][] = [];
  const weights: number[] = [];
  for (const [stored, rows, weight] of tallies) {
    rowOf.set(stored, cells.length);
    const copies = Math.ceil(rows * shrink);
    const row = [cellOf(stored, column)];
    for (let k = 0; k < copies; k++) weights[cells.push(row) - 1] = weight / copies;
  }
  const miniature = tableOfCells(table, [name], cells, `the values in ${table.name}`);
  return { miniature, weights: Float64Array.from(weights), rowOf };
}

/** The codes of the miniature's rows, by stored value. */
export const codesByValue = (rowOf: ReadonlyMap<string, number>, codes: Int32Array) =>
  new Map(Array.from(rowOf, ([stored, row]) => [stored, codes[row]]));

export function levelsOf(table: RemoteTable, name: string, tallies: readonly Tally[]) {
  const { miniature, rowOf } = miniatureOf(table, name, tallies);
  const { levels, codes } = categoriesOf(miniature, name);
  const codeOf = codesByValue(rowOf, codes);
  const [counts, weights] = [levels.map(() => 0), levels.map(() => 0)];
  for (const [stored, rows, weight] of tallies) {
    counts[codeOf.get(stored) as number] += rows;
    weights[codeOf.get(stored) as number] += weight;
  }
  return { levels, counts, weights, codeOf };
}
