import { asText, balanced, placesOf, select, sqlArray, sqlText } from "../syntax.js";
import type { EngineDialect, Regexes } from "./dialect.js";
import { ISO_DATE, PLAIN_NUMBER, SPACE_CLASS, standard } from "./standard.js";

const bind = (name: string, value: string, body: string) => `transform(ARRAY[${value}], ${name} -> ${body})[1]`;
const seconds = (timestamp: string) => `to_unixtime(with_timezone(CAST(${timestamp} AS TIMESTAMP(6)), 'UTC'))`;

const regexes: Regexes = {
  matches: (text, pattern) => `regexp_like(${text}, ${sqlText(pattern)})`,
  without: (text, pattern) => `regexp_replace(${text}, ${sqlText(pattern)})`,
  withGroups(text, pattern, count, body) {
    const groups = `transform(sequence(1, ${count}), _k -> coalesce(regexp_extract(${text}, ${sqlText(pattern)}, _k), ''))`;
    return bind(
      "_m",
      groups,
      body((k) => `_m[${k}]`),
    );
  },
};

export const trino: EngineDialect = {
  ...standard,
  title: "Trino",
  // The default of query.max-length.
  limits: { queryLength: 1_000_000 },
  regexes,
  bind,
  fail: (message) => `CAST(fail(${message}) AS DOUBLE)`,
  isText: (cell) => `(typeof(${cell}) LIKE '%char%')`,
  trimmed: (cell) => regexes.without(asText(cell), `^[${SPACE_CLASS}]+|[${SPACE_CLASS}]+$`),
  folded: (text) => `lower(normalize(${text}))`,
  // Inside a lambda, the code does not count towards the size of the method that Trino compiles a SELECT list into.
  plainNumber(cell) {
    const value = `CAST(if(typeof(_p) = 'real', CAST(${asText("_p")} AS REAL), CAST(${asText("_p")} AS DOUBLE)) AS DOUBLE)`;
    return bind("_p", cell, `CASE WHEN ${regexes.matches(asText("_p"), PLAIN_NUMBER)} THEN ${value} END`);
  },
  isoSeconds: (cell) =>
    `CASE WHEN typeof(${cell}) LIKE 'timestamp%zone' THEN to_unixtime(CAST(${asText(cell)} AS TIMESTAMP(6) WITH TIME ZONE)) ` +
    `WHEN ${regexes.matches(asText(cell), ISO_DATE)} THEN try(${seconds(asText(cell))}) END`,
  isolated: (double) => bind("_", "0", double),
  isFinite: (double) => `is_finite(${double})`,
  // Trino copies the definition of a column that is named only once, and a long sum of those is too large to compile.
  orElse: (column, fallback) => `CASE WHEN ${column} IS NULL THEN ${fallback} ELSE ${column} END`,
  seconds,
  hash(number, texts) {
    const bytes = balanced([`to_ieee754_64(${number})`, ...texts.map((text) => `xxhash64(to_utf8(${text}))`)], " || ");
    return `bitwise_right_shift(from_big_endian_64(xxhash64(${bytes})), 11)`;
  },
  counts: (value) => `json_format(CAST(histogram(${value}) AS JSON))`,
  unpivot(lists, carried, from) {
    const [names, values] = [["j", ...Object.keys(lists)], Object.values(lists)];
    const arrays = [placesOf(values[0]), ...values.map(sqlArray)];
    return select([...names, ...carried], `${from} CROSS JOIN UNNEST(${arrays.join(", ")}) AS u(${names.join(", ")})`);
  },
};
