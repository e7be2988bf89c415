import { describeValue, InputError } from "../../errors.js";
import type { Table } from "../../table/table.js";
import { chunksOf } from "./bytes.js";
import type { ReadOptions } from "./options.js";

/** The table in the text or bytes of a CSV, TSV, LIBSVM, JSON Lines, Parquet or xlsx file, gzipped or not. */
export async function parseTable(
  contents: string | Uint8Array | ArrayBuffer,
  options: ReadOptions = {},
): Promise<Table> {
  if (typeof contents !== "string" && !ArrayBuffer.isView(contents) && !(contents instanceof ArrayBuffer))
    throw new InputError(`the contents are ${describeValue(contents)}; give a string, a Uint8Array or an ArrayBuffer`);
  const bytes =
    typeof contents === "string"
      ? new TextEncoder().encode(contents)
      : contents instanceof ArrayBuffer
        ? new Uint8Array(contents)
        : contents;
  const { tablesIn } = await import("./tables.js");
  const source = { chunks: chunksOf(bytes), size: bytes.length };
  return (await tablesIn(source, { ...options, name: options.name ?? "the file" }, true).next()).value;
}
