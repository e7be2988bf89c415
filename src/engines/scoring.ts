// What predicting and evaluating in an engine share.
import { checkSqlCarries } from "../formats/export/sql.js";
import type { ModelData } from "../learn/model-data.js";
import { fetchColumns } from "./prepare/preview.js";
import type { RemoteTable } from "./remote-table.js";

const ROWS_FOR_DECIMAL_MARK = 10_000;

/** Checks that the table has the model's columns, and looks at how any numbers that are stored as text are spelt. */
export async function scoringIn(table: RemoteTable, model: ModelData, weights?: string) {
  checkSqlCarries(model);
  const { features } = model.preparation;
  for (const { column } of features) table.column(column);
  const numeric = [
    ...features.flatMap(({ kind, column }) => (kind === "number" ? [column] : [])),
    ...(weights ? [weights] : []),
  ];
  const asText = numeric.filter((name) => table.column(name).type === "text");
  if (asText.length > 0) await fetchColumns(table, asText, `LIMIT ${ROWS_FOR_DECIMAL_MARK}`);
  return { dialect: table.engine.dialect, from: table.from, columnOf: table.column };
}
