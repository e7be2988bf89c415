// What the reproduced tables share.
import { fileURLToPath } from "node:url";
import { readTable } from "../../formats/files.js";
import { numbersOf } from "../../table/number-column.js";

export interface Reproduction {
  readonly text: string;
  /** What `--json` prints. */
  readonly values: object;
}

/** The bundled WDBC data, unscaled as in the paper. Malignant is +1. */
export async function readWdbc() {
  const table = await readTable(fileURLToPath(new URL("data/wdbc.csv", import.meta.resolve("risksvm/package.json"))));
  const y = numbersOf(table, "label");
  const columns = table.columns.filter(({ name }) => name !== "label").map(({ name }) => numbersOf(table, name));
  const [rows, cols] = [y.length, columns.length];
  const values = Float64Array.from({ length: rows * cols }, (_, k) => columns[k % cols][Math.floor(k / cols)]);
  return { table, data: { x: { rows, cols, values }, y } };
}
