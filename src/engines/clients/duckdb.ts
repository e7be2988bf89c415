// Files, read by an embedded DuckDB.
import { randomUUID } from "node:crypto";
import { closeSync, existsSync, openSync, renameSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { InputError } from "../../errors.js";
import { DIALECTS } from "../../formats/sql/dialects.js";
import { sqlText } from "../../formats/sql/syntax.js";
import { collect, type Engine, type Row } from "./engine.js";
import { type FileOptions, noFiles, relationOf } from "./files.js";

const REMEDIES: [RegExp, string][] = [
  [/^Conversion|Could not parse/, "correct the cell, or name its column in --categorical or --ignore"],
  [/Expected Number of Columns/, "give each row a cell for every column, and remove notes below the table"],
  [
    /invalid state|unterminated quote/,
    "save the file with one kind of line end, and close each quote where its cell ends",
  ],
];

function explained(error: unknown, path: string): InputError {
  const { message } = error as Error;
  if (message.includes("No files found")) return noFiles(path);
  const cause = message
    .split(/\n+(?:LINE \d|Possible |This can happen)|\n.*\n *\^| when casting from/)[0]
    .replace(/[.\s]+$/, "");
  // Of many files, DuckDB names the one at fault among its settings.
  const file = /^ {2}file = (.+)$/m.exec(message)?.[1] ?? path;
  const remedy = REMEDIES.find(([pattern]) => pattern.test(cause))?.[1];
  return new InputError(`DuckDB failed on ${file}: ${cause}${remedy ? `; ${remedy}` : ""}`);
}

export async function openDuckdb(path: string, options: FileOptions & { threads?: number }): Promise<Engine> {
  const { DuckDBInstance } = await import("@duckdb/node-api").catch((error) => {
    if (error.code !== "ERR_MODULE_NOT_FOUND") throw error;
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

  return {
    dialect: DIALECTS.duckdb,
    pages,
    describe: (signal) => relationOf(path, options, (sql) => collect(pages(sql, signal))),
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
    close() {
      connection.closeSync();
      instance.closeSync();
    },
  };
}
