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

const casesIn = (file) =>
  JSON.parse(read(file)).map(({ data, weights, offset, ...rest }) => ({
    ...rest,
    data: {
      x: numbersIn(data).map((row) => row.slice(0, -1)),
      y: numbersIn(data).map((row) => row.at(-1)),
      ...(offset && { offset }),
      ...(weights && { weights: Array.isArray(weights) ? weights : numbersIn(weights).flat() }),
    },
    unscaled: data === BUNDLED,
  }));

/** The problems whose optima independent solvers agree on, each with its data loaded. */
export const referenceCases = casesIn("cases.json");
export const taskCases = casesIn("task-cases.json");
