// A column read as vectors: lists of numbers, or their text as JSON or NumPy prints it.

import { scattered } from "../linalg/order.js";
import { isMissingWord } from "./numbers.js";
import { type Column, cellError, columnOf, once, type Table, textAt } from "./table.js";

export type Vector = ArrayLike<number>;

/** Its product with one fixed vector, whose entries follow no pattern. */
export function projected(vector: Vector): number {
  let total = 0;
  for (let j = 0; j < vector.length; j++) total += vector[j] * (scattered(j + 1) - 0.5);
  return total;
}

/** null for a text that is no list of numbers. */
function parsed(text: string): Vector | undefined | null {
  if (text === "" || text === "[]" || isMissingWord(text)) return undefined;
  if (!text.startsWith("[") || !text.endsWith("]")) return null;
  const entries = text
    .slice(1, -1)
    .trim()
    .split(/\s*,\s*|\s+/);
  // NumPy shortens a long vector with dots. That is still a vector, and is refused as one.
  return entries.every((entry) => entry === "..." || (entry !== "" && Number.isFinite(+entry)))
    ? entries.map(Number)
    : null;
}

const listsOf = once((column: Column) =>
  Array.from(column.numbers, (_, row) => column.vectors?.[row] ?? parsed(textAt(column, row))),
);

/** A few pairs, such as [0, 10], are the names of intervals. */
const isLongList = (word: string, { words }: Column) => Number(parsed(word)?.length) > (words.length > 100 ? 1 : 2);

/** The length of nearly all of the column's cells, 0 if they differ, or nothing if they are not lists of numbers. */
export function vectorLengthOf(column: Column): number | undefined {
  if (!column.vectors && !column.words.slice(0, 20).some((word) => isLongList(word, column))) return undefined;
  const lengths = Int32Array.from(
    listsOf(column).flatMap((list) => (list === undefined ? [] : [list?.length ?? 0])),
  ).sort();
  const usual = lengths[lengths.length >> 1];
  if (usual > 0 && lengths.filter((length) => length === usual).length >= 0.9 * lengths.length) return usual;
  return column.vectors ? 0 : undefined;
}

function areFinite(list: Vector): boolean {
  let total = 0;
  for (let j = 0; j < list.length; j++) total += 0 * list[j];
  return total === 0;
}

/** Each row's vector, or nothing for an empty cell. Any other cell is an error. */
export function vectorsOf(table: Table, name: string, length: number): readonly (Vector | undefined)[] {
  const column = columnOf(table, name);
  const lists = listsOf(column);
  const row = lists.findIndex((list) => list !== undefined && !(list?.length === length && areFinite(list)));
  if (row < 0) return lists as (Vector | undefined)[];
  const found = lists[row]?.length ?? length;
  const fault = found === length ? "the cell is not a list of finite numbers" : `the vector has ${found} numbers`;
  throw cellError(table, column, row, `${fault}; give ${length} numbers, or leave the cell empty`);
}
