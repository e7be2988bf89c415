import { expect, test } from "vitest";
import * as r from "../../src/index.js";
import { readings, rowsOf, threads } from "./support.js";

const options = { task: "anomaly", threads };
const [past, later] = [readings(600), readings(4000, 2)];
const model = r.loadModel(JSON.stringify(await r.fit(past, options)));
const odd = [
  { a: 0, b: 100, c: 6 },
  { a: 2, b: 70, c: 0 },
  { a: 40, b: 100, c: -30 },
];

test.each([0.01, 0.05, 0.2])("ν = %d is the share of alarms on new rows", async (nu) => {
  const { alarmRate } = r.evaluate(await r.fit(past, { ...options, nu }), later);
  expect(Math.abs(alarmRate - nu)).toBeLessThan(2.5 * Math.sqrt(nu / past.length));
});

test("odd rows of the training file itself are found, among many columns too", async () => {
  const wide = rowsOf(300, 1, ({ normal }, i) =>
    Object.fromEntries([..."abcdefghijkl"].map((name) => [name, normal() * (i < 6 ? 3 : 1)])),
  );
  const found = (await r.fit(wide, options)).predict(wide);
  expect(found.slice(0, 6)).toEqual(Array(6).fill("anomaly"));
  expect(Math.abs(found.filter((label) => label === "anomaly").length - 15)).toBeLessThan(7);
});

test("a higher score is more unusual, and the columns behind it are named", () => {
  const usual = { a: 0, b: 100, c: 0 };
  expect(model.predict([usual, ...odd])).toEqual(["normal", "anomaly", "anomaly", "anomaly"]);
  expect(Math.min(...model.score(odd))).toBeGreaterThanOrEqual(0);
  const leading = model.explain(odd, { top: 2 }).map(({ score, baseline, contributions, other }) => {
    expect(other).toBeLessThan(0.2 * (score - baseline));
    return contributions
      .filter((one) => one.contribution > 0.1 * (score - baseline))
      .map(({ column }) => column)
      .sort();
  });
  expect(leading).toEqual([["c"], ["a", "b"], ["a", "c"]]);
});

test.each([
  [0, 1],
  [1, -1],
  ["fine", "fault"],
])("the labels %j and %j judge, and are never learned from", async (normal, strange) => {
  const labelled = past
    .slice(0, 200)
    .map((row, i) => (i % 25 ? { ...row, label: normal } : { ...row, c: 4 + i / 20, label: strange }));
  const own = await r.fit(labelled, options);
  expect(own.data.preparation.features).toHaveLength(3);
  expect(r.evaluate(model, labelled, { label: "label" })).toMatchObject({ recall: 1, rate: 0.04 });
  expect((await r.validate(labelled, options)).auc).toBeGreaterThan(0.8);
});

test("a search needs a label, and keeps ν", async () => {
  await expect(r.tune(past, options)).rejects.toThrow(/without a label/);
  const labelled = past
    .slice(0, 200)
    .map((row, i) => ({ ...row, c: i % 20 ? row.c : 4 + i / 20, fault: i % 20 === 0 }));
  const { data } = await r.tune(labelled, { ...options, label: "fault" });
  expect([data.tuning.candidates.length, data.decision.budget]).toEqual([3, 0.05]);
});

test("without a label there are still folds, paths, another threshold and the same settings again", async () => {
  const rows = past.slice(0, 200);
  expect(Math.abs((await r.validate(rows, { ...options, nu: 0.1 })).alarmRate - 0.1)).toBeLessThan(0.04);
  expect((await r.path(rows, { ...options, count: 3 })).points.map(({ status }) => status)).toEqual(
    Array(3).fill("optimal"),
  );
  expect(r.evaluate(r.withThreshold(model, { budget: 0.02 }, later), later).alarmRate).toBe(0.02);
  expect((await r.fit(past, { ...r.settingsOf(model), threads })).score(odd)).toEqual(model.score(odd));
  expect(() => model.probability(odd)).toThrow(/no probabilities/);
});
