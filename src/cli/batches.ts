import { Option } from "commander";
import type { Batch } from "../formats/decision-csv.js";
import { readBatches } from "../formats/files.js";
import { withAbsentKeys } from "../model/drift/absent-keys.js";
import { BatchCheck } from "../model/drift/batch.js";
import type { Model } from "../model/model.js";
import { columnOf, type Table, textAt } from "../table/table.js";
import { type ReadFlags, readOptionsFrom } from "./flags.js";
import { notice } from "./output.js";

export interface KeepFlags extends ReadFlags {
  readonly keep?: string[];
  readonly allowDrift?: boolean;
}

export const allowDriftOption = () => new Option("--allow-drift", "score the rows even if they look broken");

/** For the tables of `batchesOf`, which it has checked. */
export const CHECKED = { allowDrift: true };

/** A sorted file may begin with odd rows, so this many blocks wait for the rest to outweigh them. */
const MOST_HELD = 64;

/** The blocks of a file, for as long as the rows so far do not look broken. */
async function* checkedTables({ data }: Model, path: string, flags: KeepFlags): AsyncGenerator<Table> {
  const check = new BatchCheck(data, notice);
  const held: Table[] = [];
  for await (const read of readBatches(path, { ...readOptionsFrom(flags), verbatim: flags.keep })) {
    const table = withAbsentKeys(data, read);
    held.push(table);
    if (!check.add(table).fault() || flags.allowDrift) yield* held.splice(0);
    else if (held.length > MOST_HELD) break;
  }
  if (held.length > 0) throw check.fault();
}

/** The rows of a file, block by block, with the kept columns as the file spells them. */
export async function* batchesOf(model: Model, path: string, flags: KeepFlags): AsyncGenerator<Batch> {
  const { keep = [] } = flags;
  let first = true;
  for await (const table of checkedTables(model, path, flags)) {
    const kept = keep
      .map((name) => columnOf(table, name))
      .map((column) => ({ name: column.name, cell: (row: number) => column.verbatim?.[row] ?? textAt(column, row) }));
    yield { table, first, kept };
    first = false;
  }
}
