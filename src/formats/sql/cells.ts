// A column read as numbers, dates or categories, in SQL. The rules are those of table/cells.ts.
import type { DateOrder } from "../../table/dates.js";
import { type DecimalMark, MISSING_WORDS } from "../../table/numbers.js";
import type { Dialect } from "./dialects.js";
import { sqlArray, sqlDouble, sqlText } from "./syntax.js";

/** What is known of a column's type. Any type can be read as `text`, but more slowly. */
export type CellType = "integer" | "float" | "date" | "timestamp" | "boolean" | "text";

/** A column of the table, in SQL. */
export interface SqlColumn {
  readonly sql: string;
  readonly type: CellType;
  /** Of the numbers in a column of text. Without one they must be plain. */
  readonly mark?: DecimalMark;
}

const BLANKS = "' ' || chr(9) || chr(10) || chr(13) || chr(160)";

const textOf = (cell: string) => `trim(CAST(${cell} AS VARCHAR), ${BLANKS})`;

export const isBlank = (cell: string) => `(coalesce(${textOf(cell)}, '') = '')`;

/** Whether a cell is neither empty nor a word for a missing value. */
export const isFilled = (cell: string) =>
  `lower(${textOf(cell)}) NOT IN (${["", ...MISSING_WORDS].map(sqlText).join(", ")})`;

const unlessMissing = (cell: string, value: string) => `CASE WHEN ${isFilled(cell)} THEN ${value} END`;

const AMOUNT = "[$€£¥]? ?[+-]?(\\d*|[1-9]\\d{0,2}(,\\d\\d)*([, '’\u00a0\u202f]\\d{3})+)(\\.\\d*)?[ \u00a0]?[$€£¥%]?";

/** A text such as 1,234.50, $12, 7% or (300) as a plain number, and any other as it is. */
function undecorated(cell: string, dialect: Dialect): string {
  const text = textOf(cell);
  const signed = `replace(translate(${text}, '(−', '--'), '%', 'e-2')`;
  const isAmount = dialect.matches(text, `^(\\(${AMOUNT}\\)|[+−-]?${AMOUNT})$`);
  return `CASE WHEN ${isAmount} THEN ${dialect.without(signed, "[^0-9.e-]")} ELSE ${text} END`;
}

const swapMarks = (cell: string) => `translate(${cell}, '.,', ',.')`;

/** The column's cells, in which a number has a decimal point. Words and dates stay as they are. */
export function withPoints({ sql, mark }: SqlColumn, dialect: Dialect): string {
  if (mark !== ",") return sql;
  const isNumber = dialect.matches(sql, "^[^\\pL.,]*(\\d(\\.\\d{3})+(,\\d*)?|,\\d+([eE][+-]?\\d+)?)[^\\pL\\d.,]*$");
  return `CASE WHEN ${isNumber} THEN ${swapMarks(sql)} ELSE ${sql} END`;
}

/** NULL stands for a missing value, and a word fails the query. */
export function numberOf({ sql, type, mark }: SqlColumn, dialect: Dialect): string {
  const cell = mark === "," ? swapMarks(sql) : sql;
  const value = `CAST(${cell} AS DOUBLE)`;
  if (type === "integer") return value;
  // NaN is the only value that is not at most infinity.
  const isNumber = `TRY_CAST(${cell} AS DOUBLE) <= CAST('Infinity' AS DOUBLE)`;
  if (type === "float") return `CASE WHEN ${isNumber} THEN ${value} END`;
  const spelt = mark ? `CAST(${undecorated(cell, dialect)} AS DOUBLE)` : value;
  return `CASE WHEN ${isNumber} THEN ${value} ELSE ${unlessMissing(cell, spelt)} END`;
}

function formatsFor(order: DateOrder): string[] {
  const [first, second] = order === "dmy" ? ["%d", "%m"] : ["%m", "%d"];
  const numeric = ["/", ".", "-"].flatMap((mark) => ["%y", "%Y"].map((year) => [first, second, year].join(mark)));
  const timed = [" %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p"].flatMap((time) => [
    numeric[1] + time,
    numeric[3] + time,
  ]);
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
export function daysOf({ sql: cell, type }: SqlColumn, dialect: Dialect, order: DateOrder = "dmy"): string {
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
const keyOf = (cell: string, dialect: Dialect) => `coalesce(lower(${dialect.normalised(textOf(cell))}), '')`;

/** The place of a value in a list, counted from 1, or NULL. */
export const placeIn = (list: readonly string[], value: string) =>
  `nullif(array_position(${sqlArray(list)}, ${value}), 0)`;

/** Engines read a column of these words as booleans, and then spell it true and false. */
const BOOLEAN_WORDS = new Map(Object.entries({ yes: "true", t: "true", no: "false", f: "false" }));

/** The place of a cell among the levels, counted from 1, or 0 for an unseen level. */
export function levelOf(column: SqlColumn, levels: readonly string[], dialect: Dialect): string {
  const cell = withPoints(column, dialect);
  const key = keyOf(cell, dialect);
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
  // 2, 2.0 and $2 are one level, but 02 is a code.
  const isNumber = (level: string) => String(Number(level)) === level && Number.isFinite(Number(level));
  if (levels.some(isNumber)) {
    const values = levels.map((level) => (isNumber(level) ? sqlDouble(Number(level)) : "NULL"));
    const value = `coalesce(TRY_CAST(${key} AS DOUBLE), TRY_CAST(${undecorated(cell, dialect)} AS DOUBLE))`;
    tries.push(
      `CASE WHEN ${value} IS NOT NULL AND NOT ${dialect.matches(key, "^0\\d+$")} THEN ${placeIn(values, value)} END`,
    );
  }
  return `coalesce(${tries.join(", ")}, 0)`;
}
