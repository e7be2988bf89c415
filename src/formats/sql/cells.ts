// A column read as numbers, dates or categories, in SQL. The rules are those of learn/table/cells.ts.
import type { DateOrder } from "../../learn/table/dates.js";
import { MISSING_WORDS } from "../../learn/table/numbers.js";
import type { Dialect } from "./dialects.js";
import { sqlArray, sqlDouble, sqlText } from "./syntax.js";

/** What is known of a column's type. Any type can be read as `text`, but more slowly. */
export type CellType = "integer" | "float" | "date" | "timestamp" | "boolean" | "text";

const BLANKS = "' ' || chr(9) || chr(10) || chr(13) || chr(160)";

export const textOf = (cell: string) => `trim(CAST(${cell} AS VARCHAR), ${BLANKS})`;

const unlessMissing = (cell: string, value: string) =>
  `CASE WHEN lower(${textOf(cell)}) NOT IN (${["", ...MISSING_WORDS].map(sqlText).join(", ")}) THEN ${value} END`;

/** NULL stands for a missing value, and a word fails the query. */
export function numberOf(cell: string, type: CellType): string {
  const value = `CAST(${cell} AS DOUBLE)`;
  if (type === "integer") return value;
  // NaN is the only value that is not at most infinity.
  const isNumber = `TRY_CAST(${cell} AS DOUBLE) <= CAST('Infinity' AS DOUBLE)`;
  return `CASE WHEN ${isNumber} THEN ${value}${type === "float" ? "" : ` ELSE ${unlessMissing(cell, value)}`} END`;
}

function formatsFor(order: DateOrder): string[] {
  const [first, second] = order === "dmy" ? ["%d", "%m"] : ["%m", "%d"];
  const numeric = ["/", ".", "-"].flatMap((mark) => ["%y", "%Y"].map((year) => [first, second, year].join(mark)));
  const timed = [" %H:%M", " %H:%M:%S"].flatMap((time) => [numeric[1] + time, numeric[3] + time]);
  return [
    ...numeric,
    ...timed,
    "%Y/%m/%d",
    "%Y.%m.%d",
    "%d-%b-%y",
    "%d-%b-%Y",
    "%d %b %Y",
    "%d %B %Y",
    "%b %d, %Y",
    "%B %d, %Y",
  ];
}

/** Days since 1970-01-01 in UTC, or NULL for a missing value. */
export function daysOf(cell: string, type: CellType, dialect: Dialect, order: DateOrder = "dmy"): string {
  const plain = (value: string) => dialect.seconds(`CAST(${value} AS ${dialect.plainType})`, false);
  if (type === "date" || type === "timestamp") return `${plain(cell)} / 8.64e4`;
  const text = textOf(cell);
  const iso = `replace(replace(${text}, 'UTC', 'Z'), 'T', ' ')`;
  const seconds = [
    `CASE WHEN NOT ${dialect.matches(text, "^\\d{4}-")} THEN ${dialect.seconds(dialect.timestampIn(text, formatsFor(order)), false)}`,
    `WHEN ${dialect.matches(text, ":[\\d.]+ ?[A-Z+-]")} THEN ${dialect.seconds(`CAST(${iso} AS ${dialect.zonedType})`, true)}`,
    `ELSE ${plain(iso)} END`,
  ];
  return unlessMissing(cell, `${seconds.join(" ")} / 8.64e4`);
}

/** What a cell is matched by: `levelKey`, with "" for NULL. */
export const keyOf = (cell: string, dialect: Dialect) => `coalesce(lower(${dialect.normalised(textOf(cell))}), '')`;

/** The place of a value in a list, counted from 1, or NULL. */
export const placeIn = (list: readonly string[], value: string) =>
  `nullif(array_position(${sqlArray(list)}, ${value}), 0)`;

/** Engines read a column of these words as booleans, and then spell it true and false. */
const BOOLEAN_WORDS = new Map(Object.entries({ yes: "true", t: "true", no: "false", f: "false" }));

/** The place of a key among the levels, counted from 1, or 0 for an unseen level. */
export function levelOf(key: string, levels: readonly string[], dialect: Dialect): string {
  // The engine folds the case of both sides, so it need not do so exactly as JavaScript does.
  const keys = levels.map((level) =>
    /^[ -~]*$/.test(level) ? sqlText(level.toLowerCase()) : `lower(${sqlText(level.normalize())})`,
  );
  const tries = [placeIn(keys, key)];
  if (levels.every((level) => !level || BOOLEAN_WORDS.has(level.toLowerCase())))
    tries.push(
      placeIn(
        levels.map((level) => sqlText(BOOLEAN_WORDS.get(level.toLowerCase()) ?? "")),
        key,
      ),
    );
  // 2 and 2.0 are one level, but 02 is a code.
  const isNumber = (level: string) => String(Number(level)) === level && Number.isFinite(Number(level));
  if (levels.some(isNumber)) {
    const values = levels.map((level) => (isNumber(level) ? sqlDouble(Number(level)) : "NULL"));
    const value = `TRY_CAST(${key} AS DOUBLE)`;
    tries.push(
      `CASE WHEN ${value} IS NOT NULL AND NOT ${dialect.matches(key, "^0\\d+$")} THEN ${placeIn(values, value)} END`,
    );
  }
  return `coalesce(${tries.join(", ")}, 0)`;
}
