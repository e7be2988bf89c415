import { expect, test } from "vitest";
import * as r from "../../src/index.ts";
import { randomFrom } from "../support/problems.js";
import { expectSameOptimum } from "../support/same-optimum.js";

const { normal } = randomFrom(2);
const x = Array.from({ length: 140 }, () => Array.from({ length: 5 }, normal));
const amounts = x.map((row) => Math.sin(2 * row[0]) + row[1] * row[2] + 0.3 * normal());
const y = amounts.map(Math.sign);
const kernels = [{ ...r.rbf(0.7), columns: [0, 1, 2] }, { ...r.rbf(0.01), columns: [3, 4] }, r.rbf(0.05)];
/** As many landmarks as rows are exact, and lead to the kernels' features. */
const onFeatures = kernels.map((kernel) => ({ ...kernel, landmarks: x.length }));

test.each([
  ["l1", y, { risk: r.hinge(100), regularizer: [r.squared(r.l1())] }],
  ["a CVaR ball", y, { risk: r.cvar(0.5), regularizer: [r.ball(r.cvarNorm(0.5))] }],
  ["a penalty", y, { risk: r.logistic(), regularizer: [r.penalty(r.deltoidal(0.5), 0.02)] }],
  [
    "regression",
    amounts,
    { loss: r.absoluteError(), risk: r.aboveTarget(-0.1), regularizer: [r.squared(r.lp(1.5), 0.01)] },
  ],
])("alternating with SMO reaches the optimum on the features, and scores repeat it: %s", (_, labels, spec) => {
  const results = [kernels, onFeatures].map((list) => r.solve({ x, y: labels }, { ...spec, kernels: list }));
  expect(results.map(({ trace }) => trace.map(({ name }) => name))).toEqual([["kernel weights"], ["kernel features"]]);
  expectSameOptimum(...results);
  const [{ type, norm, weight }] = spec.regularizer;
  for (const result of results) {
    const losses = r.decisionFunction(result, x).map((s, i) => (spec.loss ? Math.abs(labels[i] - s) : -labels[i] * s));
    const length = r.normValue(norm, result.lengths);
    const cost = { ball: 0, penalty: weight * length, squared: (weight / 2) * length ** 2 }[type];
    expect((r.riskValue(spec.risk, losses) + cost) / result.objective).toBeCloseTo(1, 6);
  }
});

test("l1 leaves out the kernel of the columns that are noise", () => {
  const { lengths } = r.solve({ x, y }, { risk: r.hinge(100), regularizer: [r.squared(r.l1())], kernels });
  expect([lengths[0] > 0, lengths[1]]).toEqual([true, 0]);
});

test("with many classes, l2 over linear kernels on parts of the columns is the linear model", () => {
  const data = { x, y: amounts.map((amount) => +(amount > -0.5) + +(amount > 0.5)) };
  const spec = { loss: r.multiclassLogLoss(), risk: r.mean(), regularizer: [r.squared(r.l2(), 0.1)] };
  const parts = [
    [0, 3],
    [1, 2, 4],
  ].map((columns) => ({ ...r.linear(), columns }));
  const [several, plain] = [{ ...spec, kernels: parts }, spec].map((one) => r.solve(data, one, { tolerance: 1e-10 }));
  expectSameOptimum(several, plain);
  const expected = Array.from(r.decisionFunction(plain, x), (score) => expect.closeTo(score, 3));
  expect(Array.from(r.decisionFunction(several, x))).toEqual(expected);
});

test.each([
  [{ kernels: [] }, /spec.kernels has 0 entries/],
  [{ kernels, kernel: r.rbf() }, /spec.kernel cannot go with kernels/],
  [{ kernels: [{ ...r.rbf(), columns: [5] }] }, /spec.kernels\[0\].columns\[0\] is 5.*from 0 to 4/],
  [{ kernels: [r.rbf(), r.rbf(-1)] }, /spec.kernels\[1\].gamma/],
])("a list of kernels that has no meaning is refused: %#", (fields, message) => {
  expect(() => r.solve({ x, y }, { risk: r.hinge(), ...fields })).toThrow(message);
});
