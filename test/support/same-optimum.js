import { expect } from "vitest";

/** Two solves of one problem: each bound lies below the other's objective, and so both are within the tolerance. */
export function expectSameOptimum(a, b) {
  expect(["optimal", "trivial", "unbounded"]).toContain(a.status);
  expect(b.status).toBe(a.status);
  if (a.status === "unbounded") return;
  const rounding = 1e-9 * Math.abs(a.objective) + 1e-11;
  expect(a.lowerBound).toBeLessThanOrEqual(b.objective + rounding);
  expect(b.lowerBound).toBeLessThanOrEqual(a.objective + rounding);
}
