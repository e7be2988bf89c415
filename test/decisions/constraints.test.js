// Constraints, whole columns, several kernels and pairs, in the terms of a table.
import { expect, test } from "vitest";
import * as r from "../../src/index.ts";
import { descriptionOf } from "../../src/model/description.ts";
import { randomFrom } from "../support/problems.js";

const { normal, pick } = randomFrom(3);
const rows = Array.from({ length: 240 }, () => {
  const [site, colour] = [pick(["north", "south"]), pick(["red", "green", "blue", "grey"])];
  const [income, age] = [50_000 + 9000 * (normal() + +(site === "north")), Math.round(40 + 9 * normal())];
  const score = (income - 54_000) / 6000 + (site === "north" ? 0.3 : 2) * normal();
  return { income, age, colour, site, outcome: score > 0 ? "yes" : "no" };
});
const base = { label: "outcome", preset: "logistic", threads: 1 };
const mean = (values) => values.reduce((total, value) => total + value, 0) / values.length;
const at = (site, values) => values.filter((_, i) => rows[i].site === site);
const linesOf = (model, heading) =>
  descriptionOf(model.data)
    .filter(([own]) => own === heading)
    .map(([, text]) => text);

test("a cap on the gap between groups holds, also for a column that is not learned from, and is checked on held-out rows", async () => {
  const gapOf = (model, scores = [...model.score(rows)]) => mean(at("north", scores)) - mean(at("south", scores));
  expect(gapOf(await r.fit(rows, { ...base, ignore: ["site"] }))).toBeGreaterThan(0.8);
  const model = await r.fit(rows, { ...base, ignore: ["site"], maxGap: { site: 0.3 } });
  expect(gapOf(model)).toBeCloseTo(0.3, 4);
  const [{ training, heldOut, price }] = r.loadModel(JSON.stringify(model)).data.training.constraints;
  expect(training).toBeCloseTo(0.3, 4);
  expect(Math.abs(heldOut - 0.3)).toBeLessThan(0.15);
  const looser = await r.fit(rows, { ...base, ignore: ["site"], maxGap: { site: 0.31 } });
  const fall = model.data.classifiers[0].objective - looser.data.classifiers[0].objective;
  expect(fall / 0.01 / price).toBeCloseTo(1, 1);
  expect(linesOf(model, "Constraint")[0]).toMatch(
    /at most 0.3: it is 0.3 on the training rows and .* on held-out rows, at a price/,
  );
});

test("a cap on a group's risk bounds its mean loss, and the model keeps nothing of the rows", async () => {
  const lossOf = (model) =>
    mean(
      at(
        "south",
        [...model.score(rows)].map((s, i) => Math.log1p(Math.exp(rows[i].outcome === "yes" ? -s : s))),
      ),
    );
  const max = 0.98 * lossOf(await r.fit(rows, base));
  const options = { ...base, maxRisk: [{ column: "site", group: "south", max }] };
  const model = await r.fit(rows, options);
  expect(lossOf(model)).toBeCloseTo(max, 4);
  expect(model.data.training.constraints[0].training).toBeCloseTo(max, 4);
  expect(model.data.classifiers[0].spec.constraints[0].rows).toEqual([]);
  await expect(r.fit(rows, { ...options, calibrate: true })).rejects.toThrow(/at the fitted intercept/);
  await expect(r.fit(rows, { ...base, maxRisk: [{ column: "site", max: 0.01 }] })).rejects.toThrow(/ended infeasible/);
});

test("a bound on a coefficient is in its column's own units", async () => {
  const model = await r.fit(rows, { ...base, bounds: { income: { max: 1e-4 }, age: { min: 0.05 } } });
  const [before, richer, older] = model.score(
    [{}, { income: 51_000 }, { age: 41 }].map((more) => ({ ...rows[0], income: 50_000, age: 40, ...more })),
  );
  expect([richer - before, older - before]).toEqual([expect.closeTo(0.1, 4), expect.closeTo(0.05, 4)]);
});

test("a grouped norm keeps or drops all levels of a category", async () => {
  const usedAt = async (c) => {
    const model = await r.fit(rows, { ...base, c, norm: r.grouped(r.l1()), features: ["income", "colour"] });
    return model.data.classifiers[0].w.filter(Boolean).length;
  };
  expect([await usedAt(0.05), await usedAt(5)]).toEqual([1, 5]);
});

test("several kernels see the columns that they name, tell their shares, and are saved", async () => {
  const kernels = [
    { type: "rbf", columns: "each" },
    { type: "linear", columns: ["colour", "Age"] },
  ];
  const model = await r.fit(rows, { label: "outcome", kernels, norm: r.l1(), c: 0.1, threads: 1 });
  expect(model.data.classifiers[0].kernel.kernels.map(({ columns }) => columns.length)).toEqual([1, 1, 4, 2, 5]);
  expect(linesOf(model, "Share")[0]).toMatch(/% for rbf on "?income/);
  expect(r.loadModel(JSON.stringify(model)).score(rows)).toEqual(model.score(rows));
});

test("the preset auc ranks as well as the SVM, and sets a threshold", async () => {
  const [auc, svm] = await Promise.all(["auc", "squared-svm"].map((preset) => r.fit(rows, { ...base, preset })));
  const [own, other] = [auc, svm].map((model) => r.evaluate(model, rows));
  expect(own.auc).toBeGreaterThan(other.auc - 0.003);
  expect(own.accuracy).toBeGreaterThanOrEqual(other.accuracy - 0.005);
});

test("a class of one row leaves a constraint unchecked on held-out rows, and the model is kept", async () => {
  const notices = [];
  const lone = rows.map((row, i) => ({ ...row, outcome: i === 0 ? "yes" : "no" }));
  const options = { ...base, maxGap: { site: 0.3 }, seed: 2, onNotice: (notice) => notices.push(notice) };
  const [constraint] = (await r.fit(lone, options)).data.training.constraints;
  expect(constraint).not.toHaveProperty("heldOut");
  expect(notices).toEqual([expect.stringContaining("not checked on held-out rows")]);
  await expect(r.fit(lone, { ...options, folds: 3 })).rejects.toMatchObject({ field: "folds" });
});
