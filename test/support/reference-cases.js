import { readFileSync } from "node:fs";

const BUNDLED = "data/wdbc.csv";
const read = (file) =>
  readFileSync(new URL(`${file === BUNDLED ? "../.." : "../fixtures"}/${file}`, import.meta.url), "utf8");
const tables = new Map();

function numbersIn(file) {
  const parse = (line) => line.split(",").map(Number);
  if (!tables.has(file)) tables.set(file, read(file).trim().split("\n").slice(1).map(parse));
  return tables.get(file);
}

/** The problems whose optima independent solvers agree on, each with its data loaded. */
export const referenceCases = JSON.parse(read("cases.json")).map(({ data, weights, ...rest }) => ({
  ...rest,
  data: {
    x: numbersIn(data).map((row) => row.slice(0, -1)),
    y: numbersIn(data).map((row) => row.at(-1)),
    ...(weights && { weights: Array.isArray(weights) ? weights : numbersIn(weights).flat() }),
  },
  unscaled: data === BUNDLED,
}));
