// A column read as numbers, as dates or as categories.
import { describeValue } from "../errors.js";
import { type DateOrder, findDateOrder, parseDate } from "./dates.js";
import { isMissingWord, isZeroPadded } from "./numbers.js";
import { type Column, cellError, columnOf, type Table, textAt, wordError } from "./table.js";

/** Gives each word its value, and refuses the first that has none. */
function withWords(table: Table, column: Column, readWord: (word: string) => number, complaint: string): Float64Array {
  const { numbers, codes, words } = column;
  const values = words.map((word) => (isMissingWord(word) ? undefined : readWord(word)));
  if (!codes || values.every((value) => value === undefined)) return numbers;
  const result = numbers.slice();
  for (let row = 0; row < codes.length; row++) {
    const value = codes[row] < 0 ? undefined : values[codes[row]];
    if (value === undefined) continue;
    if (Number.isNaN(value)) throw cellError(table, column, row, `${describeValue(words[codes[row]])} ${complaint}`);
    result[row] = value;
  }
  return result;
}

/** NaN stands for a missing value, and a word is an error. The result may be the table's own array. */
export function numbersOf(table: Table, name: string, remedy = "correct the cell or leave it empty"): Float64Array {
  const readWord = (word: string) => (isZeroPadded(word) ? Number(word) : Number.NaN);
  return withWords(table, columnOf(table, name), readWord, `is not a finite number; ${remedy}`);
}

/** Days since 1970-01-01, or NaN for a missing value. `order` settles what the column itself leaves open. */
export function datesOf(table: Table, name: string, order?: DateOrder): Float64Array {
  const column = columnOf(table, name);
  const found = findDateOrder(column.words);
  if (found.ambiguous && !order)
    throw wordError(
      table,
      column,
      found.ambiguous,
      "could be day/month or month/day; write dates as 2024-01-31, or train with --date-order dmy or mdy",
    );
  const complaint = "is not a date like the others; write it as 2024-01-31, or leave the cell empty";
  const stray = column.numbers.findIndex((value) => !Number.isNaN(value));
  if (stray >= 0) throw cellError(table, column, stray, `${column.numbers[stray]} ${complaint}`);
  return withWords(table, column, (word) => parseDate(word, order ?? found.order ?? "dmy"), complaint);
}

/** Spellings with the same key are one category or class. */
export const levelKey = (text: string) => text.trim().normalize().toLowerCase();

/** Compares by code point, which no locale changes. */
export function byCodePoint(a: string, b: string): number {
  let i = 0;
  while (i < a.length && a[i] === b[i]) i++;
  return (a.codePointAt(i) ?? -1) - (b.codePointAt(i) ?? -1);
}

export interface Categories {
  /** In code-point order, each in its commonest spelling. "" stands for the empty cells. */
  readonly levels: readonly string[];
  /** Each row's place in `levels`. */
  readonly codes: Int32Array;
}

const categorised = new WeakMap<Column, Categories>();

export function categoriesOf(table: Table, name: string): Categories {
  const column = columnOf(table, name);
  const categories = categorised.get(column) ?? categorise(column);
  categorised.set(column, categories);
  return categories;
}

function categorise(column: Column): Categories {
  const { numbers, words } = column;
  const codes = column.codes?.slice() ?? new Int32Array(numbers.length).fill(-1);
  const spellings = words.map((text) => ({ text, count: 0 }));
  const numberCodes = new Map<number, number>();
  for (let row = 0; row < codes.length; row++) {
    if (codes[row] < 0) {
      let code = numberCodes.get(numbers[row]);
      if (code === undefined) {
        code = spellings.push({ text: textAt(column, row), count: 0 }) - 1;
        numberCodes.set(numbers[row], code);
      }
      codes[row] = code;
    }
    spellings[codes[row]].count++;
  }

  const commonest = new Map<string, string>();
  for (const { text } of spellings.toSorted((a, b) => a.count - b.count || byCodePoint(a.text, b.text)))
    commonest.set(levelKey(text), text);
  const levels = [...commonest.values()].sort(byCodePoint);
  const places = new Map(levels.map((level, k) => [levelKey(level), k]));
  const merged = Int32Array.from(spellings, ({ text }) => places.get(levelKey(text)) as number);
  for (let row = 0; row < codes.length; row++) codes[row] = merged[codes[row]];
  return { levels, codes };
}
