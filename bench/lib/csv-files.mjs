// Generated inputs as CSV files, for the races of whole commands.
import { existsSync, writeFileSync } from "node:fs";
import { scratch } from "./commands.mjs";

const GRADES = ["very low", "low", "below average", '"average, or so"', "above average", "high", "very high"];

/** Every third column is a category, and the numbers have gaps. */
export function mixedCell(value, i, j) {
  if (j % 3 === 2) return GRADES[Math.max(0, Math.min(6, Math.round(3 + 1.5 * value)))];
  return (i + 7 * j) % 97 === 0 ? "" : (1000 * value).toFixed(2 * (j % 3));
}

/** The path of the file, which is written on first use. `cell` spells a value, given its row and column. */
export function csvFile(name, generator, { rows, cols }, cell) {
  const path = scratch(`${name.replace(" ", "-")}-${rows}-${cols}.csv`);
  if (existsSync(path)) return path;
  const { x, y } = generator(rows, cols).load();
  const line = (cellOf, label) => `${Array.from({ length: cols }, (_, j) => cellOf(j))},${label}\n`;
  const lines = Array.from(y, (label, i) =>
    line((j) => cell(x.values[i * cols + j], i, j), label > 0 ? "bad" : "good"),
  );
  writeFileSync(path, line((j) => `x${j}`, "outcome") + lines.join(""));
  return path;
}
