// What predicting and evaluating in an engine share.
import { checkSqlCarries } from "../formats/export/sql.js";
import type { ModelData } from "../model/model-data.js";
import type { RemoteTable } from "./remote-table.js";

export function scoringIn(table: RemoteTable, model: ModelData) {
  checkSqlCarries(model);
  return { dialect: table.engine.dialect, from: table.from, columnOf: table.column };
}
