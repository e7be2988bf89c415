// Decides what each column is: numbers, dates, categories, or nothing to learn from.
import { categoriesOf, numbersOf } from "../table/cells.js";
import { type DateOrder, findDateOrder, isDate } from "../table/dates.js";
import { isMissingWord, isZeroPadded } from "../table/numbers.js";
import type { Column, Table } from "../table/table.js";
import { type ColumnPlan, checkLevelCount } from "./summaries.js";

export interface Ignored {
  readonly column: string;
  readonly reason: string;
}

/** What tells an id from a measurement or a category. */
export interface Distinctness {
  readonly kind: "integers" | "zero-padded" | "text";
  /** The cells that are not empty, and the distinct values among them. */
  readonly filled: number;
  readonly distinct: number;
  /** For integers, the largest less the smallest. */
  readonly range?: number;
}

/** In fewer rows, distinct values prove nothing. */
const FEWEST_ID_ROWS = 10;
/** More zero-padded codes than months, hours or districts have. */
const MOST_CODES = 100;

/** Why a column is an id, if it is one. */
export function idReason({ kind, filled, distinct, range = Infinity }: Distinctness): string | undefined {
  if (filled < FEWEST_ID_ROWS) return undefined;
  // Row numbers keep a few gaps after rows are dropped, whereas amounts that dense would repeat.
  if (kind === "integers")
    return distinct === filled && range < (filled < 100 ? 1 : 2) * filled ? "an id: consecutive integers" : undefined;
  if (kind === "text") return distinct > 0.9 * filled ? "an id: unique text" : undefined;
  return distinct > Math.min(MOST_CODES, filled / 2) ? "an id: zero-padded numbers" : undefined;
}

function integerIdReason(values: Float64Array): string | undefined {
  let [low, high] = [Infinity, -Infinity];
  for (const value of values) {
    if (!Number.isInteger(value)) return undefined;
    low = Math.min(low, value);
    high = Math.max(high, value);
  }
  const filled = values.length;
  const reason = idReason({ kind: "integers", filled, distinct: filled, range: high - low });
  if (!reason) return undefined;
  const seen = new Uint8Array(high - low + 1);
  return values.some((value) => seen[value - low]++) ? undefined : reason;
}

/** How many cells are numbers, zero-padded numbers, dates and other words. Missing values are none of these. */
function census({ numbers, codes, words }: Column) {
  const counts = { number: 0, padded: 0, date: 0, word: 0, missing: 0 };
  const uses = new Int32Array(words.length);
  for (let row = 0; row < numbers.length; row++) counts.number += +!Number.isNaN(numbers[row]);
  if (codes) for (const code of codes) if (code >= 0) uses[code]++;
  words.forEach((word, k) => {
    counts[isMissingWord(word) ? "missing" : isZeroPadded(word) ? "padded" : isDate(word) ? "date" : "word"] += uses[k];
  });
  return counts;
}

export function planColumn(table: Table, column: Column, dateOrder?: DateOrder): ColumnPlan | Ignored {
  const { name } = column;
  const { number, padded, date, word, missing } = census(column);
  const filled = number + padded + date + word;
  if (filled === 0) return { column: name, reason: "empty" };
  if (number === filled) {
    const reason = integerIdReason(column.numbers);
    return reason ? { column: name, reason } : { column: name, kind: "number" };
  }
  if (date > filled / 2) {
    const order = findDateOrder(column.words).order ?? dateOrder;
    return { column: name, kind: "date", ...(order && { order }) };
  }

  const { levels } = categoriesOf(table, name);
  const distinct = levels.length - +(levels[0] === "");
  // Among a few levels, such as 0, 1, 2 and "3+", a word that is common is a level too.
  const isScale = distinct <= 20 && word + date > Math.max(1, filled / 20);
  if (padded === 0 && number > filled / 2 && !isScale)
    numbersOf(table, name, "correct the cell or leave it empty, or name the column in --categorical or --ignore");
  const kind = padded > 0 && word + date === 0 ? "zero-padded" : "text";
  const reason = idReason({ kind, filled: filled + missing, distinct });
  if (reason) return { column: name, reason };
  checkLevelCount(name, levels.length);
  return { column: name, kind: "category" };
}
