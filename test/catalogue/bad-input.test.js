import { expect, test } from "vitest";
import * as r from "../../src/index.js";
import { dot } from "./definitions.js";
import { data, p } from "./entries.js";

const solving = (risk, more) => () => r.solve(data, { risk, regularizer: [r.ball(r.l2())], ...more });
const over = (set) => r.worstCase(r.cvar(0.3), set);
const nest = (depth) => (depth ? r.oce(nest(depth - 1)) : r.cvar(0.5));
const identity = (corner) => p.map((_, i) => p.map((_, j) => (i === j ? 1 : i + j === 1 ? corner : 0)));

test.each([
  ["an unknown type", { type: "cvarr" }, /spec\.risk\.type is "cvarr"; it must be one of .*cvar/],
  ["a misspelt field", { type: "cvar", alfa: 0.5 }, /spec\.risk\.alfa is not a known field.*alpha/],
  ["a parameter out of range", r.sum([{ weight: 1, risk: r.cvar(1) }]), /risk\.terms\[0\]\.risk\.alpha is 1.*below 1/],
  ["limits of one sign", r.huber(1, 2), /risk\.l is 1.*below 0/],
  ["mixture weights that miss 1", r.mixedCvar([0.1, 0.5], [0.5, 0.6]), /weights adds up to 1\.1/],
  ["crossed bounds", over(r.simplex([r.classRatio({ min: 2, max: 1 })])), /min is 2.*empty/],
  ["a set that is empty", over(r.divergence("kl", 0.01, [r.classRatio({ min: 5 })])), /risk\.over.*empty/],
  ["a mixture that is empty", over(r.mixture([p], [r.featureMean(1, 0, { max: 0 })])), /risk\.over.*empty/],
  ["no scenario", over(r.scenarios([])), /probabilities.*not empty/],
  ["probabilities that miss 1", over(r.scenarios([p, p.map(() => 0.2)])), /probabilities\[1\] adds up to 1\.2/],
  ["too few probabilities", over(r.mixture([[0.5, 0.5]])), /over\.probabilities\[0\] has 2 entries; give 6/],
  ["a negative probability", over(r.scenarios([[-1, 2, 0, 0, 0, 0]])), /probabilities\[0\]\[0\] is -1/],
  ["an indefinite scale", over(r.distance(r.l2(), identity(2))), /scale is not positive definite/],
  ["a singular scale", over(r.distance(r.l2(), identity(1))), /scale is not positive definite/],
  ["a negative scale", over(r.distance(r.l2(), [1, 1, -1, 1, 1, 1])), /scale\[2\] is -1/],
  ["a column that is not there", over(r.simplex([r.featureMean(1, 3, { max: 1 })])), /feature is 3/],
  ["a risk that a convex set cannot take", r.worstCase(r.meanGini(1), r.simplex()), /risk\.of must be.*scenarios/],
  ["deep nesting", nest(5000), /may nest 32 deep/],
])("refuses %s", (_, risk, message) => {
  expect(solving(risk)).toThrow(r.InputError);
  expect(solving(risk)).toThrow(message);
});

test("refuses a spec that holds itself, or doubles at each level", () => {
  const loop = { type: "oce" };
  loop.of = loop;
  expect(solving(loop)).toThrow(/may nest/);
  const doubled = Array.from({ length: 30 }).reduce((risk) => r.maxOf([risk, risk]), r.mean());
  expect(solving(doubled)).toThrow(/2000 parts/);
});

test.each([r.leastSquares(), r.meanVariance(), r.meanStdDev(1)])("refuses noise with $type", (risk) => {
  expect(solving(risk, { noise: { norm: r.l2(), size: 0.1 } })).toThrow(/noise needs a monotone risk/);
});

test.each([r.hinge(0.25), r.logistic(2), r.variance()])("the oce of $type is unbounded, with the reason", (risk) => {
  expect(solving(r.oce(risk))()).toMatchObject({ status: "unbounded", reason: expect.stringMatching(/oce is −∞/) });
  expect(r.riskValue(r.oce(risk), [1, 2])).toBe(-Infinity);
});

const meanOf = (loss, slope) =>
  r.customRisk({ value: (L, q) => dot(L.map(loss), q), subgradient: (L, q) => L.map((z, i) => q[i] * slope(z)) });

test.each([
  ["returns NaN", meanOf(() => Number.NaN, Math.exp), /value returned NaN/],
  ["has a NaN slope", meanOf(Math.exp, () => Number.NaN), /subgradient must return 6 finite numbers/],
  [
    "is concave",
    meanOf(
      (z) => -((z + 1) ** 2),
      (z) => -2 * (z + 1),
    ),
    /convex/,
  ],
  [
    "is wavy",
    meanOf(
      (z) => Math.sin(3 * z),
      (z) => 3 * Math.cos(3 * z),
    ),
    /convex/,
  ],
  [
    "has a wrong slope",
    meanOf(
      (z) => (z + 1) ** 2,
      (z) => -2 * (z + 1),
    ),
    /convex/,
  ],
])("a custom risk that %s ends in an error", (_, risk, message) => {
  expect(solving(risk, { intercept: false })).toThrow(message);
});

test.each([
  [() => r.riskValue(r.cvar(0.5), [1, Number.NaN]), /losses\[1\] is NaN/],
  [() => r.riskValue(r.cvar(0.5), [1, 2], { weights: [1] }), /weights has 1 entries/],
  [() => r.riskValue(r.cvar(0.5), [1, 2], { weights: [1, -1] }), /weights\[1\] is -1/],
  [() => r.riskValue(r.envelope(r.simplex([r.classRatio({ max: 1 })])), [1, 2]), /labels y/],
  [() => r.riskTraits(over(r.scenarios([p]))), /depends on the rows/],
  [() => r.riskValue(r.cvar(0.5), [1, 2], { weight: [1, 3] }), /unknown field/],
  [() => r.riskValue(over(r.divergence("kl", 0.01, [r.classRatio({ min: 5 })])), p, data), /risk\.over is empty/],
  [() => r.verify(data, { risk: r.hinge() }), /b is undefined/],
  [() => r.normValue(r.lp(0.5), [1]), /^norm\.p is 0\.5/],
  [() => r.bestTau(2.5), /whole number/],
])("the theory's functions check their input: %#", (call, message) => {
  expect(call).toThrow(message);
});
