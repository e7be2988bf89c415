// A column read as dates.
import type { OptionSpeller } from "../errors.js";
import { type DateOrder, type DatePatternName, dateParts, daysOf, POSIX_FIRST_YEAR, yearFrom } from "./dates.js";
import { orderEvidence } from "./evidence.js";
import type { DateFormat } from "./formats.js";
import { missingMarkers, missingTest } from "./number-column.js";
import { type Column, cellError, columnOf, once, type Table, textAt, textError } from "./table.js";

/** The order that the column proves, or else the one that the user gave, or else that of the training file. */
function orderOf(table: Table, column: Column, known?: DateOrder): DateOrder | undefined {
  const { proven, open } = orderEvidence(column);
  const given = table.conventions?.dateOrder ?? known;
  const order = column.earlier?.openOrder ? (given ?? proven) : (proven ?? given);
  if (order || !open) return order;
  const complaint = (option: OptionSpeller) =>
    `could be day/month or month/day; give ${option("dateOrder", "dmy")} or ${option("dateOrder", "mdy")}`;
  throw textError(table, column, open, complaint, "ambiguous");
}

/** Years of two digits are taken to lie close together, with the last of them where POSIX puts it. */
function fullYears(short: readonly number[]): number[] {
  const years = [...new Set(short)].sort((a, b) => a - b);
  const gaps = years.map((year, k) => (years[k + 1] ?? years[0] + 100) - year);
  const last = yearFrom(POSIX_FIRST_YEAR, years[gaps.indexOf(Math.max(...gaps))]);
  return years.map((year) => yearFrom(last - 99, year));
}

/** The hundred years around the column's own. Some of those may be far off, as 9999 for "never" is. */
function firstYearOf(long: readonly number[], short: readonly number[]): number | null {
  const sorted = Int32Array.from(long.length > 0 ? long : fullYears(short)).sort();
  const trimmed = long.length > 0 ? Math.floor(sorted.length / 20) : 0;
  const [low, high] = [sorted[trimmed], sorted[sorted.length - 1 - trimmed]];
  return high - low > 99 ? null : Math.max(0, Math.ceil((low + high - 99) / 2));
}

/** How a column spells its dates, from all of its cells. `order` settles what those leave open. */
export function dateFormatOf(table: Table, name: string, order?: DateOrder): DateFormat {
  const column = columnOf(table, name);
  const patterns = new Set<DatePatternName>();
  const [long, short]: number[][] = [[], []];
  for (const word of column.words) {
    const parts = dateParts(word);
    if (parts) patterns.add(parts.pattern);
    if (parts?.year) (parts.year.length > 2 ? long : short).push(+parts.year);
  }
  const settled = orderOf(table, column, order);
  return {
    patterns: [...patterns].sort(),
    ...(settled && { order: settled }),
    ...(long.length + short.length > 0 && { firstYear: firstYearOf(long, short) }),
    ...missingMarkers(table),
  };
}

/** The format by which to read a column of new rows, given that of the training rows. The file's own order comes first. */
export function dateFormatFor(table: Table, name: string, known: DateFormat): DateFormat {
  const order = orderOf(table, columnOf(table, name), known.order);
  return { ...known, ...(order && { order }), ...missingMarkers(table, known.missing) };
}

const UNLIKE = "is not a date like the others; write it as 2024-01-31, or leave the cell empty";

function wordValues(table: Table, column: Column, format: DateFormat): Float64Array {
  const { patterns, order = "dmy", firstYear, missing } = format;
  const isMissing = missingTest(missing);
  const timesAlone = patterns?.length === 1 && patterns[0] === "time";
  return Float64Array.from(column.words, (word) => {
    if (isMissing(word)) return Number.NaN;
    const parts = dateParts(word);
    if (firstYear === null && parts?.year?.length === 2)
      throw textError(table, column, word, "could be in either of two centuries; write its year in four digits");
    const fits = parts && (parts.pattern === "time") === timesAlone;
    const days = fits ? daysOf(parts, order, firstYear ?? undefined) : Number.NaN;
    if (!Number.isNaN(days)) return days;
    throw textError(table, column, word, timesAlone ? "is not a time like the others; write it as 14:30" : UNLIKE);
  });
}

/** By format, since each fold reads the column again. */
const wordValuesOf = once(() => new Map<string, Float64Array>());

/** Days since 1970-01-01, or NaN for a missing value. */
export function datesOf(table: Table, name: string, known = dateFormatOf(table, name)): Float64Array {
  const column = columnOf(table, name);
  const { numbers, codes } = column;
  const format = dateFormatFor(table, name, known);
  const isMissing = missingTest(format.missing);
  const stray = numbers.findIndex((value, row) => !Number.isNaN(value) && !isMissing(textAt(column, row)));
  if (stray >= 0) throw cellError(table, column, stray, `${textAt(column, stray)} ${UNLIKE}`);
  const key = JSON.stringify(format);
  const values = wordValuesOf(column).get(key) ?? wordValues(table, column, format);
  wordValuesOf(column).set(key, values);
  return numbers.map((_, row) => (codes && codes[row] >= 0 ? values[codes[row]] : Number.NaN));
}
