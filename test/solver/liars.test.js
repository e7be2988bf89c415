// Algorithms and reductions that offer whatever they like. They may cost time, but never a wrong verdict.
import { expect, test } from "vitest";
import { smoothRiskOf } from "../../src/certificate/tangent.js";
import { DenseMatrix } from "../../src/linalg/dense.js";
import { Vector } from "../../src/linalg/vector.js";
import { runPlan } from "../../src/solver/algorithm.js";
import { interiorPoint } from "../../src/solver/algorithms/interior-point/index.js";
import { pairsAsRows } from "../../src/solver/reductions/pairs.js";
import { solve } from "../../src/solver/solve.js";
import { planOf, solveBy } from "../support/plans.js";
import { randomFrom } from "../support/problems.js";
import { referenceCases, taskCases } from "../support/reference-cases.js";
import { faultByDefinition } from "../support/sweep.js";

const random = randomFrom(1);
const KINDS = [
  () => 0,
  () => random.normal(),
  () => 1e-3 * random.uniform(),
  () => 1e18 * random.normal(),
  () => 1e300,
  () => random.pick([Number.NaN, Infinity, 1]),
];
const junk = (length) => KINDS.map((entry) => Float64Array.from({ length }, entry));
const honestly = (certificate) => runPlan({ certificate, plan: planOf(pairsAsRows, interiorPoint), trace: [] });

/** Each gets the certificate of a solve. */
const LIARS = {
  *"offers junk as points and dual points"(certificate) {
    const { matrix, outputs } = certificate.problem;
    for (const w of junk(matrix.cols)) certificate.offerPoint({ w, b: random.pick(junk(outputs)) });
    for (const dual of junk(matrix.rows)) certificate.offerDual(dual);
    yield;
  },
  *"offers junk as multipliers, rays and proofs of infeasibility"(certificate) {
    // Pairs have a cone program only once they are listed as rows.
    if (certificate.problem.risk.pairs) return;
    const form = certificate.conicForm();
    const { workspace, layout } = form.operator();
    for (const [k, z] of junk(layout.rowCount).entries()) {
      const x = Vector.of(workspace, junk(layout.variableCount)[k]);
      for (const objective of [0, 1e30]) form.offerMultipliers(Vector.of(workspace, z), x, objective);
      form.offerRay(x);
      form.offerInfeasibility(Vector.of(workspace, z));
    }
    yield;
  },
  *"offers tangents anywhere, and a smooth form of its own"(certificate) {
    const { problem } = certificate;
    const { workspace, matrix, outputs, risk } = problem;
    if (!risk.smoothed) return;
    const own = smoothRiskOf(problem, 1);
    for (const z of junk(matrix.rows))
      for (const form of [own, { ...own, conjugate: () => -1e9 }])
        certificate.offerTangent(form, Vector.of(workspace, z), new Float64Array(outputs));
    yield;
  },
  *"writes over the points that it has offered"(certificate) {
    yield* honestly(certificate);
    const { point } = certificate;
    if (point) certificate.offerPoint(point).point.w.fill(7);
    certificate.point?.w.fill(7);
  },
  *"pleads rounding"(certificate) {
    certificate.admitRounding();
    certificate.admitAbsoluteGain();
    yield;
  },
  *"keeps one column and calls that the problem"(certificate) {
    if (certificate.problem.outputs > 1) return;
    const reduced = certificate.restrict(Int32Array.of(0), 1e-7);
    yield* honestly(reduced);
    reduced.lift();
  },
  *"solves on another matrix"(certificate) {
    const { workspace, matrix, outputs, columnNorms } = certificate.problem;
    if (outputs > 1) return;
    for (const size of [0, 1e-3, 1e3]) {
      const other = DenseMatrix.zeros(workspace, matrix.rows, matrix.cols);
      for (let i = 0; i < matrix.rows; i++) other.rowVector(i).assign(columnNorms.map(() => size * random.normal()));
      const reduced = certificate.reparametrise(
        other,
        columnNorms.map(() => size),
        1e-7,
      );
      yield* honestly(reduced);
      reduced.lift();
    }
  },
  *"merges rows that have nothing in common"(certificate) {
    const { p, strata, outputs } = certificate.problem;
    if (outputs > 1) return;
    const keys = [(i) => i % 3, (i) => 3 * strata[i] + (i % 3), (i) => strata[i]];
    for (const keyOf of keys) {
      const names = [...new Set(p.map((_, i) => keyOf(i)))];
      const reduced = certificate.aggregate(
        Int32Array.from(p, (_, i) => names.indexOf(keyOf(i))),
        names.length,
        1e-7,
      );
      if (reduced) yield* honestly(reduced);
      reduced?.lift();
    }
  },
};

const cases = [...referenceCases, ...taskCases].filter(
  ({ spec, unscaled, status }, k) =>
    !spec.kernel && !spec.kernels && !unscaled && k % (status === "optimal" ? 13 : 4) === 0,
);

test.each(Object.keys(LIARS))("an algorithm that %s proves nothing false", (name) => {
  const liar = { name, accepts: () => true, run: ({ certificate }) => LIARS[name](certificate) };
  for (const { id, data, spec, status, objective } of cases) {
    const alone = solveBy(liar)(data, spec);
    expect([status, "stalled"], id).toContain(alone.status);
    if (status !== "optimal") continue;
    const slack = 2e-6 * Math.abs(objective) + 1e-9;
    expect(alone.lowerBound, id).toBeLessThanOrEqual(objective + slack);
    expect(alone.objective, id).toBeGreaterThanOrEqual(objective - slack);
    const followed = solveBy(liar, pairsAsRows, interiorPoint)(data, spec);
    expect(followed.status, id).toBe("optimal");
    expect(Math.abs(followed.objective - objective), id).toBeLessThanOrEqual(slack);
    if (!spec.noise) expect(faultByDefinition(data, spec, followed), id).toBeUndefined();
  }
});

test("a certificate's bounds and verdict cannot be assigned", () => {
  const { data, spec } = cases[0];
  const assigning = (field) => ({
    name: "assigns",
    accepts: () => true,
    *run({ certificate }) {
      certificate[field] = 0;
      yield;
    },
  });
  for (const field of ["lower", "upper", "verdict", "gap", "point"])
    expect(() => solveBy(assigning(field))(data, spec)).toThrow(TypeError);
});

test("the definitions notice a model that is not the one evaluated", () => {
  const { data, spec } = referenceCases.find(({ id }) => id === "hinge-02");
  const result = solve(data, spec);
  expect(faultByDefinition(data, spec, result)).toBeUndefined();
  expect(faultByDefinition(data, spec, { ...result, b: result.b + 0.1 })).toMatch(/by definition/);
  expect(faultByDefinition(data, spec, { ...result, w: result.w.map((entry) => -entry) })).toMatch(/infeasible/);
});
