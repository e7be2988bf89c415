// A column read as a category, by the keys that table/cells.ts matches levels by.
import { levelKey } from "../../table/cells.js";
import { dateParts, parseDate } from "../../table/dates.js";
import { parseAmount } from "../../table/numbers.js";
import { cellFailure, isText, type SqlColumn, TEXT, withText } from "./cells.js";
import { daysOf } from "./dates.js";
import type { Dialect } from "./dialects/dialect.js";
import { asText, sqlDouble, sqlText } from "./syntax.js";

/** What a cell may equal, in SQL, and the place of the level that it then is, counted from 1. */
type Aliases = ReadonlyMap<string, number>;

function placeAmong(aliases: Aliases, value: string, dialect: Dialect): string {
  const found = dialect.placeIn([...aliases.keys()], value);
  const places = [...aliases.values()];
  if (places.every((place, k) => place === k + 1)) return found;
  return dialect.lookUp(["NULL", ...places.map(String)], `coalesce(${found}, 0)`);
}

/** Engines lower a final Σ to σ, and İ to a plain i. */
const asEnginesFold = (key: string) => key.replaceAll("ς", "σ").replaceAll("i\u0307", "i");

function byKey(column: SqlColumn, keys: readonly (readonly [string, number])[], dialect: Dialect): string {
  const letters = [...new Set(keys.flatMap(([key]) => key.match(/\P{ASCII}/gu) ?? []))];
  const text = dialect.trimmed(column.sql);
  let key = letters.length > 0 ? dialect.folded(text, letters) : `lower(${text})`;
  if (letters.includes("ς") || letters.includes("σ")) key = `replace(${key}, 'ς', 'σ')`;
  if (letters.includes("\u0307")) key = `replace(replace(${key}, 'İ', 'i'), 'i\u0307', 'i')`;
  const aliases = new Map(keys.map(([one, place]) => [sqlText(asEnginesFold(one)), place]));
  return placeAmong(aliases, `coalesce(${key}, '')`, dialect);
}

/** A whole number with a plus sign or with zeros after its mark is the level of that number. */
function byWholeNumber(column: SqlColumn, keys: readonly (readonly [string, number])[], dialect: Dialect): string[] {
  const whole = keys.filter(([key]) => /^-?\d+$/.test(key));
  if (whole.length === 0) return [];
  const digits = `rtrim(rtrim(${TEXT}, '0'), '.,')`;
  const zeros = `length(${TEXT}) - length(${digits}) - 1`;
  const isPadded = `rtrim(${TEXT}, '0') <> ${digits} AND ${zeros} NOT IN (0, 3)`;
  const key = `ltrim(CASE WHEN ${isPadded} THEN ${digits} ELSE ${TEXT} END, '+')`;
  return [withText(column, dialect, placeAmong(new Map(whole.map(([one, k]) => [sqlText(one), k])), key, dialect))];
}

/** Engines that guess a column's type read these words as booleans, and then spell them true and false. */
const BOOLEAN_WORDS = new Map(Object.entries({ yes: "true", t: "true", no: "false", f: "false" }));

/**
 * An engine that guesses types turns 1.50 into 1.5 and 08:00 into 08:00:00, so such a cell is matched by its value.
 * Where that has made two levels one, the query fails.
 */
function byTypedValue(column: SqlColumn, levels: readonly string[], dialect: Dialect) {
  const filled = levels.filter(Boolean);
  const pattern = filled.every(dateParts) && dialect.regexes && dateParts(filled[0] ?? "")?.pattern;
  const valuesOf = (level: string) =>
    pattern
      ? [...new Set([parseDate(level, "dmy"), parseDate(level, "mdy")])].map((days) => Math.round(86_400 * days))
      : [parseAmount(level, ".")].flatMap((amount) => (amount?.unit === "" ? [amount.value] : []));
  const pairs = levels.flatMap((level, k) =>
    valuesOf(level)
      .filter(Number.isFinite)
      .map((value) => [sqlDouble(value), k + 1] as const),
  );
  if (pairs.length === 0) return { tries: [] };
  const aliases = new Map(pairs);
  const value = pattern
    ? `round(8.64e4 * (${daysOf(column, { patterns: [pattern] }, dialect)}))`
    : dialect.plainNumber(column.sql);
  const merged = pairs.filter(([one, place]) => aliases.get(one) !== place).map(([one]) => one);
  const isTyped = `NOT ${isText(column, dialect)}`;
  return {
    tries: [`CASE WHEN ${isTyped} THEN ${placeAmong(aliases, value, dialect)} END`],
    isMerged: merged.length > 0 && !column.type && `${isTyped} AND ${value} IN (${merged.join(", ")})`,
  };
}

/** The place of a cell among the levels, counted from 1, or 0 for an unseen level. */
export function levelOf(column: SqlColumn, levels: readonly string[], dialect: Dialect): string {
  const keys = levels.map((level, k) => [levelKey(level), k + 1] as const);
  const booleans = keys.every(([key]) => !key || BOOLEAN_WORDS.has(key))
    ? keys.map(([key, place]) => [BOOLEAN_WORDS.get(key) ?? "", place] as const)
    : [];
  const { tries, isMerged } = column.type === "text" ? { tries: [] } : byTypedValue(column, levels, dialect);
  const all = [byKey(column, [...keys, ...booleans], dialect), ...byWholeNumber(column, keys, dialect), ...tries];
  const place = `coalesce(${all.join(", ")}, 0)`;
  if (!isMerged) return place;
  const failure = cellFailure(column, dialect, "could be two levels; load the column as text", asText(column.sql));
  return `CASE WHEN ${isMerged} THEN CAST(${failure} AS INTEGER) ELSE ${place} END`;
}
