import { asDouble, asText, sqlText } from "../syntax.js";
import type { Dialect, Regexes } from "./dialect.js";
import { capitalsOf, ISO_DATE, PLAIN_NUMBER, SPACES, standard } from "./standard.js";

/** Without it, the planner copies a subquery's expressions to each place that uses them. */
const fence = "OFFSET 0";

const bind = (name: string, value: string, body: string) =>
  `(SELECT ${body} FROM (SELECT ${value} AS ${name} ${fence}) AS bound)`;

/** A cast would spell a date as the session's DateStyle says. */
const textOf = (cell: string) => `(to_json(${cell}) #>> '{}')`;

const regexes: Regexes = {
  matches: (text, pattern) => `(${text} ~ ${sqlText(pattern)})`,
  without: (text, pattern) => `regexp_replace(${text}, ${sqlText(pattern)}, '', 'g')`,
  withGroups: (text, pattern, _, body) =>
    bind(
      "_m",
      `regexp_match(${text}, ${sqlText(pattern)})`,
      body((k) => `coalesce(_m[${k}], '')`),
    ),
};

export const postgres: Dialect = {
  ...standard,
  title: "PostgreSQL",
  limits: { nameBytes: 63, columns: 1664 },
  caseSensitive: true,
  fence,
  regexes,
  bind,
  // The error of a cast quotes its text.
  fail: asDouble,
  isText: (cell) => `(json_typeof(to_json(${cell})) = 'string' AND ${asText(`pg_typeof(${cell})`)} !~ '^(date$|time)')`,
  // In the "C" collation, letter case and patterns do not depend on the database's locale.
  trimmed: (cell) =>
    `btrim(${textOf(cell)} COLLATE "C", U&'${SPACES.map((code) => `\\${code.toString(16).padStart(4, "0")}`).join("")}')`,
  folded(text, letters) {
    const pairs = letters.flatMap((letter) => capitalsOf(letter).map((capital) => [capital, letter]));
    const [from, to] = [0, 1].map((k) => sqlText(pairs.map((pair) => pair[k]).join("")));
    return `translate(lower(normalize(${text})), ${from}, ${to})`;
  },
  plainNumber: (cell) => `CASE WHEN ${regexes.matches(asText(cell), PLAIN_NUMBER)} THEN ${asDouble(asText(cell))} END`,
  isoSeconds: (cell) =>
    `CASE WHEN ${regexes.matches(textOf(cell), ISO_DATE)} ` +
    `THEN ${asDouble(`extract(epoch FROM CAST(${textOf(cell)} AS TIMESTAMP))`)} END`,
  // PostgreSQL also refuses a result that underflows to 0.
  exp: (power) => `exp(greatest(-7e2, ${power}))`,
};
