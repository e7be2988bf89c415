// A uniform sample of a table as it is stored. It decides what each column is, and serves for tuning.

import { describeValue, InputError } from "../../errors.js";
import type { Column, Table } from "../../table/table.js";
import type { RemoteTable } from "../remote-table.js";
import { countRows, SAMPLE_ROWS, sampleOf } from "../sample.js";

export interface Preview {
  readonly sample: Table;
  /** Of the whole table. */
  readonly rows: number;
}

const MOST_CELLS = 5e6;

export async function previewOf(table: RemoteTable, used: ReadonlySet<Column>, least = 0): Promise<Preview> {
  const names = table.header.columns.filter((column) => used.has(column)).map(({ name }) => name);
  if (names.length === 0) throw new InputError(`every column of ${table.name} is ignored`, { field: "ignore" });
  // A column of a type that cannot be read is refused before any scan.
  names.forEach(table.column);
  const rows = await countRows(table);
  if (rows === 0) throw new InputError(`${table.name} has no rows to learn from`, { code: "data" });
  const size = Math.max(least, SAMPLE_ROWS, Math.min(5 * Math.sqrt(rows), MOST_CELLS / names.length));
  return { sample: await sampleOf(table, names, size / rows), rows };
}

export const changedRows = (table: RemoteTable) =>
  new InputError(
    `the rows of ${describeValue(table.name)} changed between two scans; train on a copy or a snapshot that stays fixed`,
    { code: "engine" },
  );
