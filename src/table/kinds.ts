// What a column's cells are, going by how they are spelt.
import { dateParts, exists } from "./dates.js";
import { AMOUNTS } from "./evidence.js";
import { missingTest, unitKey } from "./number-column.js";
import { type Amount, isUsualUnit, isZeroPadded, parseAmount } from "./numbers.js";
import { type Column, columnOf, type Table } from "./table.js";

/** `digits` are zero-padded, or too long for a double: codes, or amounts from a file of fixed widths. */
export type CellKind = "empty" | "number" | "date" | "digits" | "text";

/** Up to this many values may as well be categories, such as "36 months" or "08:00". */
const FEW_LEVELS = 20;
/** More units than this are the letters of codes. */
const FEW_UNITS = 6;
/** Dates in a language or a layout that no pattern has. They are refused by name, rather than pass for ids. */
const DATE_LIKE =
  /^(?:[^:]{0,24}[ T])?\d{1,3}(?::\d\d){1,2}(?:[^:\w][^:]{0,20})?$|^\d\d?\.?[- ](?:de )?\p{L}{3,10}\.?[- ](?:de )?(?:19|20)\d\d$/u;
/** The ends of 2nd and of seat 12C. */
const NO_UNIT = /^(?:st|nd|rd|th|[A-JLN-Z])$/;

type Spelling = "missing" | "number" | "digits" | "measure" | "date" | "time" | "other";

function spellingOf(word: string, amount: Amount | undefined, units: Set<string>): Spelling {
  if (isZeroPadded(word) || /^\d{16,}$/.test(word)) return "digits";
  if (/^[-－]?[０-９][０-９．，.,]*$/.test(word)) return "number";
  const unit = (amount ?? (/[.,]/.test(word) ? parseAmount(word, ",") : undefined))?.unit;
  if (unit !== undefined && isUsualUnit(unit)) return "number";
  const parts = dateParts(word);
  if (parts && exists(parts)) return parts.pattern === "time" ? "time" : "date";
  if (unit === undefined || NO_UNIT.test(unit)) return DATE_LIKE.test(word) ? "time" : "other";
  units.add(unitKey(unit));
  return "measure";
}

/** The words of each spelling, and how many cells hold them. */
function census(column: Column, isMissing: (word: string) => boolean) {
  const { numbers, codes, words } = column;
  const amounts = AMOUNTS["."](column);
  const uses = new Int32Array(words.length);
  if (codes) for (let row = 0; row < codes.length; row++) if (codes[row] >= 0) uses[codes[row]]++;
  const cells = { missing: 0, number: 0, digits: 0, measure: 0, date: 0, time: 0, other: 0 };
  const distinct = { ...cells };
  const units = new Set<string>();
  words.forEach((word, k) => {
    const spelling = isMissing(word) ? "missing" : spellingOf(word, amounts[k], units);
    cells[spelling] += uses[k];
    distinct[spelling]++;
  });
  const values = new Set<number>();
  for (let row = 0; row < numbers.length; row++) {
    if (Number.isNaN(numbers[row])) continue;
    cells.number++;
    if (values.size <= FEW_LEVELS) values.add(numbers[row]);
  }
  distinct.number += values.size;
  return { cells, distinct, units: units.size };
}

/** Codes are whole and no shorter than their padding, which a stray 07 among amounts is not. */
function areCodes({ numbers, words }: Column): boolean {
  const width = words.reduce((least, word) => (isZeroPadded(word) ? Math.min(least, word.length) : least), 16);
  return numbers.every((value) => Number.isNaN(value) || (Number.isInteger(value) && value >= 10 ** (width - 1)));
}

/** A column of numbers or dates may still have stray words, which reading it then refuses. */
export function kindOf(table: Table, name: string): CellKind {
  const column = columnOf(table, name);
  if (column.words.length === 0) return column.numbers.every(Number.isNaN) ? "empty" : "number";
  const { cells, distinct, units } = census(column, missingTest(table.conventions?.missing));
  const wordy = cells.measure + cells.date + cells.time + cells.other;
  const filled = cells.number + cells.digits + wordy;
  const spellings = distinct.measure + distinct.date + distinct.time + distinct.other;
  const few = distinct.number + distinct.digits + spellings <= FEW_LEVELS;
  if (filled === 0) return "empty";
  if (cells.date + (few ? 0 : cells.time) > filled / 2) return "date";
  if (cells.digits > 1 && areCodes(column)) return wordy === 0 ? "digits" : "text";
  if (!few && units <= FEW_UNITS && wordy - cells.measure <= filled / 20) return "number";
  // Words belong among numbers if they are common, and either the levels are few (0, 1, "2+") or the words are many
  // (ticket codes).
  const belong = wordy > Math.max(1, filled / 20) && (few || spellings > FEW_LEVELS);
  const numbersLead = cells.number + cells.digits >= wordy || distinct.number > FEW_LEVELS;
  return numbersLead && !belong ? "number" : "text";
}
