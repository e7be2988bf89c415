import { describe, expect, test } from "vitest";
import { solve } from "../../src/index.ts";
import { interiorPoint } from "../../src/solver/algorithms/interior-point/index.ts";
import { pairsAsRows } from "../../src/solver/reductions/pairs.js";
import { solveBy } from "../support/plans.js";
import { referenceCases, taskCases } from "../support/reference-cases.js";

const cases = [...referenceCases.filter(({ spec }) => !spec.kernel), ...taskCases];

describe.each([
  ["the chosen methods", solve],
  ["the general method alone", solveBy(pairsAsRows, interiorPoint)],
])("%s", (_, run) => {
  test.each(cases)("$id", ({ data, spec, status, objective }) => {
    const result = run(data, spec, { tolerance: 1e-7 });
    expect(result.status).toBe(status);
    if (status === "unbounded" || status === "infeasible") return;
    const slack = 1e-6 * Math.abs(objective) + (status === "trivial" ? 1e-8 : 0);
    expect(Math.abs(result.objective - objective)).toBeLessThanOrEqual(slack);
    expect(Math.abs(result.lowerBound - objective)).toBeLessThanOrEqual(slack);
    if (status === "trivial") expect((result.w ?? result.v).every((value) => value === 0)).toBe(true);

    const rough = run(data, spec, { tolerance: 1e-2 });
    expect(rough.lowerBound).toBeLessThanOrEqual(objective + slack);
    expect(rough.objective).toBeGreaterThanOrEqual(objective - slack);
  });
});
