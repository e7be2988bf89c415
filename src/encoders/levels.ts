// Matches cells to the levels of training. Two spellings are one level only if they are surely the same value.
import { type Categories, categoriesOf, levelKey } from "../table/cells.js";
import { parseNumber } from "../table/numbers.js";
import { once, type Table } from "../table/table.js";

/** The keys of false, and those of true. */
export const BOOLEAN_KEYS = [
  ["0", "false", "f", "no", "n"],
  ["1", "true", "t", "yes", "y"],
];

/** 0 or 1 for a spelling of false or true, and else −1. */
export const truthOf = (text: string) => BOOLEAN_KEYS.findIndex((keys) => keys.includes(levelKey(text)));

/** A double holds every digit of a text up to this long. */
export const LONGEST_VALUE = 15;

function numberIn(text: string): number {
  if (text.length > LONGEST_VALUE) return Number.NaN;
  const value = /^\d+$/.test(text) ? Number(text) : parseNumber(text);
  return Number.isNaN(value) ? parseNumber(text, ",") : value;
}

/** The place of the level for each `levelKey`, and, for a cell that matches no key, for each numeric value. */
export const matchersOf = once((levels: readonly string[]) => {
  const byKey = new Map(levels.map((level, k) => [levelKey(level), k]));
  const truths = levels.filter(Boolean).map(truthOf);
  if (!truths.includes(-1) && new Set(truths).size === truths.length)
    for (const [k, level] of levels.entries()) for (const key of BOOLEAN_KEYS[truthOf(level)] ?? []) byKey.set(key, k);
  const values = levels.map((level, k) => [numberIn(level), k] as const).filter(([value]) => !Number.isNaN(value));
  const byValue = new Map(values);
  // Where training had both 01 and 1, or 1.1 and 1.10, the spelling is what counts.
  if (byValue.size < values.length) byValue.clear();
  return { byKey, byValue };
});

/** Encoding a table and checking it ask for the same places. */
const placesIn = once(({ levels, codes }: Categories) =>
  once((known: readonly string[]) => {
    const matches = new Int32Array(levels.length).map((_, k) => {
      // The training table itself has the same levels, in the same order.
      if (levels[k] === known[k]) return k;
      const { byKey, byValue } = matchersOf(known);
      return byKey.get(levelKey(levels[k])) ?? byValue.get(numberIn(levels[k])) ?? known.length;
    });
    const places = new Int32Array(codes.length);
    for (let row = 0; row < places.length; row++) places[row] = matches[codes[row]];
    return places;
  }),
);

/** Each row's place among the known levels, or their number for an unseen one. The array is shared. */
export const placesOf = (table: Table, column: string, known: readonly string[]) =>
  placesIn(categoriesOf(table, column))(known);
