// The flag that leaves a table in an engine. The engines' code is loaded only if it is given.
import { existsSync } from "node:fs";
import { Option } from "commander";
import type { EngineSource } from "../engines/remote-table.js";
import { InputError } from "../errors.js";
import { flagFor, type ReadFlags } from "./flags.js";

export interface EngineFlags extends ReadFlags {
  readonly engine?: string;
}

export const engineOption = () =>
  new Option(
    "--engine <engine>",
    "leave the rows where they are: duckdb for files, or trino://user@host:port for a table",
  );

/** A pattern of files needs no flag, since only DuckDB reads one. */
export const usesEngine = (path: string, { engine }: EngineFlags) =>
  engine !== undefined || (path.includes("*") && !existsSync(path));

/** Runs work on a table in an engine. Ctrl-C cancels the running query before the process ends. */
export async function inEngine<T>(
  table: string,
  flags: EngineFlags,
  work: (engines: typeof import("../engines/index.js"), source: EngineSource, signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const { engine, inputFormat: format, delimiter, decimal, dateOrder, missing, header } = flags;
  const unknown = (["encoding", "sheet"] as const).find((name) => flags[name] !== undefined);
  if (unknown)
    throw new InputError(`--${unknown} cannot go with --engine, which reads Parquet and UTF-8 CSV; leave it out`);
  const controller = new AbortController();
  const cancel = (signal: NodeJS.Signals) => controller.abort(signal);
  process.once("SIGINT", cancel).once("SIGTERM", cancel);
  try {
    return await work(
      await import("../engines/index.js"),
      { table, engine, format, delimiter, decimal, dateOrder, missing, header, spellOption: flagFor },
      controller.signal,
    );
  } finally {
    process.off("SIGINT", cancel).off("SIGTERM", cancel);
    if (controller.signal.aborted) process.kill(process.pid, controller.signal.reason);
  }
}
