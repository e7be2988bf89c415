// The little that DuckDB and Trino spell differently.
import { balanced, sqlArray, sqlText } from "./syntax.js";

export interface Dialect {
  /** A column, or the fallback where it is NULL. */
  orElse(column: string, fallback: string): string;
  /** Unicode's composed form of a text. */
  normalised(text: string): string;
  matches(text: string, pattern: string): string;
  /** The text less every match of the pattern. */
  without(text: string, pattern: string): string;
  /** Seconds since 1970 of a timestamp, with its zone or else in UTC. */
  seconds(timestamp: string, zoned: boolean): string;
  /** The timestamp in a text, by the first format that fits. A text that fits none fails the query. */
  timestampIn(text: string, formats: readonly string[]): string;
  /** A BIGINT below 2⁵³ that depends on a double and on some texts, none of them NULL. */
  hash(number: string, texts: readonly string[]): string;
  /** An aggregate: JSON that gives each value its count. */
  counts(value: string): string;
  /** A query with a row (j, v, weight) for each of the values, j counting from 0, of each row. */
  unpivot(values: readonly string[], from: string): string;
  readonly zonedType: string;
  readonly plainType: string;
}

const placesOf = (values: readonly string[]) => sqlArray(values.map((_, j) => String(j)));

const duckdb: Dialect = {
  orElse: (column, fallback) => `coalesce(${column}, ${fallback})`,
  normalised: (text) => `nfc_normalize(${text})`,
  matches: (text, pattern) => `regexp_matches(${text}, ${sqlText(pattern)})`,
  without: (text, pattern) => `regexp_replace(${text}, ${sqlText(pattern)}, '', 'g')`,
  seconds: (timestamp) => `epoch(${timestamp})`,
  timestampIn: (text, formats) => `strptime(${text}, ${sqlArray(formats.map(sqlText))})`,
  hash: (number, texts) => `CAST(hash(${[number, ...texts].join(", ")}) >> 11 AS BIGINT)`,
  counts: (value) => `CAST(to_json(histogram(${value})) AS VARCHAR)`,
  unpivot: (values, from) =>
    `SELECT unnest(${placesOf(values)}) AS j, unnest(${sqlArray(values)}) AS v, weight FROM ${from}`,
  zonedType: "TIMESTAMPTZ",
  plainType: "TIMESTAMP",
};

const MYSQL_CODES: Record<string, string> = { "%B": "%M", "%M": "%i", "%S": "%s" };

const trino: Dialect = {
  // Trino copies the definition of a column that is named only once, and a long sum of those is too large to compile.
  orElse: (column, fallback) => `CASE WHEN ${column} IS NULL THEN ${fallback} ELSE ${column} END`,
  normalised: (text) => `normalize(${text})`,
  matches: (text, pattern) => `regexp_like(${text}, ${sqlText(pattern)})`,
  without: (text, pattern) => `regexp_replace(${text}, ${sqlText(pattern)})`,
  seconds: (timestamp, zoned) => `to_unixtime(${zoned ? timestamp : `with_timezone(${timestamp}, 'UTC')`})`,
  timestampIn(text, formats) {
    const tries = formats.map(
      (format) => `date_parse(${text}, ${sqlText(format.replace(/%[BMS]/g, (code) => MYSQL_CODES[code]))})`,
    );
    return `coalesce(${tries.map((one) => `try(${one})`).join(", ")}, ${tries[0]})`;
  },
  hash(number, texts) {
    const bytes = balanced([`to_ieee754_64(${number})`, ...texts.map((text) => `xxhash64(to_utf8(${text}))`)], " || ");
    return `bitwise_right_shift(from_big_endian_64(xxhash64(${bytes})), 11)`;
  },
  counts: (value) => `json_format(CAST(histogram(${value}) AS JSON))`,
  unpivot: (values, from) =>
    `SELECT j, v, weight FROM ${from} CROSS JOIN UNNEST(${placesOf(values)}, ${sqlArray(values)}) AS u(j, v)`,
  zonedType: "TIMESTAMP(6) WITH TIME ZONE",
  plainType: "TIMESTAMP(6)",
};

export const DIALECTS = { duckdb, trino };
export type DialectName = keyof typeof DIALECTS;
