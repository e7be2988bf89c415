import { expect, test } from "vitest";
import { evaluate, fit, l1, loadModel, tune, validate } from "../../dist/index.js";
import { choose } from "../../src/selection/tuning/choose.js";
import { fixture, loans, mean } from "./tables.js";

const small = { preset: "logistic", c: [0.01, 1] };

/** Label, score and probability tell one story. */
function expectAgreement(model, rows, threshold) {
  const { classes, score, probability } = model.decide(rows);
  const order = [...score.keys()].sort((a, b) => score[a] - score[b]);
  for (const [k, i] of order.entries()) {
    if (k > 0 && score[i] > score[order[k - 1]] + 1e-9)
      expect(probability[i]).toBeGreaterThan(probability[order[k - 1]]);
    expect([+(score[i] >= 0), +(probability[i] >= threshold)]).toEqual([classes[i], classes[i]]);
  }
}

test("P7: probabilities follow the scores, whatever the seed", async () => {
  const overlap = await fixture("pitfalls/overlap.csv");
  const options = { preset: "c-svm", c: 0.01, scale: "none" };
  for (const seed of [0, 1, 2, 3, 4]) {
    const model = await fit(overlap, { ...options, calibrate: true, seed });
    const [{ objective, w }] = model.data.classifiers;
    expect(objective).toBeCloseTo(0.53586235, 6);
    expect([w[0].toFixed(4), w[1].toFixed(4)]).toEqual(["0.2827", "0.2199"]);
    expect(evaluate(model, overlap).auc).toBeCloseTo(0.7755556, 6);
    expectAgreement(model, overlap, 0.5);
  }
  const plain = await fit(overlap, options);
  expect(() => plain.probability(overlap)).toThrow(/not calibrated/);
});

test("P7: class weights move the threshold, and leave the probabilities true", async () => {
  const rows = await fixture("pitfalls/imbalanced.csv");
  const model = await fit(rows, { preset: "c-svm", classWeights: "balanced", scale: "none", calibrate: true });
  expectAgreement(model, rows, 0.1);
  expect(Math.abs(mean(model.probability(rows)) - 0.1)).toBeLessThan(0.02);
});

test("P13: tune reduces its folds for a rare class, or refuses them", async () => {
  const rare = await fixture("pitfalls/rare.csv");
  await expect(tune(rare, { folds: 5 })).rejects.toThrow(/use at most 2 folds/);
  const { tuning } = (await tune(rare)).data;
  expect(tuning.folds).toBe(2);
  expect(tuning.candidates[tuning.chosen].score).toBeGreaterThan(0.5);
});

test("the default search gives a cheap, calibrated decision that survives saving", async () => {
  const costs = { missed: 5, falseAlarm: 1 };
  const [model, fresh] = [await tune(loans(1000), { costs }), loans(5000, 2)];
  const families = new Set(
    model.data.tuning.candidates
      .map(({ family }) => family)
      .join(" ")
      .split(/[ ,:]+/),
  );
  for (const word of ["logistic", "l2", "l1", "curves", "pairs"]) expect(families).toContain(word);
  expect(model.data.tuning.candidates[model.data.tuning.chosen].status).toBe("optimal");

  const { auc, cost, meanProbability, rate } = evaluate(model, fresh);
  expect(Math.abs(auc - model.data.tuning.score)).toBeLessThan(0.03);
  expect(Math.abs(meanProbability - rate)).toBeLessThan(0.03);
  expect(cost).toBeLessThan(0.75 * evaluate(await fit(loans(1000)), fresh, { costs }).cost);
  expectAgreement(model, fresh.slice(0, 300), 1 / 6);
  expect(loadModel(JSON.stringify(model)).decide(fresh)).toEqual(model.decide(fresh));
});

test("a target recall holds on new rows", async () => {
  const model = await tune(loans(2000), { grid: small, targetRecall: 0.9 });
  expect(Math.abs(evaluate(model, loans(5000, 2)).recall - 0.9)).toBeLessThan(0.03);
});

test("row weights count in the probabilities", async () => {
  const rows = loans(600).map((row) => ({ weight: row.outcome === "good" ? 6 : 1, ...row }));
  const { meanProbability, rate } = evaluate(await tune(rows, { grid: small, weights: "weight" }), rows);
  expect(rate).toBeLessThan(0.08);
  expect(Math.abs(meanProbability - rate)).toBeLessThan(0.005);
});

test("with many classes, the label has the highest score and the highest probability", async () => {
  const rows = loans(400).map((row) => (row.age > 52 ? { ...row, outcome: "early" } : row));
  const model = await tune(rows, { grid: small, metric: "logLoss" });
  const [{ classes, probability }, all] = [model.decide(rows), model.probabilities(rows)];
  for (const i of rows.keys()) {
    const own = all.map((ofClass) => ofClass[i]);
    expect([own.indexOf(Math.max(...own)), Math.max(...own)]).toEqual([classes[i], probability[i]]);
    expect(3 * mean(own)).toBeCloseTo(1, 12);
  }
  for (const [k, label] of model.classes.entries())
    expect(Math.abs(mean(all[k]) - mean(rows.map(({ outcome }) => +(outcome === label))))).toBeLessThan(0.02);
});

test("a trivial or unbounded candidate is shown as such, and never wins", async () => {
  const { tuning } = (await tune(loans(200), { grid: { nu: [0.01, 0.5, 0.99] } })).data;
  expect(tuning.candidates.map(({ status }) => status)).toEqual(["unbounded", "optimal", "trivial"]);
  expect(tuning.chosen).toBe(1);
});

test("a tie goes to the simpler candidate, and a NaN never wins", () => {
  const contender = (nonzeros, family, ...values) => ({ nonzeros, family, values });
  const best = contender(9, 0, 0.8, 0.9, 0.85);
  expect(choose([best, contender(3, 1, 0.803, 0.895, 0.85)])).toBe(1);
  expect(choose([best, contender(3, 1, 0.799, 0.899, 0.849)])).toBe(0);
  expect(choose([contender(12, 0, 0.803, 0.895, 0.85), best])).toBe(0);
  expect(choose([contender(9, 0, 0.803, 0.895, 0.85), best])).toBe(0);
  expect(choose([contender(1, 1, 1, 1, Number.NaN), best])).toBe(1);
  expect(choose([contender(1, 1, Number.NaN, Number.NaN), { nonzeros: 0, family: 0 }])).toBe(-1);
});

test("with a kernel, its width and C are searched", async () => {
  const ring = loans(150).map(({ debt, age }) => ({ debt, age, far: Math.hypot(10 * debt - 4, age / 10 - 4) > 1.2 }));
  const { tuning } = (await tune(ring, { kernel: "rbf", folds: 2 })).data;
  expect(new Set(tuning.candidates.map(({ options }) => options.gamma)).size).toBe(3);
  expect(tuning.score).toBeGreaterThan(0.95);
});

test("a candidate that has a model in every fold, but none on all rows, gives way", async () => {
  // Each half of the rows parts, and the whole does not.
  const rows = loans(24).map(({ income, debt, age }, i) => ({ income, debt, age, part: i % 2, y: +(i % 4 < 2) }));
  const wide = rows.map((row, i) => ({
    ...Object.fromEntries([1, 2, 3, 4, 5].map((k) => [k, Math.sin(k * i * i)])),
    ...row,
  }));
  const options = { label: "y", group: "part", folds: 2 };
  expect((await validate(wide, { ...options, nu: 0.01 })).rows).toBe(24);
  await expect(tune(wide, { ...options, grid: { nu: 0.01 } })).rejects.toThrow(/no candidate.*ended trivial/);
});

test("many classes of few rows each get only the plain line", async () => {
  const rows = Array.from({ length: 210 }, (_, i) => ({
    x: (i % 21) + Math.sin(i),
    y: Math.cos(i),
    label: `c${i % 21}`,
  }));
  const { candidates } = (await tune(rows, { folds: 2, threads: 1 })).data.tuning;
  expect([...new Set(candidates.map(({ family }) => family))]).toEqual(["logistic, l2"]);
});

test("a fixed option narrows the search", async () => {
  const { candidates } = (await tune(loans(100), { preset: "logistic", norm: l1() })).data.tuning;
  expect([...new Set(candidates.map(({ family }) => family))]).toEqual(["logistic, l1"]);
});

test.each([
  [{ grid: { nu: [0.01, 0.99] } }, /no candidate of 2 gave a model/],
  [{ grid: [] }, /grid is empty/],
  [{ grid: { c: [] } }, /no value for c/],
  [{ grid: { C: [1] } }, /it can vary preset/],
  [{ grid: { c: [-1] } }, /above 0/],
  [{ grid: { preset: "logistic", nu: [0.5] } }, /do not take it/],
  [{ grid: { c: [1] }, c: 2 }, /both fixed and in the grid/],
  [{ grid: { norm: [null] } }, /must be an object/],
  [{ timeLimit: 1e-6 }, /time limit ran out/],
  [{ metric: "cost" }, /needs the cost/],
  [{ metric: "f1" }, /must be one of auc/],
  [{ costs: { missed: -5, falseAlarm: 1 } }, /above 0/],
  [{ folds: "loo" }, /only validate/],
  [{ group: "regoin" }, /did you mean "region"/],
])("%j is refused", (options, message) => expect(tune(loans(200), options)).rejects.toThrow(message));
