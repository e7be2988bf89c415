import { expect, test } from "vitest";
import { evaluate, fit, solve } from "../../dist/index.js";
import { fixture, loans, mean } from "./tables.js";

const rows = loans(200);
const total = (values) => values.reduce((a, b) => a + b, 0);

test("coefficients in original units give the scores", async () => {
  const model = await fit(rows, { costs: { missed: 3, falseAlarm: 1 } });
  const [{ intercept, terms }] = model.coefficients();
  const valueIn = (row, name) => (name in row ? row[name] : +(name === `region=${row.region}`));
  for (const [i, score] of model.score(rows).entries())
    expect(intercept + total(terms.map(({ name, coefficient }) => coefficient * valueIn(rows[i], name)))).toBeCloseTo(
      score,
      9,
    );
  expect(
    terms
      .slice(0, 2)
      .map(({ name }) => name)
      .sort(),
  ).toEqual(["debt", "income"]);
});

test.each([
  ["a table", async () => rows],
  ["an unscaled table", async () => rows, { scale: "none" }],
  ["a LIBSVM file", () => fixture("pitfalls/clean.svm")],
  ["many levels", async () => rows.map((row, i) => ({ ...row, region: `r${i % 40}` }))],
])("contributions for %s add up to the score, and average to 0", async (_, load, options) => {
  const table = await load();
  const model = await fit(table, options);
  const explained = model.explain(table, { top: Infinity });
  for (const { score, baseline, contributions } of explained)
    expect(baseline + total(contributions.map(({ contribution }) => contribution))).toBeCloseTo(score, 9);
  expect(explained[0].baseline).toBeCloseTo(mean(model.score(table)), 9);
  for (const { column } of explained[0].contributions) {
    const own = explained.map((row) => row.contributions.find((one) => one.column === column)?.contribution ?? 0);
    expect(mean(own)).toBeCloseTo(0, 9);
  }
  for (const [i, { contributions, other }] of model.explain(table, { top: 1 }).entries()) {
    const [largest, ...rest] = explained[i].contributions;
    expect(contributions).toEqual([largest]);
    expect(other).toBeCloseTo(total(rest.map(({ contribution }) => contribution)), 9);
  }
});

test("with many classes, the predicted class's score is explained", async () => {
  const three = rows.map((row) => (row.age > 50 ? { ...row, outcome: "early" } : row));
  const explained = (await fit(three)).explain(three, { top: Infinity });
  for (const { other } of explained) expect(other).toBeCloseTo(0, 9);
  expect(explained.find((_, i) => rows[i].age > 60).contributions[0].column).toBe("age");
});

test("the heaviest rows have the largest multipliers, and keep their numbers past rows of weight 0", async () => {
  const table = rows.map(({ debt, outcome }, i) => ({ debt, weight: +(i % 5 > 0), outcome }));
  const model = await fit(table, { weights: "weight", scale: "none" });
  const data = { x: table.map(({ debt }) => [debt]), y: table.map(({ outcome }) => (outcome === "bad" ? 1 : -1)) };
  const { dual } = solve({ ...data, weights: table.map(({ weight }) => weight) }, model.data.classifiers[0].spec);
  const largest = [...dual.keys()].sort((a, b) => dual[b] - dual[a]).slice(0, 10);
  expect(model.data.explanation.heaviestRows[0].map(({ row }) => row)).toEqual(largest);
});

test("a group is measured as it would be alone", async () => {
  const model = await fit(rows, { calibrate: true });
  for (const { group, ...metrics } of evaluate(model, rows, { by: "region" }).groups)
    expect(
      evaluate(
        model,
        rows.filter(({ region }) => region === group),
      ),
    ).toMatchObject(metrics);
});
