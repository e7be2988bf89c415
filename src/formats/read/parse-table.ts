import Papa from "papaparse";
import { tableOfColumns } from "../../learn/table/from-values.js";
import type { Table } from "../../learn/table/table.js";
import type { ReadOptions } from "./options.js";

/** The table in the text or bytes of a file. */
export async function parseTable(contents: string | Uint8Array, options: ReadOptions = {}): Promise<Table> {
  const text = typeof contents === "string" ? contents : new TextDecoder().decode(contents);
  const [names, ...rows] = Papa.parse<string[]>(text, { skipEmptyLines: true }).data;
  const source = options.name ?? "the text";
  return tableOfColumns(
    names.map((name, j) => [name, rows.map((row) => row[j])]),
    { source, lines: { unit: "line", numbers: rows.map((_, row) => row + 2) } },
  );
}
