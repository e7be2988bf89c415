// A path keeps its Hessian and a copy by columns, and extrapolates its starts. None of that may change an answer.
import { expect, test, vi } from "vitest";
import * as r from "../../src/catalogue/index.js";
import { range } from "../../src/linalg/arrays.js";
import { loadRows } from "../../src/linalg/load.js";
import { Vector } from "../../src/linalg/vector.js";
import { Workspace } from "../../src/linalg/workspace.js";
import { solve, solvePath } from "../../src/solver/solve.js";
import { namesIn } from "../support/plans.js";
import { compressed, randomFrom } from "../support/problems.js";
import { expectSameOptimum } from "../support/same-optimum.js";
import { faultByDefinition } from "../support/sweep.js";

function dataOf(rows, cols, density) {
  const { normal, chance } = randomFrom(rows);
  const x = Array.from({ length: rows }, () => Array.from({ length: cols }, () => (chance(density) ? normal() : 0)));
  const scores = x.map((row) => row.slice(0, 12).reduce((sum, value, j) => sum + value / (1 + j / 4), 0.5 * normal()));
  return { x, scores };
}

const OBJECTIVES = {
  logistic: { risk: r.logistic() },
  "squared hinge": { risk: r.squaredHinge() },
  lasso: { loss: r.squaredError(), risk: r.mean() },
};
const SHAPES = [
  ["tall", dataOf(301, 9, 1), 0.2, "proximal Newton"],
  ["wide", dataOf(41, 263, 1), 0.2, "column working set"],
  ["sparse", dataOf(151, 263, 0.1), 0.04, "primal coordinate descent"],
];

test.each(SHAPES.flatMap((shape) => Object.keys(OBJECTIVES).map((name) => [name, ...shape])))(
  "each point of a %s path on %s data is the optimum of a solve on its own",
  (name, shape, { x, scores }, largest, algorithm) => {
    const data = { x, y: name === "lasso" ? scores : scores.map((score) => (score > 0 ? 1 : -1)) };
    const given = shape === "sparse" ? { ...data, x: compressed(x) } : data;
    // The path turns back at its end, where the secant points the wrong way.
    const weights = [...Array.from({ length: 12 }, (_, k) => largest * 0.85 ** k), largest / 2];
    const specs = weights.map((weight) => ({ ...OBJECTIVES[name], regularizer: [r.penalty(r.l1(), weight)] }));
    const results = solvePath(given, specs);
    for (const k of [2, 7, 11, 12]) {
      expect(results[k].status).toBe("optimal");
      expect(faultByDefinition(data, specs[k], results[k])).toBeUndefined();
      expectSameOptimum(results[k], solve(given, specs[k]));
    }
    expect(namesIn(results[7].trace)).toContain(algorithm);
    expect(namesIn(results[7].trace)).not.toContain("interior point");
  },
);

test("a stop cuts the inner solves of a long opening short", () => {
  const { x, scores } = dataOf(300, 2, 1);
  const over = { ...r.divergence("kl", 0.05), constraints: [{ type: "classRatio", min: 0.5, max: 2 }] };
  const spec = { risk: r.worstCase(r.hinge(), over), regularizer: [r.squared(r.l2())] };
  // A clock on which each reading takes a second.
  let readings = 0;
  const clock = vi.spyOn(performance, "now").mockImplementation(() => 1000 * readings++);
  const { status, lowerBound, w } = solve({ x, y: scores.map((score) => (score > 0 ? 1 : -1)) }, spec, {
    timeLimit: 1,
  });
  clock.mockRestore();
  expect([status, lowerBound <= 0, [...w]]).toEqual(["stopped", true, [0, 0]]);
  expect(readings).toBeLessThan(15);
});

test.each([
  ["dense", 1],
  ["sparse", 0.1],
])(
  "screening a %s matrix is exact wherever a product may reach the floor, and stays below it elsewhere",
  (kind, density) => {
    const { x } = dataOf(41, 263, density);
    const { normal } = randomFrom(3);
    const workspace = Workspace.acquire();
    const plan = { cols: 263, kept: range(0, 41), factors: new Float64Array(41).fill(1) };
    const { matrix } = loadRows(workspace, kind === "dense" ? x : compressed(x), plan);
    matrix.keepColumns();
    const [out, wanted] = Vector.several(workspace, 2, 263);
    wanted.set(262, 1);
    let [u, spared] = [x.map(normal), 0];
    for (let round = 0; round < 40; round++) {
      u = u.map((entry) => (round === 20 ? -entry : 0.97 * entry + 0.03 * normal()));
      const exact = x[0].map((_, j) => x.reduce((sum, row, i) => sum + row[j] * u[i], 0));
      const floor = 0.6 * Math.max(...exact);
      matrix.byColumns.screen(Vector.of(workspace, u), floor, out, wanted);
      const stale = [...exact.keys()].filter((j) => Math.abs(out.get(j) - exact[j]) > 1e-12);
      expect(stale.filter((j) => j === 262 || Math.max(Math.abs(exact[j]), Math.abs(out.get(j))) >= floor)).toEqual([]);
      spared += stale.length;
    }
    workspace.release();
    expect(spared).toBeGreaterThan((40 * 263) / 3);
  },
);

test.each([
  [
    "a group lasso",
    "Anderson-accelerated gradient",
    (weight) => [
      r.penalty(
        r.grouped(
          r.l1(),
          Array.from({ length: 263 }, (_, j) => j >> 2),
        ),
        weight,
      ),
    ],
    {},
  ],
  [
    "an elastic net with signs",
    "proximal Newton",
    (weight) => [r.penalty(r.l1(), weight), r.squared(r.l2(), 0.01)],
    { nonnegative: true },
  ],
])("a path of %s has the optima and the zeros of solves on their own", (_, algorithm, regularizer, rest) => {
  const { x, scores } = dataOf(41, 263, 1);
  const data = { x, y: scores.map((score) => (score > 0 ? 1 : -1)) };
  const specs = Array.from({ length: 16 }, (_, k) => ({
    risk: r.logistic(),
    regularizer: regularizer(0.4 * 0.85 ** k),
    ...rest,
  }));
  const results = solvePath(data, specs);
  expect(namesIn(results.at(-1).trace)).toContain(algorithm);
  for (const k of [6, 15]) {
    const alone = solve(data, specs[k], { tolerance: 1e-9 });
    expect(faultByDefinition(data, specs[k], results[k])).toBeUndefined();
    expectSameOptimum(results[k], alone);
    expect(results[k].w.map(Boolean)).toEqual(alone.w.map(Boolean));
  }
});
