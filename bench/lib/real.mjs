// Real data sets, from the --data folder. They are clean and numeric, with the label ±1.
import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { compress } from "./generated.mjs";

function readCsv([, ...lines]) {
  const cols = lines[0].split(",").length - 1;
  const values = new Float64Array(lines.length * cols);
  const y = Float64Array.from(lines, (line, i) => {
    const cells = line.split(",").map(Number);
    values.set(cells.slice(0, cols), i * cols);
    return cells[cols];
  });
  return { x: { rows: y.length, cols, values }, y };
}

function readLibsvm(lines) {
  const rows = lines.map((line) => line.trim().split(" "));
  const entry = (pair) => [Number.parseInt(pair, 10) - 1, Number(pair.split(":")[1])];
  const x = compress(rows.map(([, ...pairs]) => pairs.map(entry)));
  return { x, y: Float64Array.from(rows, ([label]) => Number(label)) };
}

/** The first `rows` rows of a file, times `scale`. `load` gives undefined if the file is absent. */
export const real = (file, { rows = Infinity, scale = 1 } = {}) => ({
  name: file.split(".")[0],
  file,
  load(bench) {
    const path = bench.find(file);
    if (!path) return undefined;
    const bytes = readFileSync(path);
    const lines = (file.endsWith(".gz") ? gunzipSync(bytes) : bytes).toString().trimEnd().split("\n");
    const { x, y } = file.includes(".csv") ? readCsv(lines.slice(0, rows + 1)) : readLibsvm(lines.slice(0, rows));
    return { x: { ...x, values: x.values.map((value) => value * scale) }, y };
  },
});
