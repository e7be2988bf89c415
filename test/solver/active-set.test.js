import fc from "fast-check";
import { expect, test } from "vitest";
import {
  ball,
  cvar,
  cvarNorm,
  deltoidal,
  dualCvar,
  hinge,
  l1,
  l2,
  linf,
  penalty,
  squared,
} from "../../src/catalogue/index.js";
import { activeSet } from "../../src/solver/algorithms/active-set/index.js";
import { interiorPoint } from "../../src/solver/algorithms/interior-point/index.js";
import { randomNumbers } from "../decisions/random.js";
import { solveBy } from "../support/plans.js";

/** Columns of very different scales; with `coarse`, also many ties and duplicated rows. */
function dataOf(seed, coarse) {
  const { uniform, normal } = randomNumbers(seed);
  const y = Array.from({ length: 80 }, (_, i) => (i % 2 ? 1 : -1));
  const scales = Array.from({ length: 2 + (seed % 7) }, () => 10 ** (2 * uniform() - 1));
  const x = y.map((label) =>
    scales.map((scale, j) => scale * (coarse ? Math.round : Number)(normal() + label / (1 + j))),
  );
  return { x, y, weights: y.map(() => (coarse ? 1 : 0.5 + uniform())) };
}

const polyhedral = [l1(), linf(), cvarNorm(0.55), deltoidal(0.6)];
const specs = [
  ...[squared(l2()), ball(l2(), 2), ...polyhedral.map((norm) => ball(norm))].map((term) => (s) => ({
    risk: cvar(0.3 - 0.05 * s),
    regularizer: [term],
  })),
  ...[squared(l2()), ...polyhedral.map((norm) => penalty(norm)), ball(l1(), 0.05)].map((term) => (s) => ({
    risk: hinge(60 + 20 * s),
    regularizer: [term],
  })),
];
const only = (method, data, spec, options) => solveBy(method)(data, spec, options);

test.each(specs.map((at) => [JSON.stringify(at(0)), at]))("alone, it reaches the optimum of %s", (_, at) => {
  const law = (seed, coarse, intercept) => {
    const data = dataOf(seed, coarse);
    const warmStart = only(interiorPoint, data, { ...at(0), intercept });
    const next = [
      { ...data, weights: data.weights.with(seed % 80, 0) },
      { ...at(1), intercept },
    ];
    const [expected, result] = [only(interiorPoint, ...next), only(activeSet, ...next, { warmStart, tolerance: 1e-9 })];
    fc.pre(warmStart.status === "optimal" && expected.status === "optimal");
    expect(result.status).toBe("optimal");
    expect(result.objective / expected.objective).toBeCloseTo(1, 5);
  };
  fc.assert(fc.property(fc.nat(), fc.boolean(), fc.boolean(), law), {
    seed: 1,
    numRuns: 12,
  });
});

test("it leaves a norm of another shape to the general method", () => {
  const [data, spec] = [dataOf(5), { risk: cvar(0.3), regularizer: [ball(dualCvar(0.5))] }];
  expect(only(activeSet, data, spec, { warmStart: only(interiorPoint, data, spec) }).status).toBe("stalled");
});
