import { describeValue, type ErrorCode, InputError, type Wording, worded } from "../errors.js";
import { rounded } from "../linalg/rounding.js";
import type { SparseRows } from "../linalg/rows.js";
import type { DateOrder } from "./dates.js";
import { nameKey, nearestName } from "./names.js";
import type { DecimalMark } from "./numbers.js";

export const MAX_COLUMNS = 100_000;

/**
 * Each cell is a plain number, a word or empty, and `textAt` gives back its text. What a column means is decided later,
 * from all of its cells: $12 is a word here, and 1.234 may yet turn out to be 1234.
 */
export interface Column {
  readonly name: string;
  /** NaN where the cell is a word or empty. */
  readonly numbers: Float64Array;
  /** The cell's place in `words`, or −1. Left out when there are no words. */
  readonly codes?: Int32Array;
  /** The distinct cells that are neither numbers nor empty, trimmed. */
  readonly words: readonly string[];
  /** The cells that came as lists of numbers. To `numbers` and `codes` they are empty. */
  readonly vectors?: readonly (ArrayLike<number> | undefined)[];
  /** The mark with which a text file spells `numbers`. Without one, their values are beyond doubt. */
  readonly mark?: DecimalMark;
  /** In a typed file, a text such as 0.5 is among `numbers`. */
  readonly pointInText?: boolean;
  /** Zeros pad `numbers` to this many decimal places: in all rows, or row by row. */
  readonly places?: number | Uint8Array;
  /** In a batch of a longer file, what the batches before it proved, or left open though it mattered. */
  readonly earlier?: Earlier;
  /** Set if cells came as JavaScript's booleans or strings, so that labels can be given back as such. */
  readonly valueType?: "boolean" | "string";
  /** Set if a number in the file had a plus sign, so that a label can be printed as it was spelt. */
  readonly signed?: boolean;
  /** The numbers were stored in single precision, so 0.1 is the text of 0.100000001. */
  readonly single?: boolean;
  /** A first column with no name in the header, as pandas and R save their row names. */
  readonly rowNames?: boolean;
  /** The cells as the file spells them, if the reader was asked for that. */
  readonly verbatim?: readonly string[];
}

export interface Earlier {
  readonly decimal?: DecimalMark;
  readonly dateOrder?: DateOrder;
  readonly openDecimal?: boolean;
  readonly openOrder?: boolean;
}

/** What is known of a file's spelling, apart from its cells. */
export interface Conventions {
  readonly decimal?: DecimalMark;
  readonly dateOrder?: DateOrder;
  /** Further cells that stand for a missing number or date, such as -999. */
  readonly missing?: readonly string[];
  /** This kind of file is as likely to have a decimal comma as a point. */
  readonly anyMark?: boolean;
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
  readonly conventions?: Conventions;
  /** The rows were objects, so a column that is absent is one that every row left empty. */
  readonly keyed?: boolean;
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
  throw new InputError(`${table.source} has no column ${describeValue(name)}; ${nearestName(name, names)}`, {
    code: "data",
    column: name,
  });
}

/** The column of that name, and those of the fields inside it. */
export function columnsAt(table: Table, name: string): Column[] {
  const inside = table.keyed ? table.columns.filter((column) => column.name.startsWith(`${name}.`)) : [];
  return inside.length > 0 && !findColumn(table, name) ? inside : [columnOf(table, name), ...inside];
}

/** "loans.csv, line 7" */
export const placeOf = ({ source, lines }: Origin, row: number) =>
  `${source}, ${lines ? `${lines.unit} ${lines.numbers[row]}` : `row ${row} (counted from 0)`}`;

export const cellError = (
  origin: Origin,
  { name }: { name: string },
  row: number,
  complaint: Wording,
  code: ErrorCode = "data",
) =>
  new InputError((option) => `${placeOf(origin, row)}, column ${describeValue(name)}: ${worded(complaint, option)}`, {
    code,
    row,
    column: name,
  });

/** An error at the first cell that holds `text`. */
export function textError(table: Table, column: Column, text: string, complaint: Wording, code?: ErrorCode) {
  const row = column.numbers.findIndex((_, i) => textAt(column, i) === text);
  return cellError(table, column, row, (option) => `${describeValue(text)} ${worded(complaint, option)}`, code);
}

/** The shortest text that gives this number in single precision. */
export function singleText(value: number): string {
  let digits = 1;
  while (digits < 9 && Math.fround(rounded(value, digits)) !== value) digits++;
  return String(rounded(value, digits));
}

/** A cell's text, trimmed, or "" if it is empty. A number comes without a plus sign, and without a needless exponent. */
export function textAt({ numbers, codes, words, vectors, mark, single, places = 0 }: Column, row: number): string {
  if (codes && codes[row] >= 0) return words[codes[row]];
  if (Number.isNaN(numbers[row])) return vectors?.[row] ? `[${Array.from(vectors[row])}]` : "";
  const shortest = single ? singleText(numbers[row]) : String(numbers[row]);
  const least = typeof places === "number" ? places : places[row];
  if (!least || shortest.includes("e")) return mark === "," ? shortest.replace(".", mark) : shortest;
  const [whole, fraction = ""] = shortest.split(".");
  return whole + (mark ?? ".") + fraction.padEnd(least, "0");
}

export const isEmpty = ({ numbers, codes, vectors }: Column, row: number) =>
  Number.isNaN(numbers[row]) && !(codes && codes[row] >= 0) && !vectors?.[row];

/** `compute`, done once for each column or table. */
export function once<Result, Key extends object = Column>(compute: (key: Key) => Result): (key: Key) => Result {
  const results = new WeakMap<Key, Result>();
  return (key) => {
    if (!results.has(key)) results.set(key, compute(key));
    return results.get(key) as Result;
  };
}
