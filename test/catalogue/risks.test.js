import fc from "fast-check";
import { describe, expect, test } from "vitest";
import * as r from "../../src/index.js";
import { dot, riskOf } from "./definitions.js";
import { data, p, RISKS } from "./entries.js";
import { close, entry, forAll } from "./laws.js";

const losses = fc.array(entry, { minLength: p.length, maxLength: p.length });
const ACCURACY = 1e-7;
const probes = fc.sample(losses, { seed: 2, numRuns: 3 });
/** Steep enough that raising the least loss of the least likely row is the hardest test of monotonicity. */
const cliff = p.map((mass) => (mass === Math.min(...p) ? -50 : 0));

describe.each(RISKS)("$name", ({ risk, traits }) => {
  const F = (L) => r.riskValue(risk, L, data);
  const [monotone, translationInvariant, homogeneous, polyhedral] = [..."MTHP"].map((mark) => traits.includes(mark));

  test("has the value of its definition", () =>
    forAll(losses, (L) => close(F(L), riskOf(risk, L, p, data), ACCURACY), 6));

  test("is convex, and lies above the plane of its subgradient", () =>
    forAll(
      fc.tuple(losses, losses),
      ([L, far]) => {
        const [here, slope] = [F(L), r.riskSubgradient(risk, L, data)];
        const step = far.map((value, i) => value - L[i]);
        const along = (share) => F(L.map((value, i) => value + share * step[i]));
        expect(along(0.3)).toBeLessThanOrEqual(0.7 * here + 0.3 * F(far) + ACCURACY);
        for (const share of [1, 0.01, -0.01])
          expect(along(share)).toBeGreaterThanOrEqual(here + share * dot(slope, step) - 10 * ACCURACY);
      },
      4,
    ));

  test("has a form whose conjugate is tight at a subgradient", () =>
    forAll(
      losses,
      (L) => {
        const slope = r.riskSubgradient(risk, L, data);
        close(dot(slope, L) - r.riskConjugate(risk, slope, data), F(L), 1e-5);
      },
      2,
    ));

  test("has exactly the traits that it states", () => {
    const coherent = monotone && translationInvariant && homogeneous;
    expect(r.riskTraits(risk, data)).toEqual({ monotone, translationInvariant, homogeneous, polyhedral, coherent });
    const holds = (law) =>
      probes.every((L) => Math.abs(law(L, (change) => F(L.map(change)))) < 10 * ACCURACY * (1 + Math.abs(F(L))));
    expect(holds((L, at) => at((z) => z + 0.7) - F(L) - 0.7)).toBe(translationInvariant);
    expect(holds((L, at) => at((z) => 2.5 * z) - 2.5 * F(L))).toBe(homogeneous);
    const rises = (L, row) => F(L.with(row, L[row] + 0.5)) >= F(L) - ACCURACY;
    expect(probes.every((L, row) => rises(L, row)) && rises(cliff, cliff.indexOf(-50))).toBe(monotone);
  });
});
