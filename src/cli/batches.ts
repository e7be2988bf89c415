import type { Batch } from "../formats/decision-csv.js";
import { readBatches } from "../formats/files.js";
import { columnOf, textAt } from "../table/table.js";
import { type ReadFlags, readOptionsFrom } from "./flags.js";

export interface KeepFlags extends ReadFlags {
  readonly keep?: string[];
}

/** The rows of a file, block by block, with the kept columns as the file spells them. */
export async function* batchesOf(path: string, flags: KeepFlags): AsyncGenerator<Batch> {
  const { keep = [] } = flags;
  let first = true;
  for await (const table of readBatches(path, { ...readOptionsFrom(flags), verbatim: keep })) {
    const kept = keep
      .map((name) => columnOf(table, name))
      .map((column) => ({ name: column.name, cell: (row: number) => column.verbatim?.[row] ?? textAt(column, row) }));
    yield { table, first, kept };
    first = false;
  }
}
