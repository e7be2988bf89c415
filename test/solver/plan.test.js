// The reference cases are small, and the plan sends nearly all to the interior point method. Here they grow in ways that
// keep their optimum, until the plan chooses each of the other algorithms.
import { expect, test } from "vitest";
import { PLAN } from "../../src/solver/plan.js";
import { solve, solvePath } from "../../src/solver/solve.js";
import { namesIn } from "../support/plans.js";
import { compressed } from "../support/problems.js";
import { referenceCases, taskCases } from "../support/reference-cases.js";

const caseOf = (id) => [...referenceCases, ...taskCases].find((one) => one.id === id);

const repeated =
  (times) =>
  ({ data, spec }) => ({
    data: Object.fromEntries(Object.entries(data).map(([field, rows]) => [field, new Array(times).fill(rows).flat()])),
    spec,
  });
/** Empty columns would be dropped, so each new one has an entry too small to matter. */
const padded =
  (cols) =>
  ({ data, spec }) => {
    const tail = (i) => Array.from({ length: cols }, (_, j) => (j % data.x.length === i ? 1e-10 : 0));
    return { data: { ...data, x: data.x.map((row, i) => [...row, ...tail(i)]) }, spec };
  };
const sparse = ({ data, spec }) => ({ data: { ...data, x: compressed(data.x) }, spec });
/** The signs that the optimum has anyway. */
const signed = ({ data, spec }) => ({ data, spec: { ...spec, signs: solve(data, spec).w.map(Math.sign) } });

const GROWN = [
  ["interior point", ["hinge-03", "regression-01"], []],
  ["pairs as rows", ["pairs-01"], []],
  ["active set", ["aboveTarget-05"], []],
  ["Newton", ["squaredHinge-04", "regression-65"], [repeated(100)]],
  ["Newton", ["multiclass-21"], [padded(700)]],
  ["proximal Newton", ["squaredHinge-02", "logistic-02", "sumExp-04"], [repeated(100)]],
  ["row working set", ["aboveTarget-03", "cvar-04", "meanSemiDev-02", "meanAbsDev-06"], [repeated(100)]],
  ["row space", ["max-04", "huber-02", "worstCase-chi2-02"], [padded(700)]],
  ["column working set", ["max-01", "stdDev-03", "boosting-03"], [padded(700)]],
  ["dual coordinate descent", ["squaredHinge-04", "cvar-06"], [padded(1500), sparse]],
  ["primal coordinate descent", ["multiclass-38"], [padded(1500), sparse]],
  ["accelerated gradient", ["squaredHinge-02", "sumExp-04"], [repeated(14), padded(600)]],
  ["Anderson-accelerated gradient", ["groups-20", "groups-27", "groups-31"], []],
  ["orthant-wise Newton", ["regression-52"], [repeated(5), padded(200), signed]],
];

test.each(GROWN)("the plan chooses %s for %s, which keeps the optimum", (name, ids, growths) => {
  for (const id of ids) {
    const { data, spec } = growths.reduce((grown, grow) => grow(grown), caseOf(id));
    const { status, objective, trace } = solve(data, spec);
    expect([status, trace.at(-1).name], id).toEqual(["optimal", name]);
    expect(Math.abs(objective / caseOf(id).objective - 1), id).toBeLessThan(2e-6);
  }
});

test("no algorithm of the plan is left out above", () => {
  expect(new Set(GROWN.map(([name]) => name))).toEqual(new Set(PLAN.map(({ algorithm }) => algorithm.name)));
});

test("the trace gives the rule, the size and the smaller problems of a reduction", () => {
  const { data, spec } = repeated(100)(caseOf("cvar-04"));
  const [entry] = solve(data, spec).trace;
  expect(entry).toMatchObject({ why: "a piecewise-linear risk on tall data", rows: data.y.length, runs: 1 });
  expect(namesIn(entry.inner).length).toBeGreaterThan(0);
  for (const inner of entry.inner) {
    expect(inner.rows).toBeLessThan(entry.rows);
    expect(inner.seconds).toBeLessThanOrEqual(entry.seconds);
  }
});

test("a path through unrelated specs gives each its own optimum", () => {
  const tables = new Map();
  for (const one of [...referenceCases, ...taskCases].filter(({ unscaled }) => !unscaled)) {
    const key = JSON.stringify(one.data);
    tables.set(key, [...(tables.get(key) ?? []), one]);
  }
  const paths = [...tables.values()].filter(({ length }) => length > 5).map((cases) => cases.slice(0, 12));
  expect(paths.length).toBeGreaterThan(3);
  for (const cases of paths)
    for (const [k, result] of solvePath(
      cases[0].data,
      cases.map(({ spec }) => spec),
    ).entries()) {
      const { id, status, objective } = cases[k];
      expect(result.status, id).toBe(status);
      if (status === "optimal")
        expect(Math.abs(result.objective - objective), id).toBeLessThan(2e-6 * Math.abs(objective) + 1e-9);
    }
});
