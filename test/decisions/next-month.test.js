// What is done with a model once it is trained: budgets, gains, periods, another threshold, retraining and comparison.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import * as r from "../../src/index.js";
import { makeFolds, split } from "../../src/selection/validation/folds.js";
import { gainsOf } from "../../src/tasks/metrics/gains.js";
import { rank } from "../../src/tasks/metrics/ranking.js";
import { inProject, risksvm, scratchFolder } from "../tables/support.js";
import { randomNumbers } from "./random.js";
import { fixturePath, loans, mean } from "./tables.js";

const threads = 1;
const [past, later] = [loans(3000), loans(3000, 2)];
const logistic = await r.fit(past, { preset: "logistic" });
const flagged = (model, rows) => model.predict(rows).filter((label) => label === "bad").length;
const falseAlarmRate = ({ confusion: [[right, wrong]] }) => wrong / (right + wrong);

describe("a threshold from held-out scores", () => {
  test.each([0.05, 150])("keeps a budget of %d on new rows", async (budget) => {
    const model = await r.fit(past, { budget, threads });
    expect(model.data.decision.budget).toBe(0.05);
    expect(Math.abs(flagged(model, later) - 150)).toBeLessThan(35);
  });

  test("caps the false alarms", async () => {
    const model = await r.fit(past, { preset: "nu-svm", maxFalseAlarmRate: 0.1, threads });
    expect(Math.abs(falseAlarmRate(r.evaluate(model, later)) - 0.1)).toBeLessThan(0.02);
  });

  test("flags none of a tie that would break the budget", async () => {
    const rows = past.slice(0, 300).map(({ debt, outcome }) => ({ high: debt > 0.4, outcome }));
    expect(flagged(r.withThreshold(await r.fit(rows), { budget: 0.1 }, rows), rows)).toBe(0);
  });
});

describe("a saved threshold moves", () => {
  test("by costs without rows, leaving every probability as it was, however often", () => {
    const costs = { missed: 4, falseAlarm: 1 };
    const moved = r.withThreshold(r.withThreshold(logistic, { budget: 10 }, later), { costs });
    const [before, after] = [logistic, moved].map((model) => model.probability(later));
    expect(Math.max(...after.map((p, i) => Math.abs(p - before[i])))).toBeLessThan(1e-12);
    expect(flagged(moved, later)).toBe(before.filter((p) => p >= 0.2).length);
    expect(moved.data.decision).toEqual({ costs, shifts: [expect.closeTo(Math.log(1 / 4), 12)] });
  });

  test("by a budget without labels, and by a target with them", async () => {
    const plain = await r.fit(past);
    const unlabelled = later.map(({ outcome, ...row }) => row);
    expect(flagged(r.withThreshold(plain, { budget: 200 }, unlabelled), later)).toBe(200);
    expect(r.evaluate(r.withThreshold(plain, { targetRecall: 0.9 }, later), later).recall).toBeCloseTo(0.9, 2);
    expect(() => r.withThreshold(plain, { targetRecall: 0.9 }, unlabelled)).toThrow(/no column "outcome"/);
    expect(() => r.withThreshold(plain, {}, later)).toThrow(/give one of costs/);
  });
});

describe("gains", () => {
  test("are those of the sorted rows", () => {
    const { gini, auc, ks, lift, precisionAtK, rate } = r.evaluate(logistic, later, { top: 0.01 });
    const scores = logistic.score(later);
    const bad = [...later.keys()].sort((a, b) => scores[b] - scores[a]).map((i) => +(later[i].outcome === "bad"));
    const positives = rate * bad.length;
    let lead = 0;
    const leads = bad.map((is) => (lead += is ? 1 / positives : -1 / (bad.length - positives)));
    expect([gini, ks, precisionAtK, lift[1].lift, lift[9].recall]).toEqual(
      [2 * auc - 1, Math.max(...leads), mean(bad.slice(0, 30)), mean(bad.slice(300, 600)) / rate, 1].map((value) =>
        expect.closeTo(value, 10),
      ),
    );
  });

  test("have intervals that hold the truth 19 times in 20", () => {
    const { normal } = randomNumbers(1);
    const y = Int32Array.from({ length: 600 }, (_, i) => +(i % 4 === 0));
    // For normal scores one deviation apart, the Gini is 2Φ(1/√2) − 1 and KS is 2Φ(½) − 1.
    const held = Array.from({ length: 400 }, () => {
      const gains = gainsOf(rank({ scores: Float64Array.from(y, (shift) => shift + normal()), y }), y.length);
      const holds = ([low, high], truth) => +(low <= truth && truth <= high);
      return [holds(gains.giniInterval, 0.5205), holds(gains.ksInterval, 0.3829)];
    });
    for (const k of [0, 1]) expect(Math.abs(mean(held.map((both) => both[k])) - 0.95)).toBeLessThan(0.035);
  });
});

test("evaluate goes by the month or the quarter of a date", () => {
  const rows = later.slice(0, 200).map((row, i) => ({ ...row, issued: new Date(Date.UTC(2023, 11, 1 + i)) }));
  const groupsOf = (period) => r.evaluate(logistic, rows, { by: "issued", period }).groups;
  expect(groupsOf("quarter").map(({ group, rows }) => `${group} ${rows}`)).toEqual([
    "2023-Q4 31",
    "2024-Q1 91",
    "2024-Q2 78",
  ]);
  expect(groupsOf("month")[2]).toMatchObject({ group: "2024-02", auc: r.evaluate(logistic, rows.slice(62, 91)).auc });
});

test("folds by group and time train on neither the gap nor the groups that they judge", () => {
  const truth = Int32Array.from({ length: 400 }, (_, i) => i % 2);
  const [times, groups] = [Float64Array.from(truth.keys()), truth.map((_, i) => (i % 7 ? i >> 3 : 100 + (i % 3)))];
  const folds = makeFolds({ classes: ["no", "yes"], truth, times, groups }, { count: 3, gap: 20 });
  for (const [fold, start] of [100, 200, 300].entries()) {
    const { train, test } = split(folds, [fold]);
    const judged = new Set(test.map((i) => groups[i]));
    expect([...train]).toEqual([...truth.keys()].filter((i) => i < start - 20 && !judged.has(groups[i])));
  }
});

describe("a model's settings", () => {
  const rows = past.slice(0, 300);

  test.each([
    [r.fit, { preset: "nu-svm", norm: r.l1(), ignore: ["age"], signs: { debt: 1 }, targetRecall: 0.8 }],
    [r.fit, { spec: { risk: r.cvar(0.5), regularizer: [r.ball(r.l2(), 1)] }, scale: "none", positive: "good" }],
    [r.tune, { grid: { preset: "nu-svm", classWeights: "balanced" }, tolerance: 1e-6 }],
  ])("%#: train it again, on the same columns", async (command, options) => {
    const model = await command(rows, { ...options, threads });
    const wider = rows.map((row, i) => ({ ...row, extra: i % 7 }));
    const again = await r.fit(wider, { ...r.settingsOf(r.loadModel(JSON.stringify(model))), threads });
    expect(again.predict(later)).toEqual(model.predict(later));
  });

  test("are found in a file of version 1 too", async () => {
    const old = r.loadModel(readFileSync(fixturePath("models/version-1.json"), "utf8"));
    expect(r.settingsOf(old)).toMatchObject({ preset: old.data.training.preset, label: old.data.label.column });
  });
});

describe("a comparison", () => {
  test("tells a worse model from an equal one, and lists the flips", async () => {
    const [equal, worse] = await Promise.all([{}, { ignore: ["income"] }].map((options) => r.fit(past, options)));
    const aucOf = (other) => r.compare(logistic, other, later).metrics.find(({ metric }) => metric === "auc");
    expect(aucOf(equal).interval[0] * aucOf(equal).interval[1]).toBeLessThan(0);
    expect(aucOf(worse).interval[0]).toBeGreaterThan(0.03);
    expect(aucOf(worse).other).toBe(r.evaluate(worse, later).auc);
    const [now, before] = [logistic, worse].map((model) => model.predict(later));
    const { flips } = r.compare(logistic, worse, later);
    expect(flips.find(({ to }) => to === "bad").rows).toEqual([...now.keys()].filter((i) => now[i] < before[i]));
  });

  test("finds no difference at all in what a moved threshold leaves alone", () => {
    const { metrics } = r.compare(r.withThreshold(logistic, { budget: 0.05 }, past), logistic, later);
    for (const { difference, interval } of metrics.filter(({ metric }) => /auc|logLoss|brier|meanProb/.test(metric)))
      expect([difference, ...interval]).toEqual([0, 0, 0]);
  });

  test("refuses models of different classes", async () => {
    const other = await r.fit(past, { positive: "good" });
    expect(() => r.compare(logistic, other, later)).toThrow(/different questions/);
  });
});

test("the command moves a threshold, trains alike, and compares", () => {
  const [folder, data] = [scratchFolder(), inProject("data/loans.csv")];
  const run = (...args) => risksvm(folder, args).stdout;
  run("train", data, "--label", "status", "--preset", "logistic", "--norm", "l1");
  expect(run("evaluate", "model.json", data, "--budget", "5%", "--top", "20", "--out", "strict.json")).toMatch(
    /Precision +(\S+)\n[\s\S]*Precision at 20 +\1\n/,
  );
  run("train", data, "--like", "strict.json", "--out", "again.json");
  expect(JSON.parse(readFileSync(join(folder, "again.json"), "utf8")).decision.budget).toBe(0.05);
  expect(run("evaluate", "strict.json", data, "--against", "model.json")).toMatch(/\d+ from default to repaid/);
  const [header] = run("predict", "model.json", data, "--probabilities").split("\n");
  expect(header).toBe("prediction,score,probability,probability_repaid,probability_default");
});

test("a parsed model file is refused wherever a model is asked for", async () => {
  const [parsed, advice] = [logistic.data, /give what fit, tune or loadModel returned/];
  expect(() => r.evaluate(parsed, later)).toThrow(advice);
  expect(() => r.monitor(parsed, later)).toThrow(advice);
  expect(() => r.compare(logistic, parsed, later)).toThrow(advice);
  expect(() => r.withThreshold(parsed, { budget: 0.1 }, later)).toThrow(advice);
  await expect(r.exportModel(parsed, "js")).rejects.toThrow(advice);
});

test("an export refuses one name in place of a list", async () => {
  await expect(r.exportModel(logistic, "js", { without: "labels" })).rejects.toMatchObject({ field: "without" });
  await expect(r.exportModel(logistic, "sql", { keep: "id" })).rejects.toMatchObject({ field: "keep" });
});

test("periods read ambiguous dates in the order of the training rows", async () => {
  const rows = Array.from({ length: 40 }, (_, i) => ({
    x: Math.sin(i),
    day: `0${1 + (i % 9)}/0${1 + (i % 3)}/2024`,
    label: i % 2,
  }));
  const { groups } = r.evaluate(await r.fit(rows, { dateOrder: "dmy" }), rows, { by: "day", period: "month" });
  expect(groups.map(({ group }) => group)).toEqual(["2024-01", "2024-02", "2024-03"]);
});

test("a path over a loss's quantile stays between 0 and 1", async () => {
  const rows = Array.from({ length: 40 }, (_, i) => ({ x: Math.sin(i), label: Math.sin(i) + Math.cos(7 * i) }));
  const spec = { loss: r.pinball(0.5), risk: r.mean(), regularizer: [r.squared(r.l2(), 0.1)] };
  const { points } = await r.path(rows, { spec, vary: "tau", count: 3, folds: 0, threads });
  expect(points.map(({ value }) => value)).toEqual([0.25, 0.5, 0.75]);
});

test("on ten rows, the interval for accuracy is that of the paired t-test", async () => {
  const [other, rows] = [r.withThreshold(logistic, { budget: 0.9 }, past), later.slice(0, 10)];
  const label = logistic.data.label.column;
  const [own, theirs] = [logistic, other].map((model) =>
    model.predict(rows).map((one, i) => +(one === rows[i][label])),
  );
  const differences = own.map((hit, i) => hit - theirs[i]);
  const error = Math.sqrt(mean(differences.map((one) => (one - mean(differences)) ** 2)) / 9);
  const { interval } = r.compare(logistic, other, rows).metrics.find(({ metric }) => metric === "accuracy");
  expect((interval[1] - interval[0]) / 2 / error).toBeCloseTo(2.262, 2);
});
