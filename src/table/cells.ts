// A column read as categories.
import { type Column, columnOf, once, type Table, textAt } from "./table.js";

/** Spellings with the same key are one category: they differ in letter case, in a no-break space, or as 1, +1 and 1.0 do. */
export function levelKey(text: string): string {
  const key = /^[ -~]*$/.test(text) ? text : text.normalize().replaceAll("\u00a0", " ");
  const lower = key.trim().toLowerCase();
  return lower < ":" ? lower.replace(/^\+?(-?\d+)(?:[.,](?:00?|0{4,}))?$/, "$1") : lower;
}

/** Compares by code point, which no locale changes. */
export function byCodePoint(a: string, b: string): number {
  let i = 0;
  while (i < a.length && a.charCodeAt(i) === b.charCodeAt(i)) i++;
  return (a.codePointAt(i) ?? -1) - (b.codePointAt(i) ?? -1);
}

export interface Categories {
  /** In code-point order, each in its commonest spelling. "" stands for the empty cells. */
  readonly levels: readonly string[];
  /** Each row's place in `levels`. */
  readonly codes: Int32Array;
}

/** The distinct texts of a column with their counts, and each row's place among them. */
function spellingsOf(column: Column) {
  const { numbers, words, places } = column;
  const codes = column.codes?.slice() ?? new Int32Array(numbers.length).fill(-1);
  const spellings = words.map((text) => ({ text, count: 0 }));
  const numberCodes = new Map<number | string, number>();
  for (let row = 0; row < codes.length; row++) {
    if (codes[row] < 0) {
      const key = (typeof places === "object" && places[row]) || column.vectors ? textAt(column, row) : numbers[row];
      let code = numberCodes.get(key);
      if (code === undefined) {
        code = spellings.push({ text: textAt(column, row), count: 0 }) - 1;
        numberCodes.set(key, code);
      }
      codes[row] = code;
    }
    spellings[codes[row]].count++;
  }
  return { spellings, codes };
}

/** Spellings with the same key become one level. */
export function categorise(column: Column, keyOf: (text: string) => string): Categories {
  const { spellings, codes } = spellingsOf(column);
  const keys = spellings.map(({ text }) => keyOf(text));
  const commonest = new Map<string, number>();
  spellings.forEach(({ text, count }, k) => {
    const rival = commonest.get(keys[k]);
    const best = rival === undefined ? undefined : spellings[rival];
    if (!best || (count - best.count || byCodePoint(text, best.text)) >= 0) commonest.set(keys[k], k);
  });
  const chosen = [...commonest.values()].sort((a, b) => byCodePoint(spellings[a].text, spellings[b].text));
  const levels = chosen.map((k) => spellings[k].text);
  const places = new Map(chosen.map((k, place) => [keys[k], place]));
  const merged = Int32Array.from(keys, (key) => places.get(key) as number);
  for (let row = 0; row < codes.length; row++) codes[row] = merged[codes[row]];
  return { levels, codes };
}

const categorised = once((column) => categorise(column, levelKey));

export const categoriesOf = (table: Table, name: string): Categories => categorised(columnOf(table, name));
