import { describe, expect, test } from "vitest";
import * as r from "../../src/index.js";
import { trainingSetOf } from "../../src/tasks/training-set.js";
import { expectNear } from "../tables/support.js";
import { mean, policies, prices, rowsOf, threads } from "./support.js";

const [past, later] = [prices(300), prices(2000, 2)];
const fit = (rows, options) => r.fit(rows, { ...options, threads });
const errorsOf = (model, rows) => model.predict(rows).map((amount, i) => rows[i].price - amount);

describe("the task of a label", () => {
  const taskOf = (label, options) =>
    trainingSetOf(
      rowsOf(400, 1, (random, i) => ({ x: random.normal(), label: label(random, i) })),
      options,
    ).options.task;
  const count = ({ uniform }) => Math.floor(-1.5 * Math.log(1 - uniform()));

  test.each([
    ["fractions", ({ normal }) => normal(), "regression"],
    ["dollars and cents", ({ uniform }) => `$${(1000 * uniform()).toFixed(2)}`, "regression"],
    ["words", (_, i) => "abc"[i % 3], "classification"],
    ["two numbers", (_, i) => (i % 2) / 2, "classification"],
    ["digits", (_, i) => i % 10, "classification"],
    ["numbered classes", (_, i) => 1 + (i % 40), "classification"],
    ["a rare third class", (_, i) => (i === 0 ? 2 : i % 2), "classification"],
  ])("of %s is plain", (_, label, task) => expect(taskOf(label)).toBe(task));

  test.each([
    ["counts", count],
    ["whole prices", ({ uniform }) => 500 * Math.round(200 + 400 * uniform())],
    ["ages", (_, i) => 18 + (i % 50)],
    ["half stars", (_, i) => (i % 9) / 2],
  ])("of %s is asked for", (_, label) => {
    expect(() => taskOf(label)).toThrow(expect.objectContaining({ code: "ambiguous", field: "task" }));
    expect(taskOf(label, { task: "regression" })).toBe("regression");
  });

  test("follows from a preset, a loss or an option", () => {
    const spec = { loss: r.huberError(1), risk: r.mean() };
    for (const options of [{ preset: "poisson" }, { quantile: 0.9 }, { spec }])
      expect(taskOf(count, options)).toBe("regression");
    expect(taskOf(count, { preset: "c-svm" })).toBe("classification");
  });
});

test.each([
  {},
  { norm: r.l1() },
  { preset: "svr" },
  { preset: "svr", norm: r.l1() },
  { nu: 0.4 },
  { preset: "huber" },
  { quantile: 0.83 },
  { preset: "poisson" },
  { logLabel: true },
  { kernel: "rbf" },
  { tail: 0.1 },
])("with %j, the label's unit changes nothing else", async (options) => {
  const exact = { ...options, tolerance: 1e-9 };
  const model = r.loadModel(JSON.stringify(await fit(past, exact)));
  expect(r.evaluate(model, later).r2).toBeGreaterThan(0.8);
  const inCents = await fit(
    past.map((row) => ({ ...row, price: 1e4 * row.price })),
    { ...exact, task: "regression" },
  );
  expectNear(
    inCents.predict(past),
    model.predict(past).map((price) => 1e4 * price),
    1e-3,
  );
});

test("metrics are those of the errors, and a weight acts as copies", async () => {
  const model = await fit(past, { quantile: 0.9 });
  const errors = errorsOf(model, later);
  const centre = mean(later.map(({ price }) => price));
  const { rmse, mae, r2, pinball, coverage } = r.evaluate(model, later);
  expectNear(
    [rmse ** 2, mae, r2, pinball, coverage],
    [
      mean(errors.map((e) => e * e)),
      mean(errors.map(Math.abs)),
      1 - rmse ** 2 / mean(later.map(({ price }) => (price - centre) ** 2)),
      mean(errors.map((e) => Math.max(0.9 * e, -0.1 * e))),
      mean(errors.map((e) => +(e <= 0))),
    ],
    1e-12,
  );
  const weighted = past.map((row, i) => ({ ...row, w: i % 3 }));
  const copies = weighted.flatMap((row) => Array(row.w).fill(row));
  expect(r.evaluate(model, weighted, { weights: "w" }).rmse).toBeCloseTo(r.evaluate(model, copies).rmse, 12);
});

describe("an interval", () => {
  test("holds its share of new rows, says so, and never crosses", async () => {
    const model = await fit(prices(1000), { quantile: [0.9, 0.1] });
    expect(model.data.label.quantiles).toEqual([0.1, 0.5, 0.9]);
    for (const coverage of [model.data.decision.coverage, r.evaluate(model, later).coverage])
      expect(Math.abs(coverage - 0.8)).toBeLessThan(0.035);
    // The lines meet at a = −1.
    const { amount, quantiles } = model.decide([-3, -1, 2].map((a) => ({ a, b: 0, c: 0 })));
    expect(amount).toEqual(quantiles[1]);
    for (const i of [0, 1, 2]) expect(quantiles[0][i] <= amount[i] && amount[i] <= quantiles[2][i]).toBe(true);
    expect(model.predictOne({ a: 2, b: 0, c: 0 })).toMatchObject({
      label: amount[2],
      quantiles: { 0.9: quantiles[2][2] },
    });
  });

  test("may have a constant end", async () => {
    const mostlyZero = past.map((row, i) => ({ ...row, price: i % 3 ? row.price : 0 }));
    const { quantiles } = (await fit(mostlyZero, { quantile: [0.05, 0.95] })).decide(past);
    expect(Math.max(...quantiles[0].map(Math.abs))).toBeLessThan(1e-6);
  });
});

test("huber shrugs off outlying labels, and a tail lowers the worst errors", async () => {
  const spoilt = past.map((row, i) => (i % 20 ? row : { ...row, price: 5000 }));
  expect(r.evaluate(await fit(spoilt, { preset: "huber" }), later).r2).toBeGreaterThan(0.9);
  const skewed = past.map((row, i) => ({ ...row, price: row.price + (i % 12 ? 0 : 30) }));
  const worst = async (options) =>
    mean(
      errorsOf(await fit(skewed, options), skewed)
        .map((e) => e * e)
        .sort((a, b) => b - a)
        .slice(0, 30),
    );
  expect(await worst({ tail: 0.1 })).toBeLessThan(0.6 * (await worst({})));
});

test("guards hold for an amount", async () => {
  const slope = async (options) =>
    (await fit(past, options)).coefficients()[0].terms.find(({ name }) => name === "b")?.coefficient ?? 0;
  expect(await slope({})).toBeCloseTo(-5, 0);
  expect(await slope({ signs: { b: 1 } })).toBeCloseTo(0, 5);
  expect(await slope({ noise: { b: 1 } })).toBeGreaterThan(-3.5);
  expect(await slope({ shift: 0.05 })).toBeCloseTo(-5, 0);
});

test("an exposure scales the count, in training, folds and scoring", async () => {
  const rows = policies(1500);
  const model = await fit([...rows, { ...rows[0], years: 0, claims: 0 }], { exposure: "years" });
  const [{ intercept, terms }] = model.coefficients();
  expectNear([intercept, terms[0].coefficient], [-1, 0.5], 0.08);
  const [one, three] = model.predict([1, 3].map((years) => ({ a: 0, b: 0, c: 0, years })));
  expect(three).toBeCloseTo(3 * one, 12);
  const { deviance } = await r.validate(rows, { exposure: "years", threads });
  expect(deviance).toBeCloseTo(r.evaluate(model, rows).deviance, 1);
  expect(() => model.predict([{ a: 0, b: 0, c: 0 }])).toThrow(/no column "years"/);
});

test("leave-one-out is the loop over the rows", async () => {
  const [rows, options] = [past.slice(0, 20), { c: 1, scale: "none", tolerance: 1e-12 }];
  const errors = [];
  for (const [i, row] of rows.entries()) errors.push(errorsOf(await fit(rows.toSpliced(i, 1), options), [row])[0]);
  expect((await r.validate(rows, { ...options, folds: "loo", threads })).mae).toBeCloseTo(
    mean(errors.map(Math.abs)),
    4,
  );
});

test("a path, a search, an explanation and a comparison", async () => {
  const { points, metric } = await r.path(past, { norm: r.l1(), count: 6, threads });
  expect([metric, points[0].nonzeros < 3, points[5].nonzeros]).toEqual(["rmse", true, 3]);
  const model = await r.tune(past, { preset: "svr", threads });
  expect(Math.abs(model.data.tuning.score / r.evaluate(model, later).rmse - 1)).toBeLessThan(0.15);
  const [{ prediction, baseline, contributions, other }] = model.explain(later.slice(0, 1));
  expect(contributions.reduce((total, one) => total + one.contribution, baseline + other)).toBeCloseTo(prediction, 9);
  const { metrics } = r.compare(model, await fit(past, { ignore: ["b"] }), later);
  expect(metrics.find(({ metric }) => metric === "rmse").interval[1]).toBeLessThan(-2);
});

test("a search under nu-svr keeps each ν", async () => {
  const { candidates } = (await r.tune(past, { grid: { nu: [0.2, 0.6], c: [1, 10] }, threads })).data.tuning;
  expect(candidates.map(({ options }) => `${options.nu} ${options.c}`)).toEqual(["0.2 1", "0.2 10", "0.6 1", "0.6 10"]);
});

test.each([
  [{ preset: "poisson" }, { price: -1 }, /row 0.*-1 is negative/],
  [{ logLabel: true }, { price: 0 }, /has no logarithm/],
  [{ task: "regression" }, { price: "high" }, /"high" is not a finite number; regression needs a number/],
  [{}, { price: null }, /the label is empty/],
  [{ exposure: "a" }, { a: 0 }, /exposure of 0/],
  [{ exposure: "a" }, { a: -1 }, /the exposure is -1/],
  [{ preset: "ridge", exposure: "a" }, {}, /exposure needs the preset or the loss poisson/],
  [{ task: "regression", preset: "c-svm" }, {}, /c-svm is for classification/],
  [{ task: "regression", targetRecall: 0.9 }, {}, /targetRecall is for classification/],
  [{ task: "regression", spec: { risk: r.hinge(1) } }, {}, /needs a loss that suits regression/],
  [{ preset: "ridge", quantile: 0.9 }, {}, /not quantile/],
  [{ quantile: 90 }, {}, /above 0 and below 1/],
  [{ norm: r.l1(), c: 1e-9 }, {}, /ended trivial/],
])("%j with %j is refused", (options, change, message) =>
  expect(fit(past.with(0, { ...past[0], ...change }), options)).rejects.toThrow(message),
);

test("a label of one value is refused", () =>
  expect(
    fit(
      past.map((row) => ({ ...row, price: 3.5 })),
      { task: "regression" },
    ),
  ).rejects.toThrow("only the value 3.5"));
