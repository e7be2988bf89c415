// The models of each task, in each format that can carry them. e2e/exports.test.js runs LIBLINEAR and LIBSVM.
import { DuckDBInstance } from "@duckdb/node-api";
import { InferenceSession, Tensor } from "onnxruntime-web";
import { expect, test } from "vitest";
import { exportModel, fit } from "../../src/index.js";
import { expectNear } from "../tables/support.js";
import { grades, policies, prices, readings, threads } from "./support.js";

const duckdb = await (await DuckDBInstance.create()).connect();

const RUNNERS = {
  async js(model, rows) {
    const module = await import(
      /* @vite-ignore */ `data:text/javascript;base64,${Buffer.from(await exportModel(model, "js")).toString("base64")}`
    );
    return { prediction: module.predict(rows), score: module.score(rows), "quantile_0.9": module.quantiles?.(rows)[2] };
  },
  async onnx(model, rows) {
    const session = await InferenceSession.create(await exportModel(model, "onnx"));
    const names = ["a", "b", "c", ...(model.data.label.exposure ? ["years"] : [])];
    const values = Float64Array.from(rows.flatMap((row) => names.map((name) => row[name])));
    const outputs = await session.run({ features: new Tensor("float64", values, [rows.length, names.length]) });
    return Object.fromEntries(Object.entries(outputs).map(([name, { data }]) => [name, data]));
  },
  async sql(model, rows) {
    const tuples = rows.map(({ a, b, c, years = 1 }) => `(${[a, b, c, years].map((value) => `'${value}'`)})`);
    await duckdb.run(`CREATE OR REPLACE TABLE data AS FROM (VALUES ${tuples}) t(a, b, c, years)`);
    return (await duckdb.runAndReadAll(await exportModel(model, "sql"))).getColumnsObjectJS();
  },
};

test.each([
  [{ quantile: [0.1, 0.9], logLabel: true }, prices, ["js", "onnx", "sql"]],
  [{ exposure: "years" }, policies, ["js", "onnx", "sql"]],
  [{ preset: "svr", kernel: "rbf" }, prices, ["js", "onnx"]],
  [{ task: "anomaly" }, readings, ["js", "onnx"]],
  [{ preset: "logistic", multiclass: "joint" }, grades, ["js", "onnx", "sql"]],
])("a model of %j is exported", async (options, table, formats) => {
  const model = await fit(table(120), { ...options, threads });
  // Far enough out for quantiles to cross.
  const rows = table(15, 2).map((row, i) => ({ ...row, a: row.a + 2 * i - 14 }));
  const { score, amount, quantiles } = model.decide(rows);
  for (const format of formats) {
    const found = await RUNNERS[format](model, rows);
    expectNear(found.score, score, 1e-10);
    if (amount) expectNear(found.prediction, amount, 1e-10);
    else expect([...found.prediction]).toEqual(model.predict(rows));
    if (quantiles) expectNear(found["quantile_0.9"], quantiles[2], 1e-10);
  }
  if (model.data.label.link) await expect(exportModel(model, "libsvm")).rejects.toThrow(/cannot carry an amount that/);
});
