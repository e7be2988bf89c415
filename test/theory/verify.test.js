import { expect, test } from "vitest";
import * as r from "../../src/index.js";
import { close } from "../catalogue/laws.js";
import { amounts, counts, label, small, TIGHT, wdbc, weighted } from "./samples.js";

const unit = [r.ball(r.l2())];
const problems = [
  [wdbc, { risk: r.cvar(0.9), regularizer: [r.ball(r.deltoidal(0.8))] }],
  [wdbc, { risk: r.hinge(569), regularizer: [r.squared(r.l2())] }],
  [small, { risk: r.logistic() }],
  [small, { risk: r.hinge(), noise: { norm: r.l2(), size: 0.1 } }],
  ...[
    { risk: r.logSumExp(2), regularizer: [r.ball(r.l1())], nonnegative: true },
    { risk: r.squaredHinge(), regularizer: [r.penalty(r.l1(), 0.05)], intercept: false },
    { risk: r.leastSquares(), regularizer: [r.penalty(r.l1(), 0.05), r.squared(r.lp(3), 0.1)], signs: [1, -1, 0, 1] },
    { risk: r.hinge(), regularizer: [r.penalty(r.l1(), 0.02), r.penalty(r.linf(), 0.05)] },
    { risk: r.cvar(0.4), regularizer: unit, noise: { norm: r.linf(), size: 0.05 } },
    { risk: r.logistic(), regularizer: unit, noise: { norm: r.l2(), size: [0.1, 0, 0.2, 0.05] } },
    { risk: r.meanSemiDev(1, 2), regularizer: unit },
    { risk: r.meanGini(1), regularizer: unit },
    { risk: r.maxOf([r.hinge(), r.sumExp()]), regularizer: unit },
    { risk: r.worstCase(r.cvar(0.3), r.divergence("kl", 0.02)), regularizer: unit },
  ].map((spec) => [weighted, spec]),
  [
    { ...weighted, offset: counts.offset },
    { risk: r.cvar(0.4), regularizer: unit },
  ],
  [weighted, { loss: r.logLoss(), risk: r.cvar(0.2), regularizer: [r.squared(r.l2(), 0.1)] }],
  [counts, { loss: r.poisson(), risk: r.mean(), regularizer: [r.penalty(r.l1(), 0.1)] }],
  ...[
    { loss: r.squaredError(), risk: r.mean(), regularizer: [r.penalty(r.l1(), 0.1), r.squared(r.lp(3), 0.1)] },
    { loss: r.pinball(0.8), risk: r.mean(), regularizer: unit },
    { loss: r.absoluteError(), risk: r.cvar(0.5), regularizer: unit },
    { loss: r.huberError(1), risk: r.logSumExp(0.5), regularizer: unit },
  ].map((spec) => [amounts, spec]),
].map(([data, spec]) => ({ data, spec, name: label(spec) }));

test.each(problems)("accepts the optimum, and no other classifier: $name", ({ data, spec }) => {
  const result = r.solve(data, spec, TIGHT);
  const verdict = r.verify(data, spec, result);
  expect(verdict.failures).toEqual([]);
  close(verdict.objective, result.objective, 1e-8);
  close(verdict.dualObjective, result.objective, 1e-6);

  const worse = r.verify(data, spec, { ...result, w: result.w.map((value) => 0.9 * value) });
  expect(worse.optimal).toBe(false);
  expect(worse.gap).toBeGreaterThan(1e-5);
  close(worse.dualObjective, result.objective, 1e-6);
});

test("takes meanGini on many rows, also in a combination", () => {
  const spec = { risk: r.meanGini(1), regularizer: unit };
  const data = { x: wdbc.x.map((row) => [row[0], row[1]]), y: wdbc.y };
  const result = r.solve(data, spec, TIGHT);
  expect(r.verify(data, spec, result).failures).toEqual([]);
  expect(r.verify(data, { ...spec, risk: r.meanGini(0.99) }, result).failures[0].condition).toBe("riskDomain");
  expect(r.verify(data, { ...spec, risk: r.maxOf([spec.risk, r.mean()]) }, result).failures).toEqual([]);
  expect(r.verify(data, { ...spec, risk: r.maxOf([r.meanGini(0.9), r.mean()]) }, result).optimal).toBe(false);
});

test("takes a custom risk on many rows", () => {
  const data = { x: wdbc.x.map((row) => [row[0], row[1]]), y: wdbc.y };
  const scaledBy = (t) =>
    r.customRisk({
      value: (losses, p) => losses.reduce((sum, z, i) => sum + (t / 2) * p[i] * Math.max(0, 1 + z) ** 2, 0),
      subgradient: (losses, p) => losses.map((z, i) => t * p[i] * Math.max(0, 1 + z)),
    });
  const regularizer = [r.squared(r.l2())];
  const result = r.solve(data, { risk: r.squaredHinge(), regularizer }, TIGHT);
  const isOptimal = (t) => r.verify(data, { risk: scaledBy(t), regularizer }, result).optimal;
  expect([isOptimal(1), isOptimal(1.1)]).toEqual([true, false]);
});

test.each([
  [r.l2(), {}],
  [r.l1(), {}],
  [r.cvarNorm(0.5), { rank: 8 }],
  [r.l1(), { strategy: "coefficients" }],
])("checks a solution under a kernel: %j %j", (norm, options) => {
  const spec = { risk: r.cvar(0.4), regularizer: [r.ball(norm)], kernel: r.rbf(0.3, options) };
  const result = r.solve(small, spec, TIGHT);
  const { failures, objective } = r.verify(small, spec, result);
  expect(failures).toEqual([]);
  close(objective, result.objective, 1e-7);
  const shrunk = { ...result, coefficients: result.coefficients.map((value) => 0.9 * value) };
  expect(r.verify(small, spec, shrunk).optimal).toBe(false);
  const [low, high] = r.proximityBounds(small, spec, result).sharpened;
  const inL2 = r.solve(small, { ...spec, regularizer: unit }, TIGHT).objective;
  expect([low <= inL2 + 1e-7, inL2 <= high + 1e-7]).toEqual([true, true]);
});

test("VaR is the lower quantile, and a distance of 0 holds the probabilities", () => {
  const at = (alpha) => r.valueAtRisk(alpha, [3, 1, 0, -2], { weights: [1, 2, 3, 4] });
  expect([0, 0.4, 0.41, 0.7, 0.95, 1].map(at)).toEqual([-2, -2, 0, 0, 3, 3]);
  const within = (scale) => r.riskValue(r.envelope(r.distance(r.linf(), scale)), [3, 1, 0, -2]);
  close(within(0), 0.5, 1e-8);
  close(within([0, 0.1, 0.1, 0]), 0.6, 1e-8);
});

test("accepts a trivial optimum", () => {
  const spec = { risk: r.max(), regularizer: unit };
  expect(r.verify(small, spec, r.solve(small, spec)).optimal).toBe(true);
});

// Two rows, at 1 and −1, with the optimum w = 1, b = 0 and λ = (½, ½).
const pair = { x: [[1], [-1]], y: [1, -1] };
const optimum = { w: [1], b: 0, dual: [0.5, 0.5] };
const hardMargin = { risk: r.max(), regularizer: unit };

test.each([
  [[], hardMargin, {}],
  [["feasible", "regularizerSubgradient"], hardMargin, { w: [2] }],
  [["regularizerSubgradient"], hardMargin, { w: [0.5] }],
  [["riskSubgradient"], hardMargin, { b: 0.1 }],
  [["balance"], hardMargin, { dual: [0.7, 0.3] }],
  [["riskDomain"], hardMargin, { dual: [0.6, 0.6] }],
  [["riskDomain"], { ...hardMargin, risk: r.cvar(0.5) }, { dual: [0.6, 0.6] }],
  [["regularizerDomain"], { risk: r.hinge(), regularizer: [r.penalty(r.l1(), 0.5)] }, {}],
  [["regularizerDomain"], { risk: r.hinge() }, {}],
])("names the conditions that fail: %j", (conditions, spec, change) => {
  const { failures, optimal, gap } = r.verify(pair, spec, { ...optimum, ...change });
  const failed = failures.map(({ condition }) => condition);
  // Outside a domain, the subgradient condition has no meaning, and may fail too.
  expect(/Domain/.test(conditions) ? failed.slice(0, 1) : failed).toEqual(conditions);
  expect([optimal, gap < 1e-8]).toEqual(Array(2).fill(conditions.length === 0));
});

test.each([
  [{ w: [1, 2] }, /w has 2 entries; give 1/],
  [{ dual: [1] }, /dual has 1 entries; give 2/],
  [{ dual: [0.5, Number.NaN] }, /dual\[1\] is NaN/],
  [{ b: undefined }, /b is undefined/],
])("refuses %j", (change, message) => {
  expect(() => r.verify(pair, hardMargin, { ...optimum, ...change })).toThrow(message);
});

test.each(["representer", "coefficients"])("checks a regression under a kernel, by the strategy %s", (strategy) => {
  const spec = {
    loss: r.squaredError(),
    risk: r.mean(),
    regularizer: [r.squared(r.l2(), 0.1)],
    kernel: r.rbf(0.3, { strategy }),
  };
  const result = r.solve(amounts, spec, { tolerance: 1e-12 });
  expect(r.verify(amounts, spec, result, { tolerance: 1e-5 }).failures).toEqual([]);
  expect(r.verify(amounts, spec, { ...result, b: result.b + 0.1 }).optimal).toBe(false);
});

test.each([
  ["spec.constraints", { risk: r.hinge(), constraints: [r.linearConstraint([1, 0, 0, 0], { max: 0 })] }],
  ["spec.loss", { loss: r.pairwiseMargin(), risk: r.hinge() }],
  ["spec.noise", { loss: r.logLoss(), risk: r.mean(), noise: { norm: r.l2(), size: 0.1 } }],
])("refuses %s where it has no conditions for it", (field, spec) => {
  const candidate = { w: [0, 0, 0, 0], b: 0, dual: small.y.map(() => 0) };
  expect(() => r.verify(small, spec, candidate)).toThrow(expect.objectContaining({ code: "unsupported", field }));
});
