// A key that an object lacks is an empty cell, whether or not another row of the batch has it.
import { inputsOf } from "../../encoders/preparation.js";
import { distance, nameKey } from "../../table/names.js";
import { findColumn, type Table } from "../../table/table.js";
import type { ModelData } from "../model-data.js";

/** The table is left as it is, to be refused, if it has a key that looks like a slip or only keys of another table. */
export function withAbsentKeys({ preparation, label, training }: ModelData, table: Table): Table {
  const names = table.keyed ? inputsOf(preparation).map(({ column }) => column) : [];
  const absent = names.filter((name) => !findColumn(table, name));
  if (absent.length === 0) return table;
  const ignored = training?.ignored.map(({ column }) => column) ?? [];
  const known = new Set([...names, ...ignored, label.column].map(nameKey));
  const strange = table.columns.map(({ name }) => nameKey(name)).filter((key) => !known.has(key));
  const isSlip = (name: string) => strange.some((key) => distance(key, nameKey(name)) <= name.length / 4);
  if (strange.length > 0 && (absent.length === names.length || absent.some(isSlip))) return table;
  const numbers = new Float64Array(table.rowCount).fill(Number.NaN);
  return { ...table, columns: [...table.columns, ...absent.map((name) => ({ name, numbers, words: [] }))] };
}
