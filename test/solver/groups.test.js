import { expect, test } from "vitest";
import * as r from "../../src/index.ts";
import { interiorPoint } from "../../src/solver/algorithms/interior-point/index.ts";
import { solveBy } from "../support/plans.js";
import { randomFrom } from "../support/problems.js";
import { expectSameOptimum } from "../support/same-optimum.js";

function sparseTruth(rows, cols) {
  const { normal } = randomFrom(1);
  const x = Array.from({ length: rows }, () => Array.from({ length: cols }, normal));
  return { x, y: x.map((row) => Math.sign(row[0] - row[1] + row[7] + 0.5 * normal())) };
}

const fives = (cols) => Array.from({ length: cols }, (_, j) => Math.floor(j / 5));
const wide = sparseTruth(60, 400);
const groupLasso = r.grouped(r.l1(), fives(400));

test.each([
  ["a penalty", r.logistic(), [r.penalty(groupLasso, 0.15)]],
  ["a ball", r.hinge(), [r.ball(groupLasso, 0.8)]],
  ["a ridge beside it", r.squaredHinge(), [r.penalty(groupLasso, 0.3), r.squared(r.l2(), 0.1)]],
])("the group lasso drops whole groups, on a working set, with %s", (_, risk, regularizer) => {
  const result = r.solve(wide, { risk, regularizer });
  expectSameOptimum(result, solveBy(interiorPoint)(wide, { risk, regularizer }));
  expect(result.trace.map(({ name }) => name)).toEqual(["column working set"]);
  const inUse = Array.from({ length: 80 }, (_, g) => result.w.subarray(5 * g, 5 * g + 5).filter(Boolean).length);
  expect(new Set(inUse)).toEqual(new Set([0, 5]));
  expect(inUse.filter(Boolean).length).toBeLessThan(20);
});

test("a custom norm with a proximal map gives the catalogue's optimum, with exact zeros", () => {
  const data = sparseTruth(80, 20);
  const lengths = (x) => [0, 5, 10, 15].map((j) => Math.hypot(...x.subarray(j, j + 5)));
  const byGroup = (x, factor) => x.map((value, j) => value && value * factor(lengths(x)[Math.floor(j / 5)]));
  const own = {
    value: (x) => lengths(x).reduce((total, length) => total + length),
    subgradient: (x) => byGroup(x, (length) => 1 / length),
    proximalMap: (x, amount) => byGroup(x, (length) => Math.max(0, 1 - amount / length)),
  };
  const solveIn = (term, norm) => r.solve(data, { risk: r.logistic(), regularizer: [term(norm, 0.15)] });
  for (const term of [r.penalty, r.ball, r.squared])
    expectSameOptimum(solveIn(term, r.customNorm(own)), solveIn(term, r.grouped(r.l1(), fives(20))));
  expect(solveIn(r.penalty, r.customNorm(own)).w.subarray(10).some(Boolean)).toBe(false);
  const wrong = r.customNorm({ ...own, proximalMap: (x, amount) => own.proximalMap(x, 2 * amount) });
  expect(() => solveIn(r.penalty, wrong)).toThrow(/proximalMap does not fit/);
});

test.each([
  [r.grouped(r.l1(), [0, 1]), /groups has 2 entries; give 400/],
  [r.grouped(r.l1(), fives(400), [1, 2]), /weights has 2 entries; give 80/],
  [r.sortedL1([1, 2]), /weights\[1\] is above the one before/],
  [r.sortedL1([0, 0]), /are all 0/],
])("a norm that does not fit is refused: %#", (norm, message) => {
  expect(() => r.solve(wide, { risk: r.hinge(), regularizer: [r.ball(norm)] })).toThrow(message);
});

test("the proximity constants of weighted groups are reached", () => {
  expect(r.proximity(r.grouped(r.l1(), [0, 0, 1], [3, 4]), 3)).toMatchObject({ low: 3, high: 5 });
  const { low, high } = r.proximity(r.grouped(r.linf(), [0, 0, 1], [3, 4]), 3);
  expect([low, high]).toEqual([expect.closeTo(2.4, 12), 4]);
});

test("a group lasso path has the optima of the general method", () => {
  const specs = [0.2, 0.17, 0.145, 0.125, 0.02].map((weight) => ({
    risk: r.logistic(),
    regularizer: [r.penalty(groupLasso, weight)],
  }));
  const results = r.solvePath(wide, specs);
  for (const k of [3, 4]) expectSameOptimum(results[k], solveBy(interiorPoint)(wide, specs[k]));
});
