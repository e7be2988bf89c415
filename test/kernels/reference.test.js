import { expect, test } from "vitest";
import { decisionFunction, solve } from "../../src/index.js";
import { referenceCases } from "../support/reference-cases.js";
import { expectNear } from "../tables/support.js";

const cases = referenceCases.filter(({ spec }) => spec.kernel);

test("all the kernel cases are here", () => expect(cases).toHaveLength(47));

test.each(cases)("$id reaches its known optimum and scores", ({ data, spec, status, objective, decision }) => {
  const result = solve(data, spec, { tolerance: 1e-7 });
  expect(result.status).toBe(status);
  expectNear([result.objective, result.lowerBound], [objective, objective], 1e-6);
  const scores = decisionFunction(result, data.x);
  const scale = Math.max(...scores.map(Math.abs));
  for (const [i, score] of (decision ?? []).entries()) expect(Math.abs(scores[i] - score)).toBeLessThan(2e-3 * scale);

  const rough = solve(data, spec, { tolerance: 1e-2 });
  const slack = 1e-6 * Math.abs(objective);
  expect(rough.lowerBound).toBeLessThanOrEqual(objective + slack);
  expect(rough.objective).toBeGreaterThanOrEqual(objective - slack);
});
