import { expect, test } from "vitest";
import * as r from "../../src/index.ts";
import { randomFrom } from "../support/problems.js";
import { expectSameOptimum } from "../support/same-optimum.js";

function rows(count, withTies) {
  const { normal, uniform } = randomFrom(count);
  const x = Array.from({ length: count }, () =>
    Array.from({ length: 4 }, () => (withTies ? Math.round(normal()) : normal())),
  );
  return {
    x: x.map((row) => row.map((value, j) => value + 100 * j)),
    y: x.map((row) => Math.sign(row[0] - row[1] + normal())),
    weights: x.map(() => uniform(0.5, 2)),
    offset: x.map(() => (withTies ? 0 : 0.3 * normal())),
  };
}

/** A row for each pair, whose margin is the pair's loss. */
function differences({ x, y, weights, offset }) {
  const pairs = [...y.keys()].flatMap((i) =>
    y[i] < 0 ? [...y.keys()].filter((j) => y[j] > 0).map((j) => [i, j]) : [],
  );
  return {
    x: pairs.map(([i, j]) => x[j].map((value, k) => value - x[i][k])),
    y: pairs.map(() => 1),
    weights: pairs.map(([i, j]) => weights[i] * weights[j]),
    offset: pairs.map(([i, j]) => offset[j] - offset[i]),
  };
}

const loss = r.pairwiseMargin();
const RISKS = [r.hinge(), r.squaredHinge(), r.cvar(0.4), r.logSumExp(), r.logistic()];

test.each(RISKS.flatMap((risk) => [false, true].map((withTies) => ({ risk, withTies }))))(
  "$risk.type of pairs has the optimum of their differences as rows; ties: $withTies",
  ({ risk, withTies }) => {
    const data = rows(130, withTies);
    const capped = { constraints: [r.linearConstraint([1, 0, 0, 0], { max: 0.1 })] };
    for (const more of [{}, { regularizer: [r.ball(r.linf(), 0.5)] }, capped]) {
      const spec = { risk, regularizer: [r.squared(r.l2(), 0.1)], ...more };
      const result = r.solve(data, { ...spec, loss });
      expectSameOptimum(result, r.solve(differences(data), { ...spec, intercept: false }));
      expect([result.status, result.b, result.dual.length]).toEqual(["optimal", 0, 130]);
    }
  },
);

test("past the pairs that can be listed, the sorted risks are solved and the others refused", () => {
  const data = rows(3000);
  const solve = (risk) => r.solve(data, { loss, risk, regularizer: [r.squared(r.l2(), 0.1)] });
  for (const risk of RISKS.slice(0, 4)) expect(solve(risk).status).toBe("optimal");
  expect(() => solve(r.logistic())).toThrow(/would list \d+ pairs, and at most 2000000/);
});

test("pairs go with a kernel", () => {
  const data = { ...rows(40), x: rows(40).x.map((row) => row.slice(0, 1)) };
  const spec = { loss, risk: r.hinge(), regularizer: [r.squared(r.l2(), 0.1)] };
  expectSameOptimum(r.solve(data, { ...spec, kernel: r.linear() }), r.solve(data, spec));
});

test.each([
  [{ y: Array(20).fill(1) }, {}, /no row with a weight has the label -1/],
  [{}, { risk: r.envelope(r.distance(r.l2(), 0.01)) }, /tells the rows apart/],
  [{}, { noise: { norm: r.l2(), size: 1 } }, /noise has no closed form with pairs/],
])("what has no meaning for pairs is refused: %#", (data, spec, message) => {
  expect(() => r.solve({ ...rows(20), ...data }, { loss, risk: r.hinge(), ...spec })).toThrow(message);
});
