// The scoring expression, by its definition, against the fast scorer and against what is printed from it.
import { DuckDBInstance } from "@duckdb/node-api";
import { InferenceSession, Tensor } from "onnxruntime-web";
import { expect, test } from "vitest";
import { scoreExpression } from "../../src/encoders/formula.js";
import { OnnxPrinter } from "../../src/formats/export/onnx-expression.js";
import { ELEMENT, Graph } from "../../src/formats/export/onnx-graph.js";
import { exportModel, fit } from "../../src/index.js";
import { outputsOf } from "../../src/model/scoring.js";
import { calibratedFit } from "../exports/models.js";
import { expectNear } from "../tables/support.js";
import { draws, times } from "./support.js";

function valueAt(node, row, scores) {
  const at = (child) => valueAt(child, row, scores);
  const { of } = node;
  const passed = (edges) => edges.filter((edge) => edge <= at(of)).length;
  const meanings = {
    number: () => (node.format?.missing?.includes(String(row[node.column])) ? null : row[node.column]),
    date: () => row[node.column] && row[node.column] / 864e5,
    level: () => 1 + node.levels.indexOf(row[node.column] ?? ""),
    index: () => row[node.vector][node.index],
    constant: () => node.value,
    score: () => scores[node.k],
    line() {
      const [low, high] = node.limits ?? [-Infinity, Infinity];
      return node.slope * (Math.max(low, Math.min(high, at(of) ?? node.fill)) - node.centre);
    },
    ifMissing: () => at(at(of) === null ? node.missing : node.present),
    lookup: () => node.values[at(of)],
    bin: () => passed(node.edges),
    curve() {
      const { knots, values } = node;
      const k = passed(knots);
      if (k === 0 || k === knots.length) return values[Math.max(0, k - 1)];
      return values[k - 1] + ((values[k] - values[k - 1]) * (at(of) - knots[k - 1])) / (knots[k] - knots[k - 1]);
    },
    sum: () => of.map(at).reduce((a, b) => a + b),
    product: () => of.map(at).reduce((a, b) => a * b),
    max: () => Math.max(...of.map(at)),
    min: () => Math.min(...of.map(at)),
    argmax: () => of.map(at).indexOf(Math.max(...of.map(at))),
    exp: () => Math.exp(at(of)),
    floor: () => Math.floor(at(of)),
    reciprocal: () => 1 / at(of),
  };
  return meanings[node.op]();
}

const { random, normal, pick } = draws(6);
const rowsOf = (classes, homes) =>
  times(400, (i) => ({
    amount: [1e9, null, 999999, 999999][i % 100] ?? (i % 100 === 1 ? null : normal()),
    tick: pick([1, null]),
    home: pick(homes),
    at: i % 50 ? new Date(36e5 * Math.floor(24 * 365 * (160 * random() - 80))) : null,
    vector: times(3, normal),
    y: pick(classes),
  }));

test.each([[[0, 1]], [["a", "b", "c"]]])(
  "the fast scorer gives the expression's values for the classes %j",
  async (classes) => {
    const model = await calibratedFit(rowsOf(classes, ["own", "rent", null]), { dateParts: true });
    const { preparation, classifiers } = model.data;
    expect(preparation.features.map(({ kind }) => kind).join()).toBe(
      "number,number,category,date,calendar,calendar,calendar,vector",
    );
    const rows = rowsOf(classes, ["own", "rent", "boat", null]);
    const formulas = classifiers.map(({ w, b }) => scoreExpression(preparation, w, b));
    const scores = rows.map((row) => formulas.map((formula) => valueAt(formula, row)));
    const output = (name) => rows.map((row, i) => valueAt(outputsOf(model.data)[name], row, scores[i]));
    const decisions = model.decide(rows);
    expect(output("choice")).toEqual([...decisions.classes]);
    for (const name of ["score", "probability"]) expectNear(output(name), decisions[name], 1e-12);
  },
);

test("SQL has the parts of dates, the limits and the codes", async () => {
  const rows = rowsOf([0, 1], ["own", "rent"]);
  const model = await fit(rows, { dateParts: true, ignore: ["vector", "tick", "home"] });
  const duckdb = await (await DuckDBInstance.create()).connect();
  const values = rows.map(({ amount, at }) => `(${amount}::DOUBLE, ${at && `'${at.toJSON()}'`})`);
  await duckdb.run(`CREATE TABLE data AS FROM (VALUES ${values}) AS t(amount, "at")`);
  const { score } = (await duckdb.runAndReadAll(await exportModel(model, "sql"))).getColumnsObjectJS();
  expectNear(score, model.score(rows), 1e-12);
});

async function inOnnx(bytes, matrix) {
  const features = new Tensor(
    "float64",
    Float64Array.from(matrix.flat(), (x) => x ?? Number.NaN),
    [matrix.length, matrix[0].length],
  );
  return (await (await InferenceSession.create(bytes)).run({ features })).score.data;
}

test.each([{}, { kernel: "rbf" }])("ONNX has the limits, the codes and the vectors: %j", async (options) => {
  const rows = rowsOf([0, 1], ["own"]);
  const model = await fit(rows, { ignore: ["home", "at"], ...options });
  const matrix = rows.map(({ amount, tick, vector }) => [amount, tick, ...vector]);
  expectNear(await inOnnx(await exportModel(model, "onnx"), matrix), model.score(rows), 1e-9);
});

test("ONNX has curves, bins and lookups", async () => {
  const x = { op: "number", column: "x" };
  const curve = { op: "curve", of: x, knots: [-1, 0, 2], values: [3, -1, 5] };
  const step = { op: "lookup", of: { op: "bin", of: x, edges: [0, 1] }, values: [7, 8, 9] };
  const formula = {
    op: "ifMissing",
    of: x,
    missing: { op: "constant", value: 4 },
    present: { op: "sum", of: [curve, step] },
  };
  const graph = new Graph();
  const column = new OnnxPrinter(graph, [x]).column(formula);
  graph.output("score", ELEMENT.double, graph.node("Squeeze", [column, graph.integers([1])]));
  const cells = [-5, -1, -0.25, 0, 1, 1.5, 2, 9, null];
  const scores = await inOnnx(
    graph.finish({}),
    cells.map((cell) => [cell]),
  );
  expectNear(
    scores,
    cells.map((cell) => valueAt(formula, { x: cell })),
    1e-14,
  );
});
