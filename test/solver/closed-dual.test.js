import fc from "fast-check";
import { expect, test } from "vitest";
import * as r from "../../src/catalogue/index.js";
import { compileSpec } from "../../src/catalogue/objective.js";
import { feasibleDual } from "../../src/certificate/closed-dual.js";
import { dot, plusScaled, scaled, sum } from "../../src/linalg/arrays.js";
import { Workspace } from "../../src/linalg/workspace.js";
import { readSample } from "../../src/problem/sample.js";

const y = [1, -1, 1, -1, -1, 1, -1];
const sample = readSample({ x: y.map(() => [0]), y, weights: [1, 2, 3, 1, 1, 2, 1] });
const tenths = (least, most) => fc.integer({ min: 10 * least, max: 10 * most }).map((count) => count / 10);
const vector = (length) =>
  fc.array(tenths(-3, 3), { minLength: length, maxLength: length }).map((list) => Float64Array.from(list));

const workspace = Workspace.acquire();
const compile = (...request) => compileSpec(...request).objective;

test("any guess becomes a feasible λ", () => {
  const risks = [
    r.hinge(),
    r.squaredHinge(),
    r.leastSquares(),
    r.logistic(),
    r.cvar(0.3),
    r.logSumExp(),
    r.meanVariance(),
  ];
  const property = fc.property(fc.constantFrom(...risks), fc.boolean(), vector(y.length), (risk, intercept, guess) => {
    const objective = compile({ risk, intercept }, sample, 1);
    const { loss, oce } = objective.risk.separable;
    const dual = feasibleDual(
      objective.risk.separable,
      { workspace, p: sample.p, intercept: intercept ? sample.y : undefined },
      scaled(guess, 0.1),
    );
    for (const [i, mass] of sample.p.entries()) {
      expect(dual[i]).toBeGreaterThanOrEqual(loss.slopes[0] * mass);
      expect(dual[i]).toBeLessThanOrEqual(loss.slopes[1] * mass);
    }
    if (intercept) expect(dot(dual, sample.y)).toBeCloseTo(0, 14);
    if (oce) expect(sum(dual)).toBeCloseTo(1, 14);
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});

test("many equal entries become feasible too", () => {
  const labels = Array.from({ length: 30_000 }, (_, i) => (i % 7 < 3 ? 1 : -1));
  const many = readSample({ x: labels.map(() => [0]), y: labels });
  const objective = compile({ risk: r.cvar(0.6) }, many, 1);
  const dual = feasibleDual(objective.risk.separable, { workspace, p: many.p, intercept: many.y }, scaled(many.p, 2.5));
  expect(sum(dual)).toBeCloseTo(1, 14);
  expect(sum(dual.map((value, i) => value * labels[i]))).toBeCloseTo(0, 14);
});

test("a guess that is not finite gives no λ", () => {
  const objective = compile({ risk: r.logistic(), intercept: false }, sample, 1);
  expect(
    feasibleDual(objective.risk.separable, { workspace, p: sample.p }, sample.p.with(2, Number.NaN)),
  ).toBeUndefined();
});

test("a proximal map's result and its residual meet Fenchel's inequality with equality", () => {
  const level = tenths(0, 0.9);
  const shaped = [r.cvarNorm, r.dualCvar, r.deltoidal, r.dualDeltoidal].map((make) =>
    level.map((value) => make(value)),
  );
  const norm = fc.oneof(fc.constantFrom(r.l1(), r.l2(), r.linf(), r.lp(1.1), r.lp(1.5), r.lp(3), r.lp(12)), ...shaped);
  const term = fc
    .tuple(fc.constantFrom(r.ball, r.penalty, r.squared), norm, tenths(0.1, 3))
    .map(([make, ...rest]) => make(...rest));
  const calls = fc.array(fc.tuple(vector(7), tenths(0.1, 3)), { minLength: 2, maxLength: 3 });
  const workspace = Workspace.acquire();
  const property = fc.property(
    term,
    fc.constantFrom(0, 0.3),
    fc.boolean(),
    calls,
    (main, lasso, nonnegative, inputs) => {
      const objective = compile(
        { risk: r.hinge(), regularizer: [main, r.penalty(r.l1(), lasso)], nonnegative },
        sample,
        7,
      );
      const map = objective.regularizer.proximalMap(workspace, 7);
      for (const [x, step] of inputs) {
        const address = workspace.store(x);
        map(address, step);
        const w = workspace.read(address, 7);
        const residual = scaled(plusScaled(x, -1, w), 1 / step);
        const { value, share } = objective.regularizer.conjugate(residual);
        expect(share).toBeCloseTo(1, 9);
        expect(objective.regularizer.value(w) + value).toBeCloseTo(dot(w, residual), 8);
        if (main.type === "ball") expect(objective.regularizer.terms[0].norm.value(w)).toBeLessThan(main.radius + 1e-9);
      }
    },
  );
  fc.assert(property, { seed: 1, numRuns: 2000 });
});
