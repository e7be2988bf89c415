// The little that DuckDB and Trino spell differently.
import { balanced, sqlArray, sqlText } from "./syntax.js";

export interface Dialect {
  /** Unicode's composed form of a text. */
  normalised(text: string): string;
  matches(text: string, pattern: string): string;
  /** Seconds since 1970 of a timestamp, with its zone or else in UTC. */
  seconds(timestamp: string, zoned: boolean): string;
  /** The timestamp in a text, by the first format that fits. A text that fits none fails the query. */
  timestampIn(text: string, formats: readonly string[]): string;
  /** A repeatable number in [0, 1) that depends on all of the values, which are numbers. */
  uniform(values: readonly string[]): string;
  readonly zonedType: string;
  readonly plainType: string;
}

const duckdb: Dialect = {
  normalised: (text) => `nfc_normalize(${text})`,
  matches: (text, pattern) => `regexp_matches(${text}, ${sqlText(pattern)})`,
  seconds: (timestamp) => `epoch(${timestamp})`,
  timestampIn: (text, formats) => `strptime(${text}, ${sqlArray(formats.map(sqlText))})`,
  uniform: (values) => `(CAST(hash(hash(${values.join(", ")})) >> 11 AS BIGINT) * ${(2 ** -53).toExponential()})`,
  zonedType: "TIMESTAMPTZ",
  plainType: "TIMESTAMP",
};

const MYSQL_CODES: Record<string, string> = { "%B": "%M", "%M": "%i", "%S": "%s" };

const trino: Dialect = {
  normalised: (text) => `normalize(${text})`,
  matches: (text, pattern) => `regexp_like(${text}, ${sqlText(pattern)})`,
  seconds: (timestamp, zoned) => `to_unixtime(${zoned ? timestamp : `with_timezone(${timestamp}, 'UTC')`})`,
  timestampIn(text, formats) {
    const tries = formats.map(
      (format) => `date_parse(${text}, ${sqlText(format.replace(/%[BMS]/g, (code) => MYSQL_CODES[code]))})`,
    );
    return `coalesce(${tries.map((one) => `try(${one})`).join(", ")}, ${tries[0]})`;
  },
  uniform(values) {
    const bytes = balanced(
      values.map((value) => `to_ieee754_64(${value})`),
      " || ",
    );
    return `(bitwise_right_shift(from_big_endian_64(xxhash64(${bytes})), 11) * ${(2 ** -53).toExponential()})`;
  },
  zonedType: "TIMESTAMP(6) WITH TIME ZONE",
  plainType: "TIMESTAMP(6)",
};

export const DIALECTS = { duckdb, trino };
export type DialectName = keyof typeof DIALECTS;
