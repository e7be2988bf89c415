// Risks that are not separable, on the kinds of data where their cone programs are too slow.
import { expect, test, vi } from "vitest";
import { Embedding } from "../../src/conic/embedding.js";
import { dot, plusScaled, sum, sumOfMagnitudes } from "../../src/linalg/arrays.js";
import { randomSource } from "../../src/linalg/kernel/factor.js";
import { interiorPoint } from "../../src/solver/algorithms/interior-point/index.js";
import { solve } from "../../src/solver/solve.js";
import { namesIn, solveBy } from "../support/plans.js";
import { compressed } from "../support/problems.js";

/** Rows with this share of entries, and the label that `labelOf` gives a noisy linear score and the row. */
function table(rows, cols, density, labelOf = (score) => (score > 0 ? 1 : -1)) {
  const random = randomSource();
  const w = Array.from({ length: cols }, (_, j) => (random() - 0.5) / Math.sqrt(1 + j));
  const x = Array.from({ length: rows }, () => w.map(() => (random() < density ? 2 * random() - 1 : 0)));
  const y = x.map((row) => labelOf(dot(row, w) + 0.2 * (random() - 0.5), row));
  return { x: density < 1 ? compressed(x) : x, y };
}

const DATA = {
  text: () => table(300, 1200, 0.03),
  tall: () => table(5000, 5, 1),
  amounts: () => table(5000, 5, 1, (score) => score),
  wide: () => table(30, 100, 1),
  few: () => table(200, 4, 1),
  classes: () => table(1600, 4, 1, (score, row) => 4 * +(score > 0) + 2 * +(row[1] > score) + +(row[2] > 0)),
};

const hinge = { type: "hinge", t: 1 };
const worst = (of, phi = "kl") => ({ type: "worstCase", of, over: { type: "divergence", phi, radius: 0.05 } });
const ridge = [{ type: "squared", norm: { type: "l2" }, weight: 1e-3 }];
const l1Ball = [{ type: "ball", norm: { type: "l1" }, radius: 1 }];

test.each([
  ["a worst case of the hinge", "text", "Newton", { risk: worst(hinge) }],
  ["total variation", "text", "Newton", { risk: worst(hinge, "totalVariation") }],
  ...[{ type: "l2" }, { type: "cvar", alpha: 0.9 }].map((norm) => [
    `a distance in ${norm.type}`,
    "text",
    "Newton",
    { risk: { type: "worstCase", of: hinge, over: { type: "distance", norm, scale: 0.02 } } },
  ]),
  ["the largest loss", "text", "dual coordinate descent", { risk: { type: "max" } }],
  ["the mean", "text", "Newton", { risk: { type: "mean" }, intercept: false }],
  ["meanSemiDev", "text", "Newton", { risk: { type: "meanSemiDev", t: 1, k: 2 } }],
  ["a worst case of the hinge", "tall", "Newton", { risk: worst(hinge) }],
  ["cvar of squares", "amounts", "Newton", { risk: { type: "cvar", alpha: 0.7 }, loss: { type: "squaredError" } }],
  ["a worst case with a kernel", "few", "kernel Newton", { risk: worst(hinge), kernel: { type: "rbf", gamma: 1 } }],
  ["meanGini in a ball", "wide", "accelerated gradient", { risk: { type: "meanGini", t: 1 }, regularizer: l1Ball }],
  ["Crammer and Singer's SVM", "classes", "Newton", { risk: hinge, loss: { type: "multiclassMargin" } }],
])("%s on %s data is proved by %s", (_, kind, algorithm, spec) => {
  const { status, trace } = solve(DATA[kind](), { regularizer: ridge, ...spec });
  expect([status, namesIn(trace).at(-1)]).toEqual(["optimal", algorithm]);
});

test("Newton's method finds the optimum and the adversary that the interior point method does", () => {
  const [data, spec] = [DATA.tall(), { risk: worst(hinge), regularizer: ridge }];
  const [own, general] = [solve, solveBy(interiorPoint)].map((run) => run(data, spec, { tolerance: 1e-8 }));
  expect(own.objective).toBeCloseTo(general.objective, 7);
  expect(sum(own.worstCase)).toBeCloseTo(1, 12);
  expect(sumOfMagnitudes(plusScaled(own.worstCase, -1, general.worstCase))).toBeLessThan(1e-3);
});

test("a risk whose value is an inner solve pauses within it, also as a part of a sum", () => {
  const over = { type: "distance", norm: { type: "deltoidal", tau: 0.5 }, scale: 0.05 };
  const part = { weight: 0.5, risk: { type: "worstCase", of: hinge, over } };
  const spec = { risk: { type: "sum", terms: [part, part] }, regularizer: ridge };
  // Every step of a cone program, inner or outer, is one call of this.
  const advance = vi.spyOn(Embedding.prototype, "advance");
  let [most, before] = [0, 0];
  const onProgress = () => {
    most = Math.max(most, advance.mock.calls.length - before);
    before = advance.mock.calls.length;
  };
  const clock = vi.spyOn(performance, "now").mockImplementation(() => 100 * advance.mock.calls.length);
  const { status } = solve(DATA.few(), spec, { onProgress });
  clock.mockRestore();
  advance.mockRestore();
  expect(status).toBe("optimal");
  expect(before).toBeGreaterThan(30);
  expect(most).toBeLessThanOrEqual(2);
});
