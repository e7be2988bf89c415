import { describe, expect, test } from "vitest";
import {
  ball,
  cvar,
  cvarNorm,
  fit,
  l1,
  l2,
  meanStdDev,
  path,
  scenarios,
  tune,
  validate,
  worstCase,
} from "../../dist/index.js";
import { readTable } from "../../dist/node.js";
import { makeFolds, split } from "../../src/selection/validation/folds.js";
import { leaveOneOut } from "../../src/selection/validation/leave-one-out.js";
import { trainingSetOf } from "../../src/tasks/training-set.js";
import { inProject } from "../tables/support.js";
import { fixture, loans } from "./tables.js";

const numeric = (count) =>
  loans(count).map(({ income, debt, age, outcome }, i) => ({
    income: income / 9000,
    debt: 10 * debt,
    age: age / 10,
    weight: 1 + (i % 2),
    outcome,
  }));

describe("leave-one-out equals the brute-force loop", () => {
  const rows = numeric(61);
  const regularizer = [ball(l2())];
  const groups = [0, 1].map((k) => rows.map((_, i) => (i % 2 === k ? 1 / (31 - k) : 0)));
  test.each([
    ["c-svm", { preset: "c-svm" }, true],
    ["weighted squared hinge", { weights: "weight" }, true],
    ["balanced c-svm", { preset: "c-svm", classWeights: "balanced" }, true],
    ["cvar", { spec: { risk: cvar(0.55), regularizer } }, true],
    ["cvar, where b is not unique", { spec: { risk: cvar(1 - 26 / 60), regularizer } }, true],
    ["cvar under the CVaR norm", { nu: 0.45, norm: cvarNorm(0.5) }, true],
    ["the kernel SVM", { kernel: "rbf", gamma: 0.2 }, true],
    ["logistic, where every row counts", { preset: "logistic" }, false],
    ["a risk that is not monotone", { spec: { risk: meanStdDev(0.9), regularizer } }, false],
  ])("%s", async (_, model, saves) => {
    const options = { scale: "none", tolerance: 1e-9, ...(model.weights ? {} : { ignore: ["weight"] }), ...model };
    const { scores, fits, trainingErrors } = await leaveOneOut(trainingSetOf(rows, { ...options, threads: 1 }), 0);
    let errors = 0;
    for (const [i, row] of rows.entries()) {
      const others = rows.toSpliced(i, 1);
      const without = await fit(others, options);
      expect(scores[i]).toBeCloseTo(without.score([row])[0], 3);
      errors += without.predict(others).filter((label, k) => label !== others[k].outcome).length;
    }
    expect(trainingErrors).toBe(errors);
    expect(fits < rows.length).toBe(saves);
  });

  test("scenarios follow their rows", async () => {
    const spec = (probabilities) => ({
      risk: worstCase({ type: "hinge", t: 20 }, scenarios(probabilities)),
      regularizer,
    });
    const options = { scale: "none", ignore: ["weight"], tolerance: 1e-9 };
    const { scores } = await leaveOneOut(trainingSetOf(rows, { ...options, spec: spec(groups), threads: 1 }), 0);
    const rest = [groups[0].slice(1).map((p) => (p * 31) / 30), groups[1].slice(1)];
    expect(scores[0]).toBeCloseTo((await fit(rows.slice(1), { ...options, spec: spec(rest) })).score(rows)[0], 3);
    expect((await validate(rows, { ...options, spec: spec(groups) })).rows).toBe(61);
  });
});

test("each fold is prepared and fitted without its rows", async () => {
  const rows = loans(120).map((row, i) => ({ ...row, income: i % 7 ? row.income : null, age: i ? row.age : 1e4 }));
  const truth = Int32Array.from(rows, ({ outcome }) => +(outcome === "bad"));
  const folds = makeFolds({ classes: ["good", "bad"], truth }, { count: 3, seed: 4 });
  const options = { preset: "logistic", c: 0.05, classWeights: "balanced" };
  const { byFold, errors } = await validate(rows, { ...options, folds: 3, seed: 4 });
  for (const [fold, metrics] of byFold.entries()) {
    const [train, held] = Object.values(split(folds, [fold])).map((part) => Array.from(part, (i) => rows[i]));
    const predicted = (await fit(train, options)).predict(held);
    expect(metrics.errors).toBe(predicted.filter((label, i) => label !== held[i].outcome).length);
  }
  expect(errors).toBe(byFold.reduce((total, fold) => total + fold.errors, 0));
});

test("folds by group do not reward memorising a customer", async () => {
  // Each customer has four identical rows and a trait of their own, and the outcome has nothing to do with the columns.
  const rows = loans(60).flatMap((_, k) => Array(4).fill({ customer: `c${k}`, trait: `t${k}`, outcome: k % 2 }));
  expect((await validate(rows, { ignore: ["customer"] })).auc).toBeGreaterThan(0.99);
  expect((await validate(rows, { group: "customer" })).auc).toBeCloseTo(0.5, 6);
});

test("folds in time see a rule that has turned around", async () => {
  const day = (i) => new Date(Date.UTC(2024, 0, 1 + i)).toISOString().slice(0, 10);
  const flip = { bad: "good", good: "bad" };
  const rows = loans(300).map((row, i) => ({
    issued: day(i),
    ...row,
    outcome: i < 200 ? row.outcome : flip[row.outcome],
  }));
  const { byFold } = await validate(rows.toReversed(), { time: "issued", folds: 2 });
  expect(byFold.map(({ rows }) => rows)).toEqual([100, 100]);
  expect(byFold[0].auc).toBeGreaterThan(0.75);
  expect(byFold[1].auc).toBeLessThan(0.25);
});

test("P13: folds that the rare class cannot fill are refused or reduced", async () => {
  const rare = await fixture("pitfalls/rare.csv");
  await expect(validate(rare, { folds: 5 })).rejects.toThrow(/has only 2 rows; use at most 2 folds/);
  const notices = [];
  const { folds, byFold } = await validate(rare, { onNotice: (text) => notices.push(text) });
  expect([folds, notices.length]).toEqual([2, 1]);
  for (const { auc } of byFold) expect(auc).toBeGreaterThan(0.5);
  await expect(validate(loans(20).map((row) => ({ ...row, outcome: "good" })))).rejects.toThrow(/only the class/);
});

describe("a path", () => {
  const rows = loans(150);
  const specAt = (radius) => ({ risk: { type: "logistic", t: 1 }, regularizer: [ball(l1(), radius)] });
  test.each([
    ["c", { preset: "logistic", norm: l1() }, (c) => ({ c })],
    ["nu", { preset: "nu-svm" }, (nu) => ({ nu })],
    ["alpha", { nu: 0.5 }, (alpha) => ({ norm: cvarNorm(alpha) })],
    ["tau", { preset: "c-svm" }, (tau) => ({ norm: { type: "deltoidal", tau } })],
    ["p", {}, (p) => ({ norm: { type: "lp", p } })],
    ["shift", {}, (shift) => ({ shift })],
    ["radius", { spec: specAt(1) }, (radius) => ({ spec: specAt(radius) })],
  ])("over %s has the optima of separate fits", async (vary, options, at) => {
    const { points } = await path(rows, { ...options, vary, count: 4, folds: 0 });
    expect(new Set(points.map(({ value }) => value)).size).toBe(4);
    for (const { value, objective } of points) {
      const [alone] = (await fit(rows, { ...options, ...at(value) })).data.classifiers;
      expect(objective / alone.objective).toBeCloseTo(1, 5);
    }
  });

  test("validates as validate does, and goes on past a point with no model", async () => {
    const { points } = await path(rows, { vary: "nu", values: [0.99, 0.5, 0.01] });
    expect(points.map(({ status }) => status)).toEqual(["unbounded", "optimal", "trivial"]);
    expect(points[1].score).toBeCloseTo((await validate(rows, { nu: 0.5 })).auc, 3);
  });

  test("scores every ν, though a fold's own range of ν is another", async () => {
    const overlapping = await readTable(inProject("data/loans.csv"));
    const { points } = await path(overlapping, { preset: "nu-svm", count: 5 });
    for (const { score } of points) expect(score).toBeGreaterThan(0.75);
    expect((await tune(overlapping, { preset: "nu-svm", norm: l2() })).data.tuning.score).toBeGreaterThan(0.75);
    expect((await fit(overlapping, { nu: points[4].value, calibrate: true })).status).toBe("optimal");
  });

  test("has no C to vary on the worst pairs, and nor has a search", async () => {
    const options = { preset: "auc", tail: 0.9 };
    await expect(path(rows, options)).rejects.toThrow("no effect on the worst pairs");
    await expect(fit(rows, { ...options, c: 5 })).rejects.toThrow("no effect on the worst pairs");
    expect((await tune(rows, { ...options, norm: l2() })).data.tuning.candidates).toHaveLength(1);
  });

  test("names what can be varied", async () => {
    await expect(path(rows, { vary: "gama" })).rejects.toThrow(/give c, nu, alpha/);
    await expect(path(rows, { spec: specAt(1) })).rejects.toThrow(/risk.t, regularizer.0.radius/);
  });
});

test("leave-one-out leaves a row's copies out with it, so oversampled noise looks like noise", async () => {
  const noise = loans(60).map((row, i) => ({ ...row, outcome: i % 2 }));
  const { auc } = await validate([...noise, ...noise, ...noise], { kernel: "rbf", gamma: 20, folds: "loo" });
  expect(auc).toBeLessThan(0.7);
});
