// Literals and names. All of the user's text enters a query through this file.
import { describeValue, InputError } from "../../errors.js";

function quoted(text: string, mark: string): string {
  if (text.includes("\0"))
    throw new InputError(`${describeValue(text)} holds a NUL character, which SQL cannot spell`, {
      code: "unsupported",
    });
  return mark + text.replaceAll(mark, mark + mark) + mark;
}

export const sqlName = (name: string) => quoted(name, '"');
export const sqlText = (text: string) => quoted(text, "'");

/** With an exponent, because 0.1 would be a DECIMAL. The value survives exactly. */
export const sqlDouble = (value: number) => (value < 0 ? `(${value.toExponential()})` : value.toExponential());

export const sqlValue = (value: string | number | boolean) =>
  typeof value === "string" ? sqlText(value) : String(value);

export const asDouble = (value: string) => `CAST(${value} AS DOUBLE PRECISION)`;
export const asText = (value: string) => `CAST(${value} AS VARCHAR)`;

/** Trino takes no more entries in one literal. */
const MOST_ENTRIES = 250;

export function sqlArray(entries: readonly string[]): string {
  if (entries.length <= MOST_ENTRIES) return `ARRAY[${entries.join(", ")}]`;
  const half = entries.length >> 1;
  return `(${sqlArray(entries.slice(0, half))} || ${sqlArray(entries.slice(half))})`;
}

/** The numbers from 0, one for each value. */
export const placesOf = (values: readonly string[]) => sqlArray(values.map((_, j) => String(j)));

/** The place of a value in a list, counted from 1, or NULL. */
export const placeIn = (list: readonly string[], value: string) =>
  `nullif(array_position(${sqlArray(list)}, ${value}), 0)`;

/** The entry at a place that counts from 0. */
export function lookUp(entries: readonly string[], place: string): string {
  if (entries.every((entry) => entry === entries[0])) return entries[0];
  if (entries.length > 4) return `(${sqlArray(entries)})[${place} + 1]`;
  return `CASE ${place} ${entries.map((entry, k) => `WHEN ${k} THEN ${entry}`).join(" ")} END`;
}

export const select = (list: readonly string[], from: string) => `SELECT\n  ${list.join(",\n  ")}\nFROM ${from}`;

/** Joins by an operator in balanced parentheses, since a long flat chain overflows a parser's stack. */
export function balanced(terms: readonly string[], operator = " + "): string {
  if (terms.length <= 8) return `(${terms.join(operator) || "0e0"})`;
  const half = terms.length >> 1;
  return `(${balanced(terms.slice(0, half), operator)}${operator}${balanced(terms.slice(half), operator)})`;
}

/** The parts of a name such as hive.credit."My loans". */
export function tableParts(name: string): string[] {
  const part = /"((?:[^"]|"")+)"|([^."][^.]*)/g;
  if (name.replace(part, "x").replace(/^x(\.x){0,2}$/, "") !== "" || name === "")
    throw new InputError(
      `${describeValue(name)} is not the name of a table; write catalog.schema.table, with "…" around a part that holds a dot`,
    );
  return Array.from(name.matchAll(part), ([, inQuotes, bare]) => bare ?? inQuotes.replaceAll('""', '"'));
}

export const sqlTable = (name: string) => tableParts(name).map(sqlName).join(".");
