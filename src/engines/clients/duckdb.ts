// Files, read by an embedded DuckDB.
import { randomUUID } from "node:crypto";
import { closeSync, existsSync, openSync, renameSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { InputError } from "../../errors.js";
import { duckdb } from "../../formats/sql/dialects/duckdb.js";
import { sqlText } from "../../formats/sql/syntax.js";
import { csvRelation, QUOTING_REMEDY } from "./csv-files.js";
import { collect, type Engine, type Row } from "./engine.js";
import { escaped, type FileOptions, type FileRelation, noFiles, parquetRelation, type Query } from "./files.js";

/** The name of a file that exists is never taken as a pattern. */
function relationOf(name: string, options: FileOptions, query: Query): Promise<FileRelation> {
  const { format } = options;
  const pattern = existsSync(name) ? escaped(name) : name;
  if (format ? format === "parquet" : /\.(parquet|pq)$/i.test(name)) return parquetRelation(pattern, query);
  if (format ? format === "csv" : /\.(csv|tsv|txt)(\.gz)?$/i.test(name)) return csvRelation(pattern, options, query);
  throw new InputError(
    (option) =>
      `DuckDB reads CSV and Parquet, and ${name} looks like neither; name files such as 'loans/*.parquet', or give ${option("format")}`,
    { code: "unsupported" },
  );
}

function explained(error: unknown, path: string): InputError {
  const { message } = error as Error;
  if (message.includes("No files found")) return noFiles(path);
  const cause = message
    .split(/\n+(?:LINE \d|Possible |This can happen)|\n.*\n *\^| when casting from/)[0]
    .replace(/[.\s]+$/, "");
  // Of many files, DuckDB names the one at fault among its settings.
  const file = /^ {2}file = (.+)$/m.exec(message)?.[1] ?? path;
  const remedy = cause.includes("invalid state") ? `; ${QUOTING_REMEDY}` : "";
  return new InputError(`DuckDB failed on ${file}: ${cause}${remedy}`, { code: "engine" });
}

/** Not a literal, which a bundler would follow to a package that is absent, or to its native code. */
const PACKAGE = ["@duckdb", "node-api"].join("/");

export async function openDuckdb(path: string, options: FileOptions & { threads?: number }): Promise<Engine> {
  const { DuckDBInstance }: typeof import("@duckdb/node-api") = await import(
    /* webpackIgnore: true */ /* @vite-ignore */ PACKAGE
  ).catch((error) => {
    if (!/MODULE_NOT_FOUND$/.test(error.code)) throw error;
    throw new InputError(
      "this engine needs an optional package; run: npm install @duckdb/node-api (with --global, if risksvm was installed so)",
      { code: "engine" },
    );
  });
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

  let relation: FileRelation | undefined;
  async function* scanPages(...args: Parameters<typeof pages>): AsyncGenerator<Row[]> {
    yield* pages(...args);
    await relation?.afterScan?.();
  }

  return {
    dialect: duckdb,
    pages: scanPages,
    async describe(signal) {
      relation = await relationOf(path, options, (sql) => collect(pages(sql, signal)));
      return relation;
    },
    async store(sql, name, signal) {
      if (!/\.parquet$/i.test(name))
        throw new InputError(
          (option) =>
            `DuckDB writes Parquet; end ${name} in .parquet, or give no ${option("out")} for CSV on standard output`,
          { field: "out" },
        );
      const taken = new InputError(`${name} exists, and is never overwritten; name a new file`, {
        code: "file",
        field: "out",
      });
      if (existsSync(name)) throw taken;
      const draft = `${resolve(name)}.${randomUUID()}.part`;
      try {
        const [[rows]] = await collect(scanPages(`COPY (${sql}) TO ${sqlText(draft)} (FORMAT parquet)`, signal, false));
        // Claims the name, in case it was taken meanwhile.
        closeSync(openSync(name, "wx"));
        renameSync(draft, name);
        return Number(rows);
      } finally {
        rmSync(draft, { force: true });
      }
    },
    close() {
      connection.closeSync();
      instance.closeSync();
    },
  };
}
