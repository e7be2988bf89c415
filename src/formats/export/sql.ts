import { type Expression, readsOf } from "../../encoders/expression.js";
import { InputError } from "../../errors.js";
import type { ModelData } from "../../model/model-data.js";
import { DIALECTS } from "../sql/dialects.js";
import { predictionQuery } from "../sql/scoring.js";
import { sqlName, sqlTable } from "../sql/syntax.js";
import { checkTerms, type ExportOptions, linearClassifiers } from "./parts.js";

export function checkSqlCarries(model: ModelData): void {
  linearClassifiers(model, "sql");
  const areColumns = (terms: Expression[]) => readsOf(terms).every((read) => "column" in read);
  checkTerms(model, "sql", areColumns, "export it as liblinear, libsvm, onnx or js");
}

/** One SELECT, which reads each column whatever its type. */
export function toSql(model: ModelData, { dialect = "duckdb", table = "data", keep = [] }: ExportOptions): string {
  checkSqlCarries(model);
  if (!Object.hasOwn(DIALECTS, dialect))
    throw new InputError(`the dialect must be ${Object.keys(DIALECTS).join(" or ")}`);
  // Without its table's name, a missing column could be taken for an alias in the same list.
  const columnOf = (name: string) => ({ sql: `t.${sqlName(name)}`, type: "text" }) as const;
  const kept = keep.map((name) => [name, columnOf(name).sql] as const);
  return `${predictionQuery(model, kept, { dialect: DIALECTS[dialect], from: `${sqlTable(table)} AS t`, columnOf })}\n`;
}
