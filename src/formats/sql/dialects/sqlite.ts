// SQLite 3.38 or later, with its mathematical functions. It has no regular expressions.
import { asDouble, asText, sqlText } from "../syntax.js";
import type { Dialect } from "./dialect.js";
import { capitalsOf, nestedCall, SPACES, standard } from "./standard.js";

/** Without it, the planner copies a subquery's expressions to each place that uses them. */
const fence = "LIMIT -1 OFFSET 0";

const bind = (name: string, value: string, body: string) => `(SELECT ${body} FROM (SELECT ${value} AS ${name}))`;
const choice = (value: string, pairs: readonly (readonly (string | number)[])[]) =>
  `CASE ${value} ${pairs.map(([when, then]) => `WHEN ${when} THEN ${then}`).join(" ")} END`;

/** Its `lower` knows only ASCII, and nested calls of `replace` would soon overflow the parser's stack. */
function folded(text: string, letters: readonly string[]): string {
  const pairs = letters.flatMap((letter) =>
    [letter, ...capitalsOf(letter)]
      .flatMap((form) => [form, form.normalize("NFD").replace(/[A-Z]/g, (ascii) => ascii.toLowerCase())])
      .filter((form) => form !== letter)
      .map((form) => [form, letter]),
  );
  // A letter with two accents goes before the letter with one of them.
  const list = sqlText(JSON.stringify(pairs.sort(([a], [b]) => b.length - a.length).flat()));
  const next = `SELECT k + 2, replace(s, ${list} ->> k, ${list} ->> (k + 1)) FROM f WHERE k < ${2 * pairs.length}`;
  return `(WITH RECURSIVE f(k, s) AS (SELECT 0, lower(${text}) UNION ALL ${next}) SELECT s FROM f WHERE k = ${2 * pairs.length})`;
}

/** Its date functions would take 2024-02-30 for a day in March, and a number for a Julian day. */
function isoSeconds(cell: string): string {
  const isDay = "date(substr(_i, 1, 10), '+0 days') = substr(_i, 1, 10)";
  const seconds = "unixepoch(_i) + (strftime('%f', _i) - strftime('%S', _i))";
  const iso = `replace(replace(upper(${cell}), '/', '-'), 'UTC', 'Z')`;
  return bind("_i", iso, `CASE WHEN ${isDay} THEN ${seconds} END`);
}

export const sqlite: Dialect = {
  ...standard,
  title: "SQLite",
  limits: { columns: 2000 },
  fence,
  bind,
  // The error of a bad path quotes it.
  fail: (message) => `json_extract('{}', ${message})`,
  isText: (cell) => `(typeof(${cell}) = 'text')`,
  trimmed: (cell) => `trim(${asText(cell)}, char(${SPACES.join(", ")}))`,
  folded,
  // The comparison turns a text into a number only if all of it is one.
  plainNumber: (cell) =>
    `CASE WHEN CAST(${cell} AS NUMERIC) = ${cell} AND ${standard.isFinite(asDouble(cell))} THEN ${asDouble(cell)} END`,
  isoSeconds,
  extreme: nestedCall,
  lookUp: (entries, place) => choice(place, [...entries.entries()]),
  placeIn: (list, value) =>
    choice(
      value,
      list.map((entry, k) => [entry, k + 1]),
    ),
};
