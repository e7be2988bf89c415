// Files, read by an embedded DuckDB.
import { randomUUID } from "node:crypto";
import { closeSync, existsSync, openSync, renameSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { InputError } from "../../errors.js";
import type { ReadOptions } from "../../formats/read/options.js";
import { DIALECTS } from "../../formats/sql/dialects.js";
import { sqlName, sqlText } from "../../formats/sql/syntax.js";
import { collect, type Engine, optional, type Row } from "./engine.js";

export type FileOptions = Pick<ReadOptions, "format" | "delimiter" | "header">;

function readerOf(path: string, { format, delimiter, header }: FileOptions): string {
  if (format === "parquet" || (!format && /\.(parquet|pq)$/i.test(path)))
    return `read_parquet(${sqlText(path)}, union_by_name = true)`;
  if (format ? format !== "csv" : !/\.(csv|tsv|txt)(\.gz)?$/i.test(path))
    throw new InputError(
      `DuckDB reads CSV and Parquet, and ${path} looks like neither; name files such as 'loans/*.parquet', or give --input-format`,
    );
  // Cells stay text, so that a column's meaning does not hang on the few rows that DuckDB would look at.
  const settings = [
    "all_varchar = true",
    ...(header === undefined ? [] : [`header = ${header}`]),
    ...(delimiter ? [`delim = ${sqlText(delimiter)}`] : []),
  ];
  return `read_csv(${sqlText(path)}, ${settings.join(", ")})`;
}

const untidy = (path: string) =>
  new InputError(
    `DuckDB cannot tell the layout of ${path}: it needs UTF-8, at most one header line and no title, the same number of ` +
      "cells on each line, and one kind of line end. Save it so, or as Parquet",
  );

/** The rows of a CSV file that are not blank, under the names that they have in memory. */
function tidied(reader: string, found: readonly string[], path: string): string {
  // DuckDB counts the columns without a name from 0, and we count them from 1.
  const unnamed = found.filter((name, j) => Number(/^column(\d+)$/.exec(name)?.[1]) === j).length;
  if (found.length === 1 ? /[,;\t]/.test(found[0]) : unnamed > 2 && unnamed < found.length) throw untidy(path);
  const names = found.map((name, j) => sqlName(unnamed === found.length ? `column${j + 1}` : name));
  return `(SELECT * FROM ${reader} AS f(${names.join(", ")}) WHERE coalesce(${names.join(", ")}) IS NOT NULL)`;
}

function explained(error: unknown, path: string): InputError {
  const text = (error as Error).message.split(/\n+(?:LINE \d|Possible )/)[0].trim();
  if (text.includes("No files found"))
    return new InputError(`no file matches ${path}; check the path, and quote a pattern`);
  if (text.includes("Error when sniffing")) return untidy(path);
  const remedy = text.startsWith("Conversion")
    ? "; write numbers plainly, or name the column in --categorical or --ignore"
    : "";
  return new InputError(`DuckDB failed on ${path}: ${text}${remedy}`);
}

export async function openDuckdb(path: string, options: FileOptions & { threads?: number }): Promise<Engine> {
  const reader = readerOf(path, options);
  const { DuckDBInstance } = await optional("@duckdb/node-api", () => import("@duckdb/node-api"));
  const instance = await DuckDBInstance.create(":memory:", {
    // Its cache would fill the memory with a table that is larger still.
    enable_external_file_cache: "false",
    temp_directory: join(tmpdir(), `risksvm-${randomUUID()}`),
    ...(options.threads && { threads: String(Math.ceil(options.threads)) }),
  });
  const connection = await instance.connect();

  async function* pages(sql: string, signal?: AbortSignal, streamed = true): AsyncGenerator<Row[]> {
    signal?.throwIfAborted();
    // An interrupt is lost if it comes before the query has begun, so it is repeated.
    const watch = setInterval(() => signal?.aborted && connection.interrupt(), 50);
    try {
      const result = await (streamed ? connection.stream(sql) : connection.run(sql));
      for await (const chunk of result) {
        signal?.throwIfAborted();
        yield chunk.getRows() as Row[];
      }
      signal?.throwIfAborted();
    } catch (error) {
      signal?.throwIfAborted();
      throw explained(error, path);
    } finally {
      clearInterval(watch);
    }
  }

  const describe = (relation: string, signal?: AbortSignal) =>
    collect(pages(`DESCRIBE SELECT * FROM ${relation}`, signal));
  const close = () => {
    connection.closeSync();
    instance.closeSync();
  };
  let from = reader;
  try {
    if (reader.startsWith("read_csv"))
      from = tidied(
        reader,
        (await describe(reader)).map(([name]) => String(name)),
        path,
      );
  } catch (error) {
    close();
    throw error;
  }

  return {
    dialect: DIALECTS.duckdb,
    from,
    pages,
    describe: (signal) => describe(from, signal),
    async store(sql, name, signal) {
      if (!/\.parquet$/i.test(name))
        throw new InputError(
          `DuckDB writes Parquet; end ${name} in .parquet, or leave --out out for CSV on standard output`,
        );
      const taken = new InputError(`${name} exists, and is never overwritten; name a new file`);
      if (existsSync(name)) throw taken;
      const draft = `${resolve(name)}.${randomUUID()}.part`;
      try {
        const [[rows]] = await collect(pages(`COPY (${sql}) TO ${sqlText(draft)} (FORMAT parquet)`, signal, false));
        // Claims the name, in case it was taken meanwhile.
        closeSync(openSync(name, "wx"));
        renameSync(draft, name);
        return Number(rows);
      } finally {
        rmSync(draft, { force: true });
      }
    },
    close,
  };
}
