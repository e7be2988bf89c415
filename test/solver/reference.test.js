import { describe, expect, test } from "vitest";
import { solve } from "../../src/index.ts";
import { drain } from "../../src/linalg/steps.ts";
import { interiorPoint } from "../../src/solver/methods/interior-point.ts";
import { solveInSteps } from "../../src/solver/solve.ts";
import { referenceCases } from "../support/reference-cases.js";

const linearCases = referenceCases.filter(({ spec }) => !spec.kernel);
const general = (data, spec, options) => drain(solveInSteps(data, spec, options, [interiorPoint]));

describe.each([
  ["the chosen methods", solve],
  ["the general method alone", general],
])("%s", (_, run) => {
  test.each(linearCases)("$id", ({ data, spec, status, objective }) => {
    const result = run(data, spec, { tolerance: 1e-7 });
    expect(result.status).toBe(status);
    if (status === "unbounded") return;
    const slack = 1e-6 * Math.abs(objective) + (status === "trivial" ? 1e-8 : 0);
    expect(Math.abs(result.objective - objective)).toBeLessThanOrEqual(slack);
    expect(Math.abs(result.lowerBound - objective)).toBeLessThanOrEqual(slack);
    if (status === "trivial") expect(result.w.every((value) => value === 0)).toBe(true);

    const rough = run(data, spec, { tolerance: 1e-2 });
    expect(rough.lowerBound).toBeLessThanOrEqual(objective + slack);
    expect(rough.objective).toBeGreaterThanOrEqual(objective - slack);
  });
});
