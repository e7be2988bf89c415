// What predicting and evaluating in an engine share.
import type { Amount, Read } from "../encoders/expression.js";
import { checkSqlCarries } from "../formats/export/sql.js";
import { readsOfModel } from "../formats/sql/scoring.js";
import { BatchCheck } from "../model/drift/batch.js";
import type { ScoreOptions } from "../model/model.js";
import type { ModelData } from "../model/model-data.js";
import { dateFormatFor } from "../table/date-column.js";
import { numberFormatFor } from "../table/number-column.js";
import type { Table } from "../table/table.js";
import type { RemoteTable } from "./remote-table.js";
import { countRows, headOf, SAMPLE_ROWS, sampleOf, settled } from "./sample.js";

/** The first rows are judged. Those of a sorted table may be odd, so a uniform sample has the last word. */
async function checkBatch(table: RemoteTable, model: ModelData, head: Table, { allowDrift, onNotice }: ScoreOptions) {
  let fault = new BatchCheck(model, onNotice).add(head).fault();
  if (!fault || allowDrift) return;
  if (head.rowCount === SAMPLE_ROWS) {
    const names = head.columns.map(({ name }) => name);
    fault = new BatchCheck(model).add(await sampleOf(table, names, SAMPLE_ROWS / (await countRows(table)))).fault();
  }
  if (fault) throw fault;
}

/** How to score a table, unless it looks broken. `others` are further columns to read. */
export async function scoringIn(
  table: RemoteTable,
  model: ModelData,
  options: ScoreOptions,
  others: readonly Amount[] = [],
) {
  checkSqlCarries(model);
  const { dialect } = table.engine;
  const reads = [...readsOfModel(model), ...others];
  const names = new Set(reads.flatMap((read) => ("column" in read ? [table.column(read.column).name] : [])));
  const first = await headOf(table, [...names]);
  const head = first.rowCount < SAMPLE_ROWS ? first : await settled(table, first);
  await checkBatch(table, model, head, options);
  // As in memory, the table's own decimal mark and order of dates come before those of the training rows.
  const adapted = <One extends Read>(read: One): One => {
    if (read.op === "number") return { ...read, format: numberFormatFor(head, read.column, read.format) };
    return read.op === "date" ? { ...read, format: dateFormatFor(head, read.column, read.format) } : read;
  };
  return { dialect, from: table.from, columnOf: table.column, adapted };
}
