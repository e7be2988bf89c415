// What predicting and evaluating in an engine share.
import type { Amount, Read } from "../encoders/expression.js";
import { checkSqlCarries } from "../formats/export/sql.js";
import { scopeOf } from "../formats/sql/scoring.js";
import type { ModelData } from "../model/model-data.js";
import { dateFormatFor } from "../table/date-column.js";
import { numberFormatFor } from "../table/number-column.js";
import type { Table } from "../table/table.js";
import type { RemoteTable } from "./remote-table.js";
import { fetchRows, SAMPLE_ROWS, settled } from "./sample.js";

/** The first rows, of the columns that hold amounts as text. */
async function headOf(table: RemoteTable, reads: readonly Read[]): Promise<Table> {
  const stored = reads.flatMap((read) =>
    read.op === "number" || read.op === "date" ? [table.column(read.column)] : [],
  );
  const names = new Set(stored.filter(({ type }) => type === "text").map(({ name }) => name));
  if (names.size === 0) return { ...table.header, conventions: table.conventions };
  const head = await fetchRows(table, [...names], `LIMIT ${SAMPLE_ROWS}`);
  const typed = table.header.columns.filter(({ name }) => !names.has(name));
  const { columns, ...rest } = head.rowCount < SAMPLE_ROWS ? head : await settled(table, head);
  return { ...rest, columns: [...columns, ...typed] };
}

/** As in memory, the table's own decimal mark and order of dates come before those of the training rows. `others` are further columns to read. */
export async function scoringIn(table: RemoteTable, model: ModelData, others: readonly Amount[] = []) {
  checkSqlCarries(model);
  const { dialect } = table.engine;
  const head = await headOf(table, [...scopeOf(model.preparation.features, dialect).reads, ...others]);
  const adapted = <One extends Read>(read: One): One => {
    if (read.op === "number") return { ...read, format: numberFormatFor(head, read.column, read.format) };
    return read.op === "date" ? { ...read, format: dateFormatFor(head, read.column, read.format) } : read;
  };
  return { dialect, from: table.from, columnOf: table.column, adapted };
}
