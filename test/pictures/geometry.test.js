import fc from "fast-check";
import { expect, test } from "vitest";
import { cvar, divergence, hinge, logistic, worstCase } from "../../src/catalogue/index.js";
import { fieldsOf, stateOf } from "../../src/playground/explore/address.js";
import { reducedHull } from "../../src/playground/explore/hull.js";
import { sceneOf } from "../../src/playground/explore/scene.js";
import { CHOICES, menuOf } from "../../src/playground/explore/settings.js";
import { marginsOf } from "../../src/report/margins.js";
import { riskValue } from "../../src/theory/index.js";

const SEEDED = { seed: 1, numRuns: 60 };
const coordinate = fc.integer({ min: -6, max: 6 }).map((value) => value / 2);
const places = fc.array(fc.record({ x: coordinate, y: coordinate }), { minLength: 1, maxLength: 25 });
const stateAt = (fields) => stateOf(new URLSearchParams(fields));
const total = (bins, field) => bins.reduce((sum, bin) => sum + bin[field], 0);

test("a reduced hull reaches, in every direction, the CVaR of the points' depths", () => {
  const [share, angle] = [fc.double({ min: 0.02, max: 1, noNaN: true }), fc.double({ min: 0, max: 7, noNaN: true })];
  fc.assert(
    fc.property(places, share, angle, (points, nu, turn) => {
      const depth = ({ x, y }) => x * Math.cos(turn) + y * Math.sin(turn);
      const reach = Math.max(...reducedHull(points, 1 / (points.length * nu)).map(depth));
      expect(Math.abs(reach - riskValue(cvar(1 - nu), points.map(depth)))).toBeLessThan(2e-3);
    }),
    SEEDED,
  );
  expect(reducedHull([{ x: 0, y: 0 }], 0.9)).toEqual([]);
});

test("the hulls that are drawn lie as far apart as the optimum says", () => {
  const { settings, points } = stateAt("nu=0.6");
  const { hulls, outcome, fit } = sceneOf(settings, points);
  const [from, to] = fit.nearest;
  const distance = Math.hypot(from.x - to.x, from.y - to.y);
  const depths = hulls.map((hull) => hull.map(({ x, y }) => (x * (from.x - to.x) + y * (from.y - to.y)) / distance));
  expect(distance).toBeCloseTo(-2 * outcome.objective, 4);
  expect(Math.min(...depths[0]) - Math.max(...depths[1])).toBeCloseTo(distance, 2);
});

test("any mix of the controls gives a boundary, or a remedy that does", () => {
  const fields = fc.constantFrom("two", ...Object.keys(CHOICES.task)).chain((task) => {
    const choice = (name) => fc.constantFrom(...menuOf(task, name).filter((key) => key !== "empty"));
    const choices = ["set", "risk", "norm", "kernel"].map((name) => [name, choice(name)]);
    return fc.record({ ...Object.fromEntries(choices), task: fc.constant(task), radius: fc.constantFrom(0, 0.1) });
  });
  fc.assert(
    fc.property(fields, (chosen) => {
      const { settings, points } = stateAt(chosen);
      const { outcome, fit, advice } = sceneOf(settings, points);
      expect(["optimal", "trivial", "unbounded"]).toContain(outcome.status);
      if (advice) expect(sceneOf({ ...settings, ...advice.remedy.change }, points).advice).toBeUndefined();
      else expect(fit.fields.every((field) => field.every(Number.isFinite))).toBe(true);
    }),
    { ...SEEDED, numRuns: 30 },
  );
});

test("a quantile's line, ν-SVR's tube and the anomalies' boundary each leave out the share that was asked for", () => {
  const shareOf = (fields, isOut) => {
    const { settings, points } = stateAt(fields);
    const { fit } = sceneOf(settings, points);
    return fit.margins.filter((margin) => isOut(margin, fit)).length / points.length;
  };
  expect(shareOf("task=regression&set=fan&risk=quantile&level=0.8", (error) => error < 0)).toBeCloseTo(0.8, 1);
  expect(shareOf("task=regression&nu=0.3", (error, { band }) => Math.abs(error) > band)).toBeCloseTo(0.3, 1);
  expect(shareOf("task=anomaly&nu=0.2", (lead) => lead < 0)).toBeCloseTo(0.2, 1);
});

test("a stopped solve counts the errors of the model that it has", () => {
  const { settings, points } = stateAt("risk=logistic&norm=lp&radius=0.1");
  const { outcome, fit, advice } = sceneOf(settings, points, 1e-9);
  expect([outcome.status, advice.cause]).toEqual(["stopped", expect.stringMatching(/ran out of time/)]);
  expect(fit.errors).toBe(
    points.filter(({ group }, i) => (group === 0 ? fit.margins[i] < 0 : fit.margins[i] <= 0)).length,
  );
});

test("the URL holds the settings and the edited points", () => {
  fc.assert(
    fc.property(places, fc.nat(25), (list, positives) => {
      const points = list.map(({ x, y }, k) => ({ x, y: y / 2, group: k < positives ? 0 : 1 }));
      const state = { ...stateAt("risk=hinge&c=0.032&norm=lp&p=2.5&kernel=rbf&gamma=2&size=pi"), points, edited: true };
      expect(stateAt(fieldsOf(state).toString())).toEqual(state);
    }),
    SEEDED,
  );
});

test.each([200, 20_000])("the tail of %i margins is what each risk attends to", (count) => {
  // Evenly spread from −1 to 3.
  const margins = new Float64Array(count).map((_, i) => (4 * ((i * 7) % count) + 2) / count - 1);
  const p = new Float64Array(count).fill(1 / count);
  const tailOf = (risk, lift) => marginsOf(margins, p, risk, lift).tail;
  expect(tailOf(cvar(0.7)).rows).toBeCloseTo(0.3, 2);
  expect(tailOf(worstCase(cvar(0.9), divergence("kl", 0.1))).rows).toBeCloseTo(0.1, 2);
  expect(tailOf(hinge(5)).rows).toBeCloseTo(0.5, 2);
  expect(tailOf(hinge(5), 1).rows).toBeCloseTo(0.75, 2);
  // The logistic weight on the margins below m is proportional to ln(1 + e) − ln(1 + e^−m).
  const below = (margin) => Math.log1p(Math.E) - Math.log1p(Math.exp(-margin));
  expect(below(4 * tailOf(logistic(1)).rows - 1) / below(3)).toBeCloseTo(0.8, 2);

  const { bins } = marginsOf(margins, p, cvar(0.7));
  for (const field of ["rows", "attention"]) expect(total(bins, field)).toBeCloseTo(1, 9);
  expect(
    total(
      bins.filter(({ from }) => from > 0.21),
      "attention",
    ),
  ).toBeCloseTo(0, 4);
  expect(tailOf({ type: "custom" })).toBeUndefined();
});
