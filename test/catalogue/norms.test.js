import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Compiler } from "../../src/catalogue/compile.js";
import * as r from "../../src/index.js";
import { Workspace } from "../../src/linalg/workspace.js";
import { dot, normOf } from "./definitions.js";
import { NORMS, NORMS_BY_DIMENSION } from "./entries.js";
import { close, entry, forAll } from "./laws.js";

const vectors = (count) =>
  fc
    .integer({ min: 1, max: 9 })
    .chain((d) => fc.tuple(...Array(count).fill(fc.array(entry, { minLength: d, maxLength: d }))));

/** The largest u·w in the unit ball, through the norm's epigraph form. */
const supportOf = (norm, u) =>
  r.solve(
    { x: [u, u.map((value) => -value)], y: [1, -1] },
    { risk: r.mean(), regularizer: [r.ball(norm)], intercept: false },
    { tolerance: 1e-9 },
  );

/** Among the vectors with k ones, or k ones and a fraction, or one large entry, each proximity constant is attained. */
function extremes({ alpha = 0, tau = 0, weights = [0] }, d) {
  const steps = [...Array(d).keys()].flatMap((k) =>
    [1, (d * (1 - alpha)) % 1].map((last) => Array.from({ length: d }, (_, j) => (j < k ? 1 : j === k ? last : 0))),
  );
  return [
    ...steps,
    Array.from({ length: d }, (_, j) => (j ? 1 - tau : 1)),
    Array.from({ length: d }, (_, j) => weights[j] ?? 0),
  ].filter((x) => x[0] > 0);
}

const ALL = [...NORMS.map(({ name, norm }) => ({ name, normOn: () => norm })), ...NORMS_BY_DIMENSION];

describe.each(ALL)("$name", ({ normOn }) => {
  test("has the value of its definition, at any scale", () =>
    forAll(fc.tuple(vectors(1), fc.constantFrom(1, -3, 1e-200, 1e200)), ([[x], scale]) => {
      const norm = normOn(x.length);
      const scaled = x.map((value) => value * scale);
      close(r.normValue(norm, scaled) / Math.abs(scale), normOf(norm, x));
    }));

  test("obeys the triangle inequality, and Hölder's with its dual", () =>
    forAll(vectors(2), ([x, z]) => {
      const norm = normOn(x.length);
      const sum = x.map((value, j) => value + z[j]);
      expect(r.normValue(norm, sum)).toBeLessThanOrEqual(r.normValue(norm, x) + r.normValue(norm, z) + 1e-12);
      expect(dot(x, z)).toBeLessThanOrEqual(r.normValue(norm, x) * r.dualNormValue(norm, z) + 1e-12);
    }));

  test("has a form whose ball reaches the dual norm", () =>
    forAll(
      vectors(1),
      ([u]) => {
        const norm = normOn(u.length);
        const { w, lowerBound } = supportOf(norm, u);
        expect(normOf(norm, w)).toBeLessThanOrEqual(1 + 1e-12);
        close(dot(u, w), r.dualNormValue(norm, u), 1e-7);
        close(-lowerBound, r.dualNormValue(norm, u), 1e-7);
      },
      6,
    ));

  test("has proximal maps that close Fenchel's inequality", () =>
    forAll(fc.tuple(vectors(1), fc.constantFrom(r.ball, r.penalty, r.squared)), ([[given], termIn]) => {
      const x = Float64Array.from(given);
      const term = new Compiler(undefined, x.length).term(termIn(normOn(x.length), 0.7), "term");
      if (!term.norm.proximalMap) return;
      const workspace = Workspace.acquire();
      const address = workspace.store(x);
      term.norm.proximalMap(workspace, term, x.length)(address, 2);
      const w = workspace.read(address, x.length);
      workspace.release();
      const u = x.map((value, j) => (value - w[j]) / 2);
      const [length, dualLength] = [term.norm.value(w), term.norm.dual().value(u)];
      expect(length).toBeLessThanOrEqual((term.radius ?? Infinity) + 1e-9);
      close(term.value(length) + term.conjugate(Math.max(0, dualLength - 1e-10)), dot(u, w), 1e-7);
    }));
});

describe.each(NORMS)("$name", ({ norm }) => {
  test("has proximity constants that hold and are attained", () =>
    forAll(vectors(1), ([x]) => {
      const { low, high } = r.proximity(norm, x.length);
      const candidates = [...extremes(norm, x.length), x].filter((z) => z.some(Boolean));
      const ratios = candidates.map((z) => normOf(norm, z) / Math.hypot(...z));
      close(Math.min(...ratios), low);
      close(Math.max(...ratios), high);
    }));
});
