// Reads files, in Node.
import { closeSync, fstatSync, openSync, readFileSync, readSync } from "node:fs";
import { InputError } from "../errors.js";
import { hasKernel, Model } from "../model/model.js";
import type { Table } from "../table/table.js";
import { explained } from "./file-errors.js";
import { parseModelData } from "./model-file.js";
import { BLOCK_BYTES, type Chunks } from "./read/bytes.js";
import type { ReadOptions } from "./read/options.js";
import { tablesIn } from "./read/tables.js";

async function* gunzip(chunks: Chunks): Chunks {
  const [{ createGunzip }, { pipeline }] = await Promise.all([import("node:zlib"), import("node:stream")]);
  // zlib works on another thread. A failure reaches the caller through the stream.
  yield* pipeline(chunks, createGunzip({ chunkSize: BLOCK_BYTES }), () => {});
}

async function* fileChunks(file: number): Chunks {
  for (;;) {
    const chunk = new Uint8Array(BLOCK_BYTES);
    const length = readSync(file, chunk);
    if (length === 0) return;
    yield chunk.subarray(0, length);
  }
}

async function* tablesAt(path: string, options: ReadOptions, whole: boolean): AsyncGenerator<Table> {
  if (path === "-") {
    if (process.stdin.isTTY)
      throw new InputError("nothing is piped to standard input; pipe a table in, or name a file", { code: "file" });
    return yield* tablesIn({ chunks: process.stdin, gunzip }, { name: "standard input", ...options }, whole);
  }
  const file = explained(path, "read", () => openSync(path, "r"));
  try {
    const stats = fstatSync(file);
    if (stats.isDirectory()) throw new InputError(`${path} is a folder; name a file in it`, { code: "file" });
    const slice = async (start: number, end = stats.size) => {
      const part = new Uint8Array(end - start);
      readSync(file, part, 0, part.length, start);
      return part.buffer;
    };
    yield* tablesIn({ chunks: fileChunks(file), size: stats.size, slice, gunzip }, { name: path, ...options }, whole);
  } finally {
    closeSync(file);
  }
}

/** The table in a file, or in standard input for the path "-". */
export async function readTable(path: string, options: ReadOptions = {}): Promise<Table> {
  const tables: Table[] = [];
  for await (const table of tablesAt(path, options, true)) tables.push(table);
  return tables[0];
}

/** The rows of a file as a series of tables, in constant memory. */
export const readBatches = (path: string, options: ReadOptions = {}) =>
  tablesAt(path, { emptyRows: true, ...options }, false);

export async function readModel(path: string): Promise<Model> {
  const text = explained(path, "read", () => readFileSync(path, "utf8"));
  const data = parseModelData(text, path);
  return new Model(data, hasKernel(data) ? (await import("../solver/score.js")).decisionFunction : undefined);
}
