// What reading a cell as a number, a date or a level has in common.
import { describeValue } from "../../errors.js";
import { MISSING_WORDS } from "../../table/numbers.js";
import type { Dialect } from "./dialects/dialect.js";
import { sqlText } from "./syntax.js";

/** A column of the table, in SQL. */
export interface SqlColumn {
  readonly name: string;
  readonly sql: string;
  /** An export does not know it, and asks in the query. A `timestamp` is a date too, and has no zone. */
  readonly type?: "integer" | "decimal" | "float" | "timestamp" | "boolean" | "other" | "text";
}

/** The trimmed text of the cell at hand, inside `withText`. */
export const TEXT = "_c";

export const withText = ({ sql }: SqlColumn, dialect: Dialect, body: string) =>
  dialect.bind(TEXT, dialect.trimmed(sql), body);

export const isText = ({ sql, type }: SqlColumn, dialect: Dialect) =>
  type ? String(type === "text") : dialect.isText(sql);

export const isAmong = (text: string, list: readonly string[]) => `${text} IN (${list.map(sqlText).join(", ")})`;

/** Whether a trimmed text is empty, or stands for a missing number or date. */
export function isMissing(text: string, markers: readonly string[] = []): string {
  const usual = isAmong(`lower(coalesce(${text}, ''))`, ["", ...MISSING_WORDS]);
  return markers.length > 0 ? `(${usual} OR ${isAmong(text, markers)})` : usual;
}

/** Fails the query, and quotes the cell. */
export const cellFailure = ({ name }: SqlColumn, dialect: Dialect, complaint: string, text = TEXT) =>
  dialect.fail(`${sqlText(`column ${describeValue(name)}: "`)} || ${text} || ${sqlText(`" ${complaint}`)}`);
