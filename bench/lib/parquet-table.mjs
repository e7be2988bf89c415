// Large tables of 20 correlated features and a noisy label, made by DuckDB from the row number alone.
import { existsSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { DuckDBInstance } from "@duckdb/node-api";

export const FEATURES = Array.from({ length: 20 }, (_, j) => `x${j}`);

/** Writes a folder of Parquet files, unless it is there, and gives their pattern. */
export async function parquetTable(folder, rows, files = 8) {
  if (!existsSync(folder)) {
    const uniform = (k) => `((CAST(hash(64 * i + ${k}) >> 11 AS DOUBLE) + 0.5) / 2 ** 53)`;
    const features = FEATURES.map(
      (name, j) => `CAST(${uniform(j)} + ${uniform(j + 20)} + ${uniform(62)} AS FLOAT) AS ${name}`,
    );
    const score = FEATURES.map((name, j) => `${Math.sin(j + 1).toExponential(3)} * (${name} - 1.5)`).join(" + ");
    const draft = `${folder}.part`;
    rmSync(draft, { recursive: true, force: true });
    mkdirSync(draft, { recursive: true });
    const instance = await DuckDBInstance.create();
    const duckdb = await instance.connect();
    for (let k = 0; k < files; k++) {
      const range = [k, k + 1].map((end) => Math.round((rows * end) / files));
      await duckdb.run(`COPY (
        SELECT ${FEATURES}, CAST(${score} + 0.6 * ln(e / (1 - e)) > 0.5 AS INTEGER) AS label
        FROM (SELECT ${features}, ${uniform(63)} AS e FROM range(${range}) AS t(i))
      ) TO '${draft.replaceAll("'", "''")}/${k}.parquet'`);
    }
    duckdb.closeSync();
    instance.closeSync();
    renameSync(draft, folder);
  }
  return `${folder}/*.parquet`;
}
