import fc from "fast-check";
import { expect } from "vitest";

/** Numbers from −4 to 4, often tied or zero. */
export const entry = fc.oneof(
  fc.integer({ min: -2, max: 2 }),
  fc.integer({ min: -4000, max: 4000 }).map((value) => value / 1000),
);

export const forAll = (arbitrary, law, numRuns = 25) =>
  fc.assert(
    fc.property(arbitrary, (value) => void law(value)),
    { seed: 1, numRuns, endOnFailure: true },
  );

/** Equal to a relative tolerance, or to an absolute one near 0. */
export const close = (actual, expected, tolerance = 1e-12) =>
  expect(Math.abs(actual - expected), `${actual} against ${expected}`).toBeLessThanOrEqual(
    tolerance * (1 + Math.abs(expected)),
  );
