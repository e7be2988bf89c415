import { readFileSync } from "node:fs";

function read(path) {
  const [, ...lines] = readFileSync(new URL(path, import.meta.url), "utf8")
    .trim()
    .split("\n");
  const rows = lines.map((line) => line.split(",").map(Number));
  return { x: rows.map((row) => row.slice(0, -1)), y: rows.map((row) => row.at(-1)) };
}

/** 32 rows of 4 columns, whose classes overlap. */
export const small = read("../fixtures/data/small.csv");
/** The same with uneven weights, some of them 0. */
export const weighted = { ...small, weights: small.y.map((_, i) => (i % 7 === 3 ? 0 : 1 + (i % 3))) };
export const wdbc = read("../../data/wdbc.csv");
export const TIGHT = { tolerance: 1e-9 };
export const label = (spec) =>
  JSON.stringify(spec)
    .replace(/"type":|"/g, "")
    .slice(0, 150);

/** Labels for the other losses, on the same rows. */
export const amounts = { ...weighted, y: small.x.map(([a, b], i) => 5 + 2 * a - b + Math.sin(i * i)) };
export const counts = {
  ...amounts,
  y: amounts.y.map((y) => Math.max(0, Math.round(y))),
  offset: small.y.map((_, i) => (i % 3) / 4),
};
