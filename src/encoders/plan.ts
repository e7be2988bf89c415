// Decides what each column is: numbers, dates, categories, or nothing to learn from.
import { categoriesOf, numbersOf } from "../table/cells.js";
import { type DateOrder, findDateOrder, isDate } from "../table/dates.js";
import { isMissingWord, isZeroPadded, parseNumber } from "../table/numbers.js";
import { type Column, type Table, wordError } from "../table/table.js";
import { checkLevelCount } from "./category.js";
import type { ColumnPlan } from "./registry.js";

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
  /** The column's name, since distinct integers under a name such as customer_id are no amounts. */
  readonly name?: string;
}

/** In fewer rows, distinct values prove nothing. */
const FEWEST_ID_ROWS = 10;
/** More zero-padded codes than months, hours or districts have. */
const MOST_CODES = 100;
const FEW_LEVELS = 20;

/** "id", "loan_id", "LoanID", and what row numbers are called once pandas or R has saved them. */
const isIdName = (name: string) =>
  /(^|[\s_.-])id$|^id[\s_.-]|^(index|unnamed: 0)$/i.test(name) || /[a-z]I[dD]$/.test(name);

/** Why a column is an id, if it is one. */
export function idReason({ kind, filled, distinct, range = Infinity, name = "" }: Distinctness): string | undefined {
  if (filled < FEWEST_ID_ROWS) return undefined;
  if (kind === "integers" && distinct === filled && isIdName(name)) return "an id: distinct integers, named as one";
  // Row numbers keep a few gaps after rows are dropped, whereas amounts that dense would repeat.
  if (kind === "integers")
    return distinct === filled && range < (filled < 100 ? 1 : 2) * filled ? "an id: consecutive integers" : undefined;
  if (kind === "text") return distinct > 0.9 * filled ? "an id: unique text" : undefined;
  return distinct > Math.min(MOST_CODES, filled / 2) ? "an id: zero-padded numbers" : undefined;
}

function integerIdReason({ name, numbers, rowNames }: Column): string | undefined {
  let [low, high] = [Infinity, -Infinity];
  for (let row = 0; row < numbers.length; row++) {
    if (!Number.isInteger(numbers[row]) || (row > 0 && numbers[row] === numbers[row - 1])) return undefined;
    low = Math.min(low, numbers[row]);
    high = Math.max(high, numbers[row]);
  }
  const filled = numbers.length;
  const reason = idReason({
    kind: "integers",
    filled,
    distinct: filled,
    range: high - low,
    name: rowNames ? "index" : name,
  });
  return reason && numbers.toSorted().every((value, k, sorted) => value !== sorted[k + 1]) ? reason : undefined;
}

/** The words of each kind, and how many cells hold them. */
function census({ numbers, codes, words }: Column) {
  const uses = new Int32Array(words.length);
  let numeric = 0;
  for (let row = 0; row < numbers.length; row++) numeric += +!Number.isNaN(numbers[row]);
  if (codes) for (let row = 0; row < codes.length; row++) if (codes[row] >= 0) uses[codes[row]]++;
  const [missing, padded, dates, others] = [0, 0, 0, 0].map(() => ({ cells: 0, words: [] as string[] }));
  words.forEach((word, k) => {
    const kind = isMissingWord(word) ? missing : isZeroPadded(word) ? padded : isDate(word) ? dates : others;
    kind.cells += uses[k];
    kind.words.push(word);
  });
  return { numeric, missing, padded, dates, others };
}

/** Zero-padded codes are whole and no shorter than their padding, which a stray 07 among amounts is not. */
function arePaddedCodes(numbers: Float64Array, padded: { cells: number; words: readonly string[] }): boolean {
  const least = 10 ** (padded.words.reduce((shortest, word) => Math.min(shortest, word.length), Infinity) - 1);
  return (
    padded.cells > 1 && numbers.every((value) => Number.isNaN(value) || (Number.isInteger(value) && value >= least))
  );
}

/** Refuses numbers that the reader took for words, having settled on the other decimal mark. */
function checkDecimalMark(table: Table, column: Column, words: readonly string[]): void {
  const isNumber = (word: string) => Number.isFinite(parseNumber(word)) || Number.isFinite(parseNumber(word, ","));
  if (words.length === 0 || !words.every(isNumber)) return;
  throw wordError(
    table,
    column,
    words[0],
    "has an unexpected decimal mark; use one mark throughout, name it with --decimal, or name the column in --categorical",
  );
}

/** Refuses amounts such as "5800 EUR" or "21kg", which would each become a category, or pass for ids. */
function checkUnit(table: Table, column: Column, words: readonly string[]): void {
  if (words.length <= FEW_LEVELS) return;
  const unitOf = (word: string) => {
    const [, before, after] =
      /^(?:([A-Z]{3} |\p{Sc} ?))?[-+]?\d[\d.,'’\s]{0,30}([^\d\s.,][^\d]{0,11})?$/u.exec(word) ?? [];
    return (before ?? after)
      ?.trim()
      .toLowerCase()
      .replace(/(?<=...)s$/, "");
  };
  const unit = unitOf(words[0]);
  if (!unit || !words.every((word) => unitOf(word) === unit)) return;
  throw wordError(
    table,
    column,
    words[0],
    "is a number with a unit; remove the unit from the cells, or name the column in --categorical or --ignore",
  );
}

export function planColumn(table: Table, column: Column, dateOrder?: DateOrder): ColumnPlan | Ignored {
  const { name, numbers } = column;
  const { numeric, missing, padded, dates, others } = census(column);
  const wordy = dates.cells + others.cells;
  const filled = numeric + padded.cells + wordy;
  if (filled === 0) return { column: name, reason: "empty" };
  const isCode = arePaddedCodes(numbers, padded);
  if (wordy === 0 && !isCode) {
    const reason = integerIdReason(column);
    return reason ? { column: name, reason } : { column: name, kind: "number" };
  }
  if (dates.cells > filled / 2) {
    const order = findDateOrder(dates.words).order ?? dateOrder;
    return { column: name, kind: "date", ...(order && { order }) };
  }

  checkDecimalMark(table, column, others.words);
  checkUnit(table, column, others.words);
  const { levels } = categoriesOf(table, name);
  const distinct = levels.length - +(levels[0] === "");
  const spellings = dates.words.length + others.words.length;
  // Words belong among numbers if they are common, and either the levels are few (0, 1, "2+") or the words are many
  // (ticket codes).
  const belong = wordy > Math.max(1, filled / 20) && (distinct <= FEW_LEVELS || spellings > FEW_LEVELS);
  const numbersLead = numeric >= wordy || distinct - column.words.length > FEW_LEVELS;
  if (!isCode && numbersLead && !belong)
    numbersOf(table, name, "correct the cell or leave it empty, or name the column in --categorical or --ignore");
  const reason = idReason({
    kind: isCode && wordy === 0 ? "zero-padded" : "text",
    filled: filled + missing.cells,
    distinct,
  });
  if (reason) return { column: name, reason };
  checkLevelCount(name, levels.length);
  return { column: name, kind: "category" };
}
