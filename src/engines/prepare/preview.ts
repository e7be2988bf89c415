// A uniform sample of a table as it is stored. It decides what each column is, and serves for tuning.

import type { Ignored } from "../../encoders/plan.js";
import { describeValue, InputError } from "../../errors.js";
import { isMissing } from "../../formats/sql/cells.js";
import { balanced, sqlDouble } from "../../formats/sql/syntax.js";
import { type Column, columnOf, type Table } from "../../table/table.js";
import type { RemoteTable } from "../remote-table.js";
import { fetchRows, SAMPLE_ROWS, settled } from "../sample.js";

export interface Preview {
  readonly sample: Table;
  /** Of the whole table. */
  readonly rows: number;
}

const MOST_CELLS = 5e6;

export async function previewOf(table: RemoteTable, ignore: readonly string[] = [], least = 0): Promise<Preview> {
  const ignored = new Set(ignore.map((name) => columnOf(table.header, name)));
  const names = table.header.columns.filter((column) => !ignored.has(column)).map(({ name }) => name);
  if (names.length === 0) throw new InputError(`every column of ${table.name} is ignored`);
  names.forEach(table.column);
  const rows = Number((await table.scan(`SELECT count(*) FROM ${table.from}`))[0][0]);
  if (rows === 0) throw new InputError(`${table.name} has no rows to learn from`);
  const size = Math.max(least, SAMPLE_ROWS, Math.min(5 * Math.sqrt(rows), MOST_CELLS / names.length));
  const sample = await fetchRows(table, names, size < rows ? `WHERE random() < ${sqlDouble(size / rows)}` : "");
  return { sample: size < rows ? await settled(table, sample) : sample, rows };
}

/** Some rows in which one of the named columns has a value, and whether there are no more. */
export async function filledRows(table: RemoteTable, names: readonly string[]) {
  const any = balanced(
    names.map(
      (name) => `NOT ${isMissing(table.engine.dialect.trimmed(table.column(name).sql), table.conventions.missing)}`,
    ),
    " OR ",
  );
  const filled = await fetchRows(table, names, `WHERE ${any} LIMIT ${SAMPLE_ROWS}`);
  return { filled, isAll: filled.rowCount < SAMPLE_ROWS };
}

/** Row numbers are no longer consecutive in a sample, but are still distinct, and span about as many as there are rows. */
export function asRowNumbers({ name, numbers }: Column, rows: number): Ignored | undefined {
  if (!numbers.every(Number.isInteger) || new Set(numbers).size < numbers.length) return undefined;
  const sorted = numbers.toSorted();
  const range = sorted[sorted.length - 1] - sorted[0];
  return range > 0.9 * rows && range < 2 * rows
    ? { column: name, reason: "an id: integers that count the rows" }
    : undefined;
}

export const changedRows = (table: RemoteTable) =>
  new InputError(
    `the rows of ${describeValue(table.name)} changed between two scans; train on a copy or a snapshot that stays fixed`,
  );
