// A column read as dates, from the patterns and the format that table/date-column.ts reads it by.
import {
  DATE_PATTERNS,
  type DateField,
  type DatePatternName,
  MONTHS,
  POSIX_FIRST_YEAR,
  ZONES,
} from "../../table/dates.js";
import type { DateFormat } from "../../table/formats.js";
import { cellFailure, isMissing, type SqlColumn, TEXT, withText } from "./cells.js";
import type { Dialect, EngineDialect, Regexes } from "./dialects/dialect.js";
import { asDouble, asText, sqlArray, sqlText } from "./syntax.js";

const NAMES = Object.keys(DATE_PATTERNS) as DatePatternName[];
const FIELDS = [...new Set(NAMES.flatMap((name) => DATE_PATTERNS[name].fields))];

/** A field of the cell at hand, or an empty text. */
const field = (name: DateField) => `_f[${FIELDS.indexOf(name) + 1}]`;
/** The first of the texts that is not empty, as a whole number. */
const integer = (...texts: string[]) =>
  `CAST(coalesce(${texts.map((text) => (text.startsWith("'") ? text : `nullif(${text}, '')`)).join(", ")}) AS INTEGER)`;

/** `dateParts`, as an array of all the fields, or NULL. */
function fieldsOf(patterns: readonly DatePatternName[], regexes: Regexes): string {
  const tries = patterns.map((name) => {
    const { source, fields } = DATE_PATTERNS[name];
    return regexes.withGroups(`lower(${TEXT})`, source, fields.length, (group) => {
      const all = FIELDS.map((one) => (fields.includes(one) ? group(fields.indexOf(one) + 1) : "''"));
      return `CASE WHEN ${group(1)} <> '' THEN ${sqlArray(all.map(asText))} END`;
    });
  });
  return `coalesce(${[...tries, "NULL"].join(",\n    ")})`;
}

/** The day as YYYY-MM-DD, or NULL if the format leaves its century or its order open. */
function isoDay({ order, firstYear = POSIX_FIRST_YEAR }: DateFormat, dialect: Dialect): string {
  const given = integer(field("year"), "'1970'");
  const inCentury = firstYear === null ? "NULL" : `${firstYear} + (${given} + ${100 - (firstYear % 100)}) % 100`;
  const year = `CASE length(${field("year")}) WHEN 2 THEN ${inCentury} ELSE ${given} END`;
  const [first, second] = [integer(field("first"), "'0'"), integer(field("second"), "'0'")];
  const larger = `greatest(${first}, ${second})`;
  const orders = { dmy: [first, second], mdy: [second, first], open: [larger, `least(${first}, ${second})`] };
  const [dayAt, monthAt] = orders[order ?? "open"];
  const named = dialect.placeIn(MONTHS.map(sqlText), `substr(${field("monthName")}, 1, 3)`);
  const isNumeric = `${field("first")} <> ''`;
  const month = `CASE WHEN ${isNumeric} THEN ${monthAt} ELSE coalesce(${named}, ${integer(field("month"), "'1'")}) END`;
  const day = `CASE WHEN ${isNumeric} THEN ${dayAt} ELSE ${integer(field("day"), "'1'")} END`;
  const padded = (value: string, digits: number) => `lpad(${asText(value)}, ${digits}, '0')`;
  const iso = `${padded(year, 4)} || '-' || ${padded(month, 2)} || '-' || ${padded(day, 2)}`;
  return order ? iso : `CASE WHEN ${first} = ${second} OR ${larger} > 12 THEN ${iso} END`;
}

/** The seconds since the day began in UTC, or NULL if there is no such time. */
function secondsOfDay(): string {
  const [hour, minute, zoneHours, zoneMinutes] = (["hour", "minute", "zoneHours", "zoneMinutes"] as const).map((name) =>
    integer(field(name), "'0'"),
  );
  const seconds = asDouble(`'0' || ${field("seconds")}`);
  const hours = `CASE ${field("half")} WHEN '' THEN ${hour} WHEN 'a' THEN ${hour} % 12 ELSE ${hour} % 12 + 12 END`;
  const zones = Object.entries(ZONES).flatMap(([name, ahead]) => (ahead ? [`WHEN '${name}' THEN ${ahead}`] : []));
  const offset = `CASE ${field("zoneSign")} WHEN '-' THEN -1 ELSE 1 END * (60 * ${zoneHours} + ${zoneMinutes})`;
  const ahead = `60 * CASE ${field("zone")} ${zones.join(" ")} ELSE 0 END + ${offset}`;
  const total = `60 * (60 * ${hours} + ${minute} - (${ahead})) + ${seconds}`;
  return `CASE WHEN ${hour} <= 24 AND ${minute} <= 59 AND ${seconds} < 61 THEN ${total} END`;
}

/** The days of any cell that a pattern matches, or NULL. Those that the training rows had are tried first. */
function matchedDays(format: DateFormat, dialect: Dialect, regexes: Regexes): string {
  const { patterns = [] } = format;
  const tried = areTimes(format) ? patterns : [...new Set([...patterns, ...NAMES])].filter((name) => name !== "time");
  const day = dialect.bind("_d", isoDay(format, dialect), dialect.isoSeconds("_d"));
  const days = `CASE WHEN _f IS NOT NULL THEN ${day} / 8.64e4 + ${secondsOfDay()} / 8.64e4 END`;
  return dialect.bind("_f", fieldsOf(tried, regexes), days);
}

const areTimes = ({ patterns }: DateFormat) => patterns?.length === 1 && patterns[0] === "time";

/** Whether a dialect without regular expressions can read dates like those of the training rows. */
export const areIsoDates = ({ patterns = [], order }: DateFormat) =>
  !order && patterns.every((name) => name === "y-m-d");

/** Whether a cell shows which of day and month comes first. */
export function provesOrder(column: SqlColumn, dialect: EngineDialect): string {
  const numeric = NAMES.filter((name) => DATE_PATTERNS[name].fields.includes("first"));
  const [first, second] = [integer(field("first"), "'0'"), integer(field("second"), "'0'")];
  const test = dialect.bind("_f", fieldsOf(numeric, dialect.regexes), `(${first} > 12) <> (${second} > 12)`);
  return withText(column, dialect, test);
}

/** Days since 1970-01-01 in UTC, or NULL for a missing value. A cell that is no date fails the query. */
export function daysOf(column: SqlColumn, format: DateFormat, dialect: Dialect | EngineDialect): string {
  if (column.type === "timestamp" && "seconds" in dialect && !areTimes(format) && !format.missing)
    return `${dialect.seconds(column.sql)} / 8.64e4`;
  const example = areTimes(format)
    ? "a time like the others, such as 14:30"
    : "a date like the others, such as 2024-01-31";
  const iso = `${dialect.isoSeconds(column.sql)} / 8.64e4`;
  const spelt = dialect.regexes
    ? matchedDays(format, dialect, dialect.regexes)
    : `${dialect.isoSeconds(TEXT)} / 8.64e4`;
  const checked = `coalesce(${spelt}, ${cellFailure(column, dialect, `is not ${example}`)})`;
  const days = withText(column, dialect, `CASE WHEN NOT ${isMissing(TEXT, format.missing)} THEN ${checked} END`);
  // Most cells are ISO dates, which the engine reads far more quickly by itself.
  return areTimes(format) || format.missing || !dialect.regexes ? days : `coalesce(${iso}, ${days})`;
}
