import { expect, test } from "vitest";
import * as r from "../../src/index.js";
import { drain } from "../../src/linalg/steps.js";
import { solveInSteps } from "../../src/solver/solve.js";
import { expectNear } from "../tables/support.js";
import { curved } from "./support.js";

const classes = curved(150, 4);
const amounts = { x: classes.x, y: classes.x.map(([a, b], i) => 50 + Math.sin(2 * a) + b + 0.3 * Math.sin(i * i)) };
const weighted = { ...classes, weights: classes.y.map((_, i) => i % 4) };
const fresh = curved(15, 4, { seed: 2 }).x;
const kl = (risk) => r.worstCase(risk, r.divergence("kl", 0.05));
const [ridge, ball] = [r.squared(r.l2(), 0.01), r.ball(r.l2(), 2)];
/** With no method for features, only the one on coefficients can succeed. */
const onCoefficients = (...request) => drain(solveInSteps(...request, []));

test.each([
  ["a worst case of the hinge", weighted, { risk: kl(r.hinge(1)) }],
  ["the same in a ball", classes, { risk: kl(r.hinge(1)), regularizer: [ball] }],
  ["the same under a penalty", classes, { risk: kl(r.hinge(1)), regularizer: [r.penalty(r.l2(), 0.03)] }],
  ["a worst case of cvar", classes, { risk: kl(r.cvar(0.3)), regularizer: [ball] }],
  ["meanGini with no intercept", weighted, { risk: r.meanGini(1), intercept: false }],
  ["meanStdDev", classes, { risk: r.meanStdDev(1), regularizer: [ball] }],
  ["cvar of squared errors", amounts, { risk: r.cvar(0.7), loss: r.squaredError() }],
  ["a worst case of absolute errors", amounts, { risk: kl(r.mean()), loss: r.absoluteError() }],
])("Newton's method on coefficients agrees with the solve on eigenvectors: %s", (_, data, given) => {
  const spec = { regularizer: [ridge], ...given };
  const ours = onCoefficients(data, { ...spec, kernel: r.rbf(0.4) }, { tolerance: 1e-7 });
  const general = r.solve(data, { ...spec, kernel: r.rbf(0.4, { rank: 150 }) }, { tolerance: 1e-7 });
  expect([ours.trace[0].name, ours.status, general.status]).toEqual(["kernel Newton", "optimal", "optimal"]);
  expect(ours.lowerBound).toBeLessThanOrEqual(general.objective + 1e-12);
  expect(general.lowerBound).toBeLessThanOrEqual(ours.objective + 1e-12);
  expectNear(r.decisionFunction(ours, fresh), r.decisionFunction(general, fresh), 1e-2);
});

test("it keeps only the support rows, and needs no more than a small cache", () => {
  const data = curved(500, 4);
  const [small, large] = [1, 100].map((cache) =>
    onCoefficients(data, { risk: kl(r.cvar(0.5)), regularizer: [ball], kernel: r.rbf(0.4, { cache }) }, {}),
  );
  expect([small.status, large.status]).toEqual(["optimal", "optimal"]);
  expect(small.objective / large.objective).toBeCloseTo(1, 5);
  expect(large.support.length).toBeLessThan(1.1 * large.dual.filter(Boolean).length);
});

test("a maximum finds its largest part even if rounding hides that at first", () => {
  const risk = r.maxOf([r.cvar(0.45), r.meanAbsDev(0.75), r.meanSemiDev(0.9, 2)]);
  const { status, trace } = onCoefficients(curved(300, 10), { risk, regularizer: [ball], kernel: r.rbf(0.1) }, {});
  expect(status).toBe("optimal");
  expect(trace[0].steps).toBeLessThan(80);
});
