// Amounts, anomalies, joint classes and curves on every engine. The reference is the same table in memory.
import { expect, test } from "vitest";
import { applyPreparation } from "../../src/encoders/apply.js";
import * as r from "../../src/index.js";
import { evaluateInEngine, fitInEngine, monitorInEngine, tuneInEngine } from "../../src/node.js";
import { expectClose } from "./suite.js";

/** Takes the result of `onTablesOf`. */
export function taskSuite({ tableOf, expectSameOptimum }) {
  const of = (label) => ({ label, task: "regression", features: ["a", "b", "kind"] });

  // Defaults that follow the label's spread come from a sample, so they are given here.
  test.each([
    ["ridge", of("price")],
    ["the lasso", { ...of("price"), norm: r.l1(), c: 1e-5 }],
    ["huber", { ...of("price"), preset: "huber", delta: 300 }],
    ["svr", { ...of("price"), preset: "svr", epsilon: 100, c: 10 }],
    ["nu-svr", { ...of("price"), preset: "nu-svr", c: 10 }],
    ["quantiles", { ...of("price"), preset: "quantile", quantile: [0.1, 0.9], c: 10 }],
    ["the worst tenth of the errors", { ...of("price"), tail: 0.1 }],
    ["the worst group", { ...of("price"), worstGroup: "kind" }],
    ["a logarithm", { ...of("size"), logLabel: true }],
    ["poisson with an exposure", { ...of("claims"), preset: "poisson", exposure: "years", c: 1 }],
  ])("%s", async (_, options) => {
    const { there, here, table, source } = await expectSameOptimum("amounts", options);
    const [theirs, ours] = [there, here].map((model) => r.evaluate(model, table));
    expectClose(theirs.mae / ours.mae, 1, 3);
    expect(there.data.training.engine.rowsFetched).toBeLessThan(5 * table.rowCount);
    expectClose(await evaluateInEngine(there, source, { by: "kind" }), r.evaluate(there, table, { by: "kind" }), 9);
  });

  test.each(["logistic", "c-svm"])("%s on three classes jointly", (preset) =>
    expectSameOptimum("three", { preset, multiclass: "joint", classWeights: "balanced" }),
  );

  test("linear anomalies", async () => {
    const { source, table } = await tableOf("amounts");
    const options = { task: "anomaly", features: ["size", "price"], scale: "none", kernel: "linear", nu: 0.1 };
    const [there, here] = [await fitInEngine(source, options), await r.fit(table, options)];
    expectClose(there.data.classifiers[0].objective / here.data.classifiers[0].objective, 1, 5);
    const { alarmRate } = await evaluateInEngine(there, source);
    expect(alarmRate).toBe(r.evaluate(there, table).alarmRate);
    expect(alarmRate).toBeCloseTo(0.1, 1);
  });

  test("a penalty that leaves no weight is proved to", async () => {
    const { source } = await tableOf("amounts");
    await expect(fitInEngine(source, { ...of("size"), norm: r.l1(), c: 1e-9 })).rejects.toThrow(/ended trivial/);
  });

  test.each([
    ["curves and pairs", { label: "bent", preset: "logistic", pairs: 2 }],
    ["a monotone curve under a kinked loss", { label: "bent", preset: "c-svm", curves: true, signs: { b: 1 } }],
    ["curves of an amount", { label: "price", task: "regression", curves: true }],
  ])("%s are optimal on all rows, for the terms that were chosen", async (_, options) => {
    const { source, table } = await tableOf("amounts");
    const { data } = await fitInEngine(source, { ...options, features: ["a", "b", "kind"] });
    const [{ spec, status, objective, lowerBound }] = data.classifiers;
    const { numbers, codes, words } = table.columns.find(({ name }) => name === options.label);
    const y = codes ? Float64Array.from(codes, (code) => (words[code] === "yes" ? 1 : -1)) : numbers;
    const reference = r.solve({ x: applyPreparation(data.preparation, table), y }, spec, { tolerance: 1e-8 });
    expect(data.preparation.features.map(({ kind }) => kind)).toContain(options.pairs ? "pair" : "curve");
    expect(status).toBe("optimal");
    expectClose(objective / reference.objective, 1, 6);
    expect(lowerBound).toBeLessThanOrEqual(reference.objective * (1 + 1e-11));
  });

  test("tune takes an amount", async () => {
    const { source, table } = await tableOf("amounts");
    const tuned = await tuneInEngine(source, { ...of("price"), curves: false, threads: 1 });
    expectClose(r.evaluate(tuned, table).rmse / r.evaluate(await r.fit(table, of("price")), table).rmse, 1, 2);
  });

  test("monitor counts what it counts in memory", async () => {
    const { source, table } = await tableOf("amounts");
    const model = await r.fit(table, of("price"));
    expectClose((await monitorInEngine(model, source)).columns, r.monitor(model, table).columns, 9);
  });

  test("tune finds the curves, and refits them on all rows", async () => {
    const { source, table } = await tableOf("amounts");
    const options = { label: "bent", features: ["a", "b", "kind"], threads: 1 };
    const [tuned, straight] = [await tuneInEngine(source, options), await r.fit(table, options)];
    expect(tuned.status).toBe("optimal");
    const { auc } = await evaluateInEngine(tuned, source);
    expect(auc).toBeCloseTo(r.evaluate(tuned, table).auc, 9);
    expect(auc).toBeGreaterThan(r.evaluate(straight, table).auc + 0.05);
  });
}
