import { type Expression, readsOf } from "../../encoders/expression.js";
import { describeValue, InputError } from "../../errors.js";
import type { ModelData } from "../../model/model-data.js";
import { listed } from "../../table/names.js";
import { areIsoDates } from "../sql/dates.js";
import type { Dialect } from "../sql/dialects/dialect.js";
import { DIALECTS } from "../sql/dialects/index.js";
import { checkNames, refuseIn } from "../sql/limits.js";
import { predictionQuery, readsOfModel } from "../sql/scoring.js";
import { sqlName, sqlTable, tableParts } from "../sql/syntax.js";
import { checkTerms, type ExportOptions, linearClassifiers, withoutUnusedText } from "./parts.js";

export function checkSqlCarries(model: ModelData): void {
  linearClassifiers(model, "sql");
  const areColumns = (terms: Expression[]) => readsOf(terms).every((read) => "column" in read);
  checkTerms(model, "sql", areColumns, "export it as js, onnx, liblinear or libsvm");
}

/** Refuses columns that the dialect cannot read or name. */
function checkColumns(model: ModelData, keep: readonly string[], dialect: Dialect): void {
  const reads = readsOfModel(model);
  const dates = reads.flatMap((read) => (read.op === "date" && !areIsoDates(read.format) ? [read.column] : []));
  if (dates.length > 0 && !dialect.regexes)
    refuseIn(
      dialect,
      `cannot read the dates of ${listed(dates)}`,
      "write them as 2024-01-31, and train again",
      "unsupported",
    );
  const used = reads.flatMap((read) => ("column" in read ? [read.column] : []));
  const ignored = (model.training.ignored ?? []).map(({ column }) => column);
  checkNames([...used, ...keep], ignored, dialect);
}

/** One SELECT, which reads each column whatever its type. */
export function toSql(
  whole: ModelData,
  { dialect: name = "duckdb", table = "data", keep = [] }: ExportOptions,
): string {
  const model = withoutUnusedText(whole);
  checkSqlCarries(model);
  if (!Object.hasOwn(DIALECTS, name))
    throw new InputError(`${describeValue(name)} is not a dialect; choose from ${listed(Object.keys(DIALECTS))}`, {
      field: "dialect",
    });
  const dialect = DIALECTS[name];
  checkColumns(model, keep, dialect);
  for (const part of tableParts(table)) checkNames([part], [], dialect);
  // Without its table's name, a missing column could be taken for an alias in the same list, or by SQLite for a text.
  const columnOf = (column: string) => ({ name: column, sql: `t.${sqlName(column)}` });
  const kept = keep.map((column) => [column, columnOf(column).sql] as const);
  return `${predictionQuery(model, kept, { dialect, from: `${sqlTable(table)} AS t`, columnOf })}\n`;
}
