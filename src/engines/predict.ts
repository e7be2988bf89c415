import { describeValue, InputError } from "../errors.js";
import { predictionQuery } from "../formats/sql/scoring.js";
import { type Model, type ScoreOptions, uncalibrated } from "../model/model.js";
import { columnOf } from "../table/table.js";
import type { Row } from "./clients/engine.js";
import { type EngineSource, type RemoteTable, withTable } from "./remote-table.js";
import { scoringIn } from "./scoring.js";

export interface EnginePredictOptions extends ScoreOptions {
  /** A Parquet file for DuckDB, or a table for Trino. It must not exist yet. */
  readonly out: string;
  /** Columns to pass through, such as an id. */
  readonly keep?: readonly string[];
  /** Adds a column for the probability of each class. */
  readonly probabilities?: boolean;
  readonly signal?: AbortSignal;
}

const keptNames = (table: RemoteTable, keep: readonly string[]) =>
  keep.map((name) => columnOf(table.header, name).name);

async function queryOf(
  { data }: Model,
  table: RemoteTable,
  kept: readonly (readonly [name: string, sql: string])[],
  { probabilities, ...options }: Pick<EnginePredictOptions, keyof ScoreOptions | "probabilities">,
): Promise<string> {
  if (probabilities && !data.calibration) throw uncalibrated(data);
  return predictionQuery(data, kept, await scoringIn(table, data, options), probabilities);
}

/** Scores all rows inside the engine and stores them there. Gives the number of rows. */
export function predictInEngine(
  model: Model,
  source: EngineSource,
  { out, keep = [], signal, ...options }: EnginePredictOptions,
): Promise<number> {
  return withTable(source, { signal, onNotice: options.onNotice, emptyRows: true }, async (table) => {
    if (typeof out !== "string")
      throw new InputError(`options.out is ${describeValue(out)}; name a new Parquet file or table`, { field: "out" });
    const kept = keptNames(table, keep).map((name) => [name, table.anyColumn(name)] as const);
    return table.engine.store(await queryOf(model, table, kept, options), out, signal);
  });
}

/** Scores all rows inside the engine, and hands them over page by page: the kept cells as text, then the decisions. */
export function streamPredictions(
  model: Model,
  source: EngineSource,
  { keep = [], signal, ...options }: Omit<EnginePredictOptions, "out">,
  onPage: (names: readonly string[], rows: readonly Row[]) => Promise<void>,
): Promise<void> {
  return withTable(source, { signal, onNotice: options.onNotice, emptyRows: true }, async (table) => {
    const names = keptNames(table, keep);
    const kept = names.map((name) => [name, `CAST(${table.anyColumn(name)} AS VARCHAR)`] as const);
    const query = await queryOf(model, table, kept, options);
    let empty = true;
    for await (const rows of table.engine.pages(query, signal)) {
      if (rows.length === 0) continue;
      empty = false;
      await onPage(names, rows);
    }
    if (empty) await onPage(names, []);
  });
}
