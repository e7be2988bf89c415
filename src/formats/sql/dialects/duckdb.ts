import { asText, placesOf, select, sqlArray, sqlText } from "../syntax.js";
import type { EngineDialect, Regexes } from "./dialect.js";
import { ISO_DATE, SPACE_CLASS, standard } from "./standard.js";

const bind = (name: string, value: string, body: string) => `list_transform([${value}], lambda ${name}: ${body})[1]`;
const isText = (cell: string) => `(typeof(${cell}) = 'VARCHAR' OR typeof(${cell}) LIKE 'ENUM%')`;

const regexes: Regexes = {
  matches: (text, pattern) => `regexp_matches(${text}, ${sqlText(pattern)})`,
  without: (text, pattern) => `regexp_replace(${text}, ${sqlText(pattern)}, '', 'g')`,
  withGroups(text, pattern, count, body) {
    const names = Array.from({ length: count }, (_, k) => `'g${k + 1}'`);
    const groups = `regexp_extract(${text}, ${sqlText(pattern)}, [${names.join(", ")}])`;
    return bind(
      "_m",
      groups,
      body((k) => `_m['g${k}']`),
    );
  },
};

export const duckdb: EngineDialect = {
  ...standard,
  title: "DuckDB",
  limits: {},
  regexes,
  bind,
  fail: (message) => `CAST(error(${message}) AS DOUBLE)`,
  isText,
  trimmed: (cell) => regexes.without(asText(cell), `^[${SPACE_CLASS}]+|[${SPACE_CLASS}]+$`),
  folded: (text) => `lower(nfc_normalize(${text}))`,
  plainNumber(cell) {
    const value = `TRY_CAST(${cell} AS DOUBLE)`;
    // The cast also reads true, 1_000 and +-1.
    const isOdd = `typeof(${cell}) = 'BOOLEAN' OR ${isText(cell)} AND (${asText(cell)} LIKE '%+-%' OR contains(${asText(cell)}, '_'))`;
    return `CASE WHEN isfinite(${value}) AND NOT (${isOdd}) THEN ${value} END`;
  },
  isoSeconds: (cell) =>
    `CASE WHEN ${regexes.matches(asText(cell), ISO_DATE)} THEN epoch(TRY_CAST(${asText(cell)} AS TIMESTAMP)) END`,
  // A comparison may be settled from a Parquet file's statistics, which leave NaN out.
  isFinite: (double) => `isfinite(${double})`,
  seconds: (timestamp) => `epoch(CAST(${timestamp} AS TIMESTAMP))`,
  hash: (number, texts) => `CAST(hash(${[number, ...texts].join(", ")}) >> 11 AS BIGINT)`,
  counts: (value) => `CAST(to_json(histogram(${value})) AS VARCHAR)`,
  unpivot(lists, carried, from) {
    const entries = Object.entries(lists).map(([name, values]) => `unnest(${sqlArray(values)}) AS ${name}`);
    return select([`unnest(${placesOf(Object.values(lists)[0])}) AS j`, ...entries, ...carried], from);
  },
};
