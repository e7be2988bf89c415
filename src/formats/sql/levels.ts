// A column read as a category, by the keys and values that encoders/levels.ts matches levels by.
import { LONGEST_VALUE, matchersOf } from "../../encoders/levels.js";
import { dateParts, parseDate } from "../../table/dates.js";
import { parseAmount } from "../../table/numbers.js";
import { cellFailure, isText, type SqlColumn, TEXT, withText } from "./cells.js";
import { daysOf } from "./dates.js";
import type { Dialect } from "./dialects/dialect.js";
import { numberInText } from "./numbers.js";
import { asText, sqlDouble, sqlText } from "./syntax.js";

/** What a cell may equal, and the place of the level that it then is, counted from 0. */
type Matches<Value> = readonly (readonly [Value, number])[];

/** The place of the first match, counted from 1, or NULL. */
function placeAmong(matches: Matches<string | number>, value: string, dialect: Dialect): string {
  const literals = matches.map(([one]) => (typeof one === "string" ? sqlText(one) : sqlDouble(one)));
  const found = dialect.placeIn(literals, value);
  if (matches.every(([, place], k) => place === k)) return found;
  return dialect.lookUp(["NULL", ...matches.map(([, place]) => String(place + 1))], `coalesce(${found}, 0)`);
}

/** Engines lower a final Σ to σ, and İ to a plain i. */
const asEnginesFold = (key: string) => key.replaceAll("ς", "σ").replaceAll("i\u0307", "i");

function byKey(column: SqlColumn, keys: Matches<string>, dialect: Dialect): string {
  const letters = [...new Set(keys.flatMap(([key]) => key.match(/\P{ASCII}/gu) ?? []))];
  const text = dialect.trimmed(column.sql);
  let key = letters.length > 0 ? dialect.folded(text, letters) : `lower(${text})`;
  if (keys.some(([one]) => one.includes(" "))) key = `replace(${key}, '\u00a0', ' ')`;
  if (letters.includes("ς") || letters.includes("σ")) key = `replace(${key}, 'ς', 'σ')`;
  if (letters.includes("\u0307")) key = `replace(replace(${key}, 'İ', 'i'), 'i\u0307', 'i')`;
  const folded = keys.map(([one, place]) => [asEnginesFold(one), place] as const);
  return placeAmong(folded, `coalesce(${key}, '')`, dialect);
}

/** As in `levelKey`, a whole number may have a plus sign, and zeros after a mark unless they are three. */
function byWholeNumber(keys: Matches<string>, dialect: Dialect): string[] {
  const whole = keys.filter(([key]) => /^-?\d+$/.test(key));
  const digits = `rtrim(rtrim(${TEXT}, '0'), '.,')`;
  const isPadded = `rtrim(${TEXT}, '0') <> ${digits} AND length(${TEXT}) - length(${digits}) - 1 NOT IN (0, 3)`;
  const key = `ltrim(CASE WHEN ${isPadded} THEN ${digits} ELSE ${TEXT} END, '+')`;
  return whole.length > 0 ? [placeAmong(whole, key, dialect)] : [];
}

function byValue(values: Matches<number>, dialect: Dialect): string[] {
  if (values.length === 0) return [];
  return [
    placeAmong(values, `CASE WHEN length(${TEXT}) <= ${LONGEST_VALUE} THEN ${numberInText(dialect)} END`, dialect),
  ];
}

/**
 * An engine that guesses types turns 1.50 into 1.5 and 08:00 into 08:00:00, so such a cell is matched by its value.
 * Where that has made two levels one, the query fails. `otherwise` is the place of any other cell.
 */
function byTypedValue(column: SqlColumn, levels: readonly string[], dialect: Dialect, otherwise: string): string {
  const filled = levels.filter(Boolean);
  const pattern = dialect.regexes && filled.every(dateParts) && dateParts(filled[0] ?? "")?.pattern;
  const valuesOf = (level: string) =>
    pattern
      ? [...new Set([parseDate(level, "dmy"), parseDate(level, "mdy")])].map((days) => Math.round(86_400 * days))
      : [parseAmount(level, ".")].flatMap((amount) => (amount?.unit === "" ? [amount.value] : []));
  const values = levels.flatMap((level, k) => valuesOf(level).map((value) => [value, k] as const));
  // Longer whole numbers keep their digits as text, and would not as doubles.
  const matches = values.filter(([value]) => Math.abs(value) <= Number.MAX_SAFE_INTEGER);
  if (matches.length === 0) return otherwise;
  const value = pattern
    ? `round(8.64e4 * (${daysOf(column, { patterns: [pattern] }, dialect)}))`
    : dialect.plainNumber(column.sql);
  const places = new Map(matches);
  const merged = matches.filter(([one, place]) => places.get(one) !== place).map(([one]) => sqlDouble(one));
  const failure = cellFailure(column, dialect, "could be two levels; load the column as text", asText(column.sql));
  const found = placeAmong(matches, value, dialect);
  const checked =
    merged.length > 0 && !column.type
      ? `CASE WHEN ${value} IN (${merged.join(", ")}) THEN CAST(${failure} AS INTEGER) ELSE ${found} END`
      : found;
  return `coalesce(CASE WHEN NOT ${isText(column, dialect)} THEN ${checked} END, ${otherwise})`;
}

/** The place of a cell among the levels, counted from 1, or 0 for an unseen level. */
export function levelOf(column: SqlColumn, levels: readonly string[], dialect: Dialect): string {
  const matchers = matchersOf(levels);
  const keys = [...matchers.byKey];
  const respelt = [...byWholeNumber(keys, dialect), ...byValue([...matchers.byValue], dialect)];
  const tries = [
    byKey(column, keys, dialect),
    ...(respelt.length > 0 ? [withText(column, dialect, `coalesce(${respelt.join(", ")}, NULL)`)] : []),
  ];
  const place = `coalesce(${tries.join(", ")}, 0)`;
  const keepsSpelling = column.type === "text" || (column.type === "integer" && matchers.byValue.size === 0);
  return keepsSpelling ? place : byTypedValue(column, levels, dialect, place);
}
