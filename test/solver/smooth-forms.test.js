// The laws that make a smooth form fit for Newton's method and for a proof.
import { describe, expect, test } from "vitest";
import { compileSpec } from "../../src/catalogue/objective.js";
import { smoothRiskOf } from "../../src/certificate/tangent.js";
import { dot, largestMagnitude, plusScaled, scaled } from "../../src/linalg/arrays.js";
import { randomSource } from "../../src/linalg/kernel/factor.js";
import { drain } from "../../src/linalg/steps.js";
import { Vector } from "../../src/linalg/vector.js";
import { Workspace } from "../../src/linalg/workspace.js";
import { minimiseEpigraph, riskOf, valueOfRisk } from "../../src/problem/evaluate.js";
import { readSample } from "../../src/problem/sample.js";

const ROWS = 21;
const [hinge, mean, cvar] = [{ type: "hinge", t: 1 }, { type: "mean" }, { type: "cvar", alpha: 0.7 }];
const logistic = { type: "logistic", t: 1 };
const DIVERGENCES = ["kl", "hellinger", "burg", "chi2", "totalVariation"];
const worst = (of, phi, radius = 0.1) => ({ type: "worstCase", of, over: { type: "divergence", phi, radius } });

const SCALES = Array.from({ length: ROWS }, (_, i) => 0.01 + (i % 5) / 2);
const NORMS = [{ type: "l1" }, { type: "l2" }, { type: "linf" }, { type: "lp", p: 1.2 }, { type: "lp", p: 4 }];
const POLYHEDRAL = [
  { type: "cvar", alpha: 0.6 },
  { type: "dualCvar", alpha: 0.6 },
  { type: "deltoidal", tau: 0.8 },
  { type: "dualDeltoidal", tau: 0.8 },
];
const near = (of, norm, scale) => ({ type: "worstCase", of, over: { type: "distance", norm, scale } });
const times = (factor) => SCALES.map((scale) => factor * scale);

const NARROW_RATIO = { type: "classRatio", min: 0.95, max: 1.05 };

const SPECS = [
  ...DIVERGENCES.map((phi) => ({ risk: worst(hinge, phi) })),
  { risk: worst(cvar, "kl") },
  ...NORMS.map((norm) => ({ risk: near(hinge, norm, 0.1) })),
  ...POLYHEDRAL.flatMap((norm) => [0.1, times(0.3)].map((scale) => ({ risk: near(mean, norm, scale) }))),
  { risk: near(cvar, NORMS[0], times(0.05)) },
  ...NORMS.slice(1).map((norm) => ({ risk: near(cvar, norm, times(0.05)) })),
  { risk: { type: "envelope", set: { type: "divergence", phi: "kl", radius: 0.1, constraints: [NARROW_RATIO] } } },
  { risk: { type: "max" } },
  { risk: { type: "meanGini", t: 1 } },
  { risk: { type: "meanStdDev", t: 1 } },
  { risk: { type: "meanSemiDev", t: 1, k: 1 } },
  { risk: { type: "meanSemiDev", t: 1, k: 3 } },
  { risk: { type: "mixedCvar", alphas: [0.5, 0.8], weights: [0.5, 0.5] } },
  { risk: { type: "maxOf", risks: [hinge, logistic] } },
  { risk: cvar, loss: { type: "squaredError" } },
  { risk: worst(mean, "kl"), loss: { type: "poisson" } },
  { risk: cvar, loss: { type: "multiclassLogLoss" } },
  { risk: hinge, loss: { type: "multiclassMargin" } },
];

/** The spec on rows of unequal weight, and a source of arguments. */
function problemOf(spec) {
  const random = randomSource();
  const labels = Array.from({ length: ROWS }, (_, i) => (spec.loss ? i % 4 : 2 * (i % 2) - 1));
  const sample = readSample({ x: labels.map(() => [1]), y: labels, weights: labels.map(() => 0.5 + random()) });
  const { objective } = compileSpec({ ...spec, regularizer: [] }, sample, 1);
  const length = ROWS * (spec.loss?.type.startsWith("multiclass") ? 4 : 1);
  const draw = () => Float64Array.from({ length }, () => 4 * random() - 2);
  return { problem: { ...objective, p: sample.p, workspace: Workspace.acquire() }, draw };
}

describe.each(SPECS.map((spec) => [JSON.stringify(spec), spec]))("the smooth form of %s", (_, spec) => {
  /** Runs a check at new arguments after each of several renewals of the centres. */
  function afterRenewals(check) {
    const { problem, draw } = problemOf(spec);
    const form = smoothRiskOf(problem, 1);
    const at = (z) => ({ value: form.evaluate(Vector.of(problem.workspace, z)), gradient: form.gradient.read() });
    for (let round = 0; round < 4; round++) {
      check({ problem, form, at, z: draw(), draw });
      form.recentre(2, 0);
    }
    problem.workspace.release();
  }

  test("has the gradient and the Hessian that differences give", () =>
    afterRenewals(({ problem: { workspace }, form, at, z, draw }) => {
      const [v, step] = [draw(), 1e-5];
      const [below, above, here] = [-step, step, 0].map((t) => at(plusScaled(z, t, v)));
      expect(dot(here.gradient, v)).toBeCloseTo((above.value - below.value) / (2 * step), 6);
      const product = Vector.zeros(workspace, z.length);
      form.hessianProduct(Vector.of(workspace, v), product);
      const difference = scaled(plusScaled(above.gradient, -1, below.gradient), 0.5 / step);
      expect(largestMagnitude(plusScaled(difference, -1, product.read()))).toBeLessThan(1e-4);
    }));

  test("has tangents that lie below the true risk", () =>
    afterRenewals(({ problem, form, at, z, draw }) => {
      const { gradient } = at(z);
      const conjugate = form.conjugate();
      expect(conjugate).toBeLessThan(Infinity);
      for (const distance of [0, 0.01, 1, 5]) {
        const there = plusScaled(z, distance, draw());
        expect(dot(gradient, there) - conjugate).toBeLessThan(
          riskOf(problem, there) + (problem.risk.implicit ? 1e-8 : 1e-10),
        );
      }
    }));

  test("has a tangent that touches the true risk once the centres have settled", () => {
    const { problem, draw } = problemOf(spec);
    const [form, z] = [smoothRiskOf(problem, 1), Vector.of(problem.workspace, draw())];
    for (let round = 0; round < 12; round++) {
      form.evaluate(z);
      form.recentre(2, 0);
    }
    form.evaluate(z);
    expect(form.gradient.dot(z) - form.conjugate()).toBeCloseTo(riskOf(problem, z.read()), 6);
    problem.workspace.release();
  });
});

const RADII = [1e-6, 0.05, 1.5, 20];

test.each([
  ...DIVERGENCES.map((phi) => [phi, (of, radius) => worst(of, phi, radius)]),
  ...NORMS.map((norm) => [JSON.stringify(norm), (of, radius) => near(of, norm, radius)]),
  ...NORMS.slice(1).map((norm) => [`scaled ${JSON.stringify(norm)}`, (of, radius) => near(of, norm, times(radius))]),
])("a worst case over %s has the value of its cone program, from tiny radii to huge ones", (_, riskFor) => {
  for (const radius of RADII)
    for (const of of [hinge, cvar, { type: "logSumExp", t: 3 }]) {
      const { problem, draw } = problemOf({ risk: riskFor(of, radius) });
      const { workspace, risk, p } = problem;
      for (const losses of [draw(), draw().map(Math.round)]) {
        const { value } = drain(minimiseEpigraph(workspace, risk, losses, p));
        expect(valueOfRisk(risk, losses, p), `${of.type}, radius ${radius}`).toBeCloseTo(value, 7);
      }
      workspace.release();
    }
});
