import { describeValue, InputError } from "../errors.js";
import type { SparseRows } from "../linalg/rows.js";
import { nameKey, nearestName } from "./names.js";

export const MAX_COLUMNS = 100_000;

/** Each cell is a number, a word or empty. What a column means is decided later, from all of its cells. */
export interface Column {
  readonly name: string;
  /** NaN where the cell is a word or empty. */
  readonly numbers: Float64Array;
  /** The cell's place in `words`, or −1. Left out when there are no words. */
  readonly codes?: Int32Array;
  /** The distinct cells that are neither numbers nor empty, trimmed. */
  readonly words: readonly string[];
  /** Set if cells came as JavaScript's booleans or strings, so that labels can be given back as such. */
  readonly valueType?: "boolean" | "string";
  /** Set if a number in the file had a plus sign, so that a label can be printed as it was spelt. */
  readonly signed?: boolean;
  /** A first column with no name in the header, as pandas and R save their row names. */
  readonly rowNames?: boolean;
  /** The cells as the file spells them, if the reader was asked for that. */
  readonly verbatim?: readonly string[];
}

/** Where rows came from, for messages. */
export interface Origin {
  /** The name of the file. */
  readonly source: string;
  /** Each row's number in the file, and what it counts. Without them, rows count from 0. */
  readonly lines?: { readonly unit: "line" | "row"; readonly numbers: ArrayLike<number> };
}

/** Rows as users have them, held by column. Plain data, so it can be sent to a worker. */
export interface Table extends Origin {
  readonly rowCount: number;
  readonly columns: readonly Column[];
  /** The features of a LIBSVM file, under the file's own indices. */
  readonly indexed?: SparseRows;
}

const directories = new WeakMap<Table, { byName: Map<string, Column>; byKey?: Map<string, Column | undefined> }>();

/** The column of that name, or else the only one that differs from it just in letter case and spacing. */
export function findColumn(table: Table, name: string): Column | undefined {
  const directory = directories.get(table) ?? { byName: new Map(table.columns.map((column) => [column.name, column])) };
  directories.set(table, directory);
  const exact = directory.byName.get(name);
  if (exact) return exact;
  directory.byKey ??= table.columns.reduce((byKey, column) => {
    const key = nameKey(column.name);
    return byKey.set(key, byKey.has(key) ? undefined : column);
  }, new Map<string, Column | undefined>());
  return directory.byKey.get(nameKey(name));
}

/** Like `findColumn`, but a missing column is an error that suggests the nearest name. */
export function columnOf(table: Table, name: string): Column {
  const column = findColumn(table, name);
  if (column) return column;
  const names = table.columns.map((other) => other.name);
  throw new InputError(`${table.source} has no column ${describeValue(name)}; ${nearestName(name, names)}`);
}

/** "loans.csv, line 7" */
export const placeOf = ({ source, lines }: Origin, row: number) =>
  `${source}, ${lines ? `${lines.unit} ${lines.numbers[row]}` : `row ${row} (counted from 0)`}`;

export const cellError = (origin: Origin, { name }: { name: string }, row: number, complaint: string) =>
  new InputError(`${placeOf(origin, row)}, column ${describeValue(name)}: ${complaint}`);

/** An error at the first cell that holds `word`. */
export const wordError = (table: Table, column: Column, word: string, complaint: string) =>
  cellError(
    table,
    column,
    column.codes?.indexOf(column.words.indexOf(word)) ?? 0,
    `${describeValue(word)} ${complaint}`,
  );

/** A cell as text: a word, a number in its shortest spelling, or "" if it is empty. */
export function textAt({ numbers, codes, words }: Column, row: number): string {
  if (codes && codes[row] >= 0) return words[codes[row]];
  return Number.isNaN(numbers[row]) ? "" : String(numbers[row]);
}
