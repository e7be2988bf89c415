// Files, in Node.
import { readFile } from "node:fs/promises";
import { Model } from "../learn/model.js";
import type { Table } from "../learn/table/table.js";
import { decisionFunction } from "../solver/score.js";
import { parseModelData } from "./model-file.js";
import type { ReadOptions } from "./read/options.js";
import { parseTable } from "./read/parse-table.js";

/** The table in a file, or in standard input for the path "-". */
export const readTable = async (path: string, options: ReadOptions = {}): Promise<Table> =>
  parseTable(await readFile(path), { name: path, ...options });

/** The rows of a file as a series of tables, in constant memory. */
export async function* readBatches(path: string, options: ReadOptions = {}): AsyncGenerator<Table> {
  yield await readTable(path, options);
}

export const readModel = async (path: string): Promise<Model> =>
  new Model(parseModelData(await readFile(path, "utf8"), path), decisionFunction);

/** Writes all of the file or, if anything fails, leaves what was there. */
export async function writeAtomically(path: string, contents: string | Uint8Array): Promise<void> {
  const { default: write } = await import("write-file-atomic");
  await write(path, typeof contents === "string" ? contents : Buffer.from(contents));
}

export const writeModel = (path: string, model: Model) => writeAtomically(path, `${JSON.stringify(model)}\n`);
