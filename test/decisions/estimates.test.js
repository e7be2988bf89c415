// An estimate is for new rows, and a model that has learned nothing is no success.
import { describe, expect, test } from "vitest";
import { evaluate, exportModel, fit, loadModel, tune, validate } from "../../src/index.js";
import { descriptionOf } from "../../src/model/description.js";
import { fitSet } from "../../src/selection/fit.js";
import { copiesOf } from "../../src/selection/validation/copies.js";
import { calibrate } from "../../src/tasks/decision/calibrate.js";
import { trainingSetOf } from "../../src/tasks/training-set.js";
import { rowsOf, threads } from "../tasks/support.js";
import { randomNumbers } from "./random.js";
import { loans, mean } from "./tables.js";

const summaryOf = (model) => descriptionOf(model.data).join("\n");

/** Classes about the corners of a circle, the later ones rarer. */
const corners = (count, classes, seed = 2) =>
  rowsOf(count, seed, ({ uniform, normal }) => {
    const k = Math.floor(classes * uniform() ** 1.3);
    const angle = (2 * Math.PI * k) / classes;
    return { a: 2 * Math.cos(angle) + normal(), b: 2 * Math.sin(angle) + normal(), y: `class ${k}` };
  });

describe("copies stay in one fold", () => {
  const noise = (count, seed, y) =>
    rowsOf(count, seed, ({ normal, uniform }) => ({
      a: normal(),
      b: normal(),
      c: normal(),
      d: normal(),
      e: "pqr"[Math.floor(3 * uniform())],
      y,
    }));

  test.each([
    [
      "a rare class was oversampled",
      [
        ...noise(180, 1, 0),
        ...Array(9)
          .fill(noise(20, 2, 1))
          .flat(),
      ],
    ],
    ["a join tripled every row", [...noise(60, 3, 0), ...noise(60, 4, 1)].flatMap((row) => [row, row, row])],
  ])("so noise promises nothing where %s", async (_, rows) => {
    const { auc } = await validate(rows, { kernel: "rbf", gamma: 2, c: 10, threads });
    expect(auc).toBeLessThan(0.68);
  });

  test("and so do those of a text", () => {
    const words = ["late", "broken", "fine", "cheap", "again", "never", "parcel", "refund"];
    const reviews = rowsOf(60, 1, ({ uniform }, i) => ({
      review: Array.from({ length: 12 }, () => words[Math.floor(8 * uniform())]).join(" "),
      y: i % 2,
    }));
    expect(copiesOf(trainingSetOf([...reviews, reviews[7]], { text: ["review"] })).at(-1)).toBe(7);
  });

  test("but rows of a few categories, and cases that only look alike, are no copies", () => {
    const level = (uniform, count) => `v${Math.floor(count * uniform())}`;
    const grid = rowsOf(600, 1, ({ uniform }) => {
      const [a, b, c] = [level(uniform, 4), level(uniform, 5), level(uniform, 6)];
      return { a, b, c, y: a < b };
    });
    const shops = noise(50, 5, 0);
    const visits = rowsOf(500, 6, ({ uniform }, i) => ({ ...shops[i % 50], y: uniform() < 0.4 }));
    for (const rows of [grid, visits]) expect(copiesOf(trainingSetOf(rows))).toBeUndefined();
  });
});

describe("in time", () => {
  const day = (i) => new Date(Date.UTC(2024, 0, 1 + i)).toISOString().slice(0, 10);
  const dated = (change) => loans(360).map((row, i) => ({ day: day(i), ...row, ...change(i) }));

  test.each([
    ["a period has one class", (i) => i >= 120 && i < 180 && { outcome: "good" }],
    ["only one period has both", (i) => i >= 120 && { outcome: "good" }],
    ["the first period has one class", (i) => i < 70 && { outcome: "good" }],
  ])("tune gives an estimate though %s", async (_, change) => {
    const grid = { preset: "logistic", norm: { type: "l1" }, c: [1e-4, 0.3, 3] };
    const { tuning } = (await tune(dated(change), { time: "day", grid, threads })).data;
    expect(tuning.score).toBeGreaterThan(0.7);
  });

  test("folds tell their dates", async () => {
    const { byFold } = await validate(dated(Object), { time: "day", folds: 2, gap: 10, threads });
    expect(byFold.map(({ from, to }) => [from, to])).toEqual([
      [day(120), day(239)],
      [day(240), day(359)],
    ]);
  });
});

test.each([
  ["an amount", (row, i) => (row.outcome === "bad" ? 100 + i : 0)],
  ["a word that is else empty", (row, i) => (row.outcome === "bad" ? ["sold", "court"][i % 2] : null)],
])("tune and validate name %s that gives the label away", async (_, leak) => {
  const rows = loans(200).map((row, i) => ({ recovery: leak(row, i), ...row }));
  expect(summaryOf(await tune(rows, { grid: { c: 1 }, threads }))).toMatch(/"recovery" alone separates/);
  expect((await validate(rows, { threads })).leaks).toEqual(["recovery"]);
  const sorted = loans(200).sort((a, b) => a.outcome.localeCompare(b.outcome));
  expect((await validate(sorted, { threads })).leaks).toBeUndefined();
});

test("the AUC of many classes is that of their probabilities", async () => {
  const rows = corners(400, 5);
  const model = await fit(rows, { calibrate: true, threads });
  const byPairs = model.probabilities(rows).map((p, k) => {
    const [own, rest] = [true, false].map((side) => [...p].filter((_, i) => (rows[i].y === model.classes[k]) === side));
    return mean(own.map((high) => mean(rest.map((low) => +(high > low)))));
  });
  expect(evaluate(model, rows).auc).toBeCloseTo(mean(byPairs), 10);
  expect(evaluate(await fit(rows, { threads }), rows).auc).toBeCloseTo(mean(byPairs), 1.7);
});

test.each([1, 2])("a class of %i rows stops neither calibration nor tuning", async (count) => {
  const rows = [...corners(150, 3), ...rowsOf(count, 1, ({ normal }) => ({ a: 9 + normal(), b: 9, y: "odd" }))];
  for (const model of [await fit(rows, { calibrate: true, threads }), await tune(rows, { grid: { c: 1 }, threads })]) {
    expect(evaluate(model, rows).logLoss).toBeLessThan(0.45);
    expect(mean(model.probabilities(rows).at(-1))).toBeLessThan(0.03);
  }
});

describe("a time limit", () => {
  test.each([{ targetRecall: 0.9 }, { kernel: "rbf" }, {}])("never leaves a constant model, with %j", (options) =>
    expect(fit(loans(400), { ...options, timeLimit: 1e-9 })).rejects.toThrow(/time limit ran out/),
  );

  test("gives way, if the fit has no model by then and time was kept for its folds", async () => {
    const { model } = await fitSet({ ...trainingSetOf(loans(400), { timeLimit: 1e-9 }), reserve: 60 });
    expect(model.status).toBe("optimal");
  });

  test("is passed on from the classes that do not need their share", async () => {
    // One thread's first solve is cold, and takes far longer than a 300th of the limit.
    const model = await fit(
      corners(900, 300).map((row, i) => ({ ...row, y: `c${i % 300}` })),
      { timeLimit: 20, threads },
    );
    expect(model.status).toBe("optimal");
  });
});

describe("calibration", () => {
  test.each([1, 8])("is not spoilt by %i outlying scores", (count) => {
    const { uniform, normal } = randomNumbers(1);
    const scores = Float64Array.from({ length: 600 }, normal);
    const truth = Int32Array.from(scores, (score) => +(uniform() < 1 / (1 + Math.exp(1 - 2 * score))));
    const clean = calibrate({ scores: [scores], truth });
    const { slope, biases } = calibrate({ scores: [scores.map((s, i) => (i < count ? (-1) ** i * 1e4 : s))], truth });
    expect(Math.abs(slope - clean.slope) + Math.abs(biases[1] - clean.biases[1])).toBeLessThan(0.15);
  });

  test("survives an outlier that is not scaled", async () => {
    const rows = loans(400).map((row) => ({ ...row, income: row.income / 9000, debt: 10 * row.debt }));
    const outlying = rows.with(0, { ...rows[0], income: 1e4, outcome: "good" });
    const [clean, spoilt] = await Promise.all(
      [rows, outlying].map((some) => fit(some, { scale: "none", calibrate: true, threads })),
    );
    expect(evaluate(spoilt, rows).logLoss).toBeLessThan(evaluate(clean, rows).logLoss + 0.01);
  });

  test("leaves plain logistic its own probabilities, which an export may drop", async () => {
    const rows = loans(300).map(({ income, debt, outcome }) => ({ income, debt, y: +(outcome === "bad") }));
    const plain = loadModel(JSON.stringify(await fit(rows, { preset: "logistic" })));
    expect(plain.probability(rows)[0]).toBeCloseTo(1 / (1 + Math.exp(-plain.score(rows)[0])), 14);
    const calibrated = await fit(rows, { preset: "logistic", calibrate: true, threads });
    expect(calibrated.probability(rows)).toEqual(plain.probability(rows));
    expect(await exportModel(plain, "liblinear")).toMatch(/^solver_type/);
    expect((await fit(rows, { preset: "logistic", classWeights: "balanced" })).data.calibration).toBeUndefined();
    // A penalty this strong leaves the odds far too flat, and then calibration does mend them.
    const flat = { preset: "logistic", c: 1e-3, threads };
    const [before, after] = [await fit(rows, flat), await fit(rows, { ...flat, calibrate: true })];
    expect(evaluate(after, rows).logLoss).toBeLessThan(evaluate(before, rows).logLoss - 0.05);
  });
});

test.each([{}, { calibrate: true }])(
  "the summary tells of a rare class that is not caught, with %j",
  async (options) => {
    const rows = rowsOf(1000, 1, ({ normal, uniform }) => {
      const fraud = uniform() < 0.03;
      return { amount: normal() + fraud, fraud };
    });
    expect(summaryOf(await fit(rows, { ...options, threads }))).toMatch(
      /catches 0% of the rare class true; .*costs.*target/,
    );
    expect(summaryOf(await fit(rows, { targetRecall: 0.8, threads }))).not.toMatch(/rare class/);
    expect(summaryOf(await fit(loans(300), { ...options, threads }))).not.toMatch(/rare class/);
  },
);

test.each(["bad", "good"])("the class %s with no weight is blamed on the weights", (empty) => {
  const rows = loans(40).map((row) => ({ w: +(row.outcome !== empty), ...row }));
  return expect(fit(rows, { weights: "w" })).rejects.toThrow(`every row of the class "${empty}" has a weight of 0`);
});
