// The expected values come from CVXPY with Clarabel. They are stated for w·x + b, so b changes its sign here.
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import {
  absoluteError,
  ball,
  cvar,
  decisionFunction,
  hinge,
  l1,
  l2,
  linf,
  penalty,
  solve,
  squared,
  usefulNu,
} from "../../src/index.ts";

function load(name) {
  const [header, ...lines] = readFileSync(new URL(`../fixtures/pitfalls/${name}.csv`, import.meta.url), "utf8")
    .trim()
    .split(/\r?\n/);
  const label = header.split(",").indexOf("y");
  const rows = lines.map((line) => line.split(",").map(Number));
  return { x: rows.map((row) => row.toSpliced(label, 1)), y: rows.map((row) => row[label]) };
}

const cSvm = (data) => solve(data, { risk: hinge(data.y.length), regularizer: [squared(l2())] });
const nuSvm = (data, nu, norm = l2()) => solve(data, { risk: cvar(1 - nu), regularizer: [ball(norm)] });
const errors = (result, { x, y }) => decisionFunction(result, x).filter((score, i) => score * y[i] < 0).length;

function expectSolution(result, objective, w = [], b = undefined) {
  const relativeError = (value, expected) => Math.abs(value / expected - 1);
  expect(result.status).toBe("optimal");
  expect(relativeError(result.objective, objective)).toBeLessThan(1e-6);
  for (const [j, expected] of w.entries()) expect(relativeError(result.w[j], expected)).toBeLessThan(1e-4);
  if (b !== undefined) expect(relativeError(-result.b, b)).toBeLessThan(1e-4);
}

test("money amounts beside a ratio need no scaling", () => {
  const data = load("unscaled");
  const result = cSvm(data);
  expectSolution(result, 114.525164091, [-4.5316628e-5, 5.1344e-6, 3.1703779, -0.046283478], 2.4214047);
  expect(errors(result, data)).toBe(40);
});

test("too large a ν is unbounded, with the limit and the ways out, and class weights cure it", () => {
  const data = load("imbalanced");
  expect(nuSvm(data, 0.5)).toMatchObject({
    status: "unbounded",
    reason: expect.stringMatching(/ν ≤ 0\.2,.*weight the classes/),
  });
  expectSolution(nuSvm(data, 0.19), -0.539482559, [0.8581683, 0.5133685], -1.5978403);
  const balanced = nuSvm({ ...data, weights: data.y.map((label) => (label > 0 ? 9 : 1)) }, 0.5);
  expectSolution(balanced, -0.549487547, [0.8992351, 0.4374657], (-0.1339131 - 0.1194524) / 2);
});

test("too small a ν is trivial, with the useful range", () => {
  const data = load("overlap");
  expect(nuSvm(data, 0.2)).toMatchObject({
    status: "trivial",
    objective: 0,
    w: Float64Array.of(0, 0),
    reason: expect.stringContaining("0.659136945 < ν"),
  });
  expect(usefulNu(data).min).toBeCloseTo(0.659136945, 8);
  expectSolution(nuSvm(data, 0.8), -0.236911303, [0.8342642, 0.5513649], (0.2056071 + 0.2266803) / 2);
});

test.each([
  ["centred", 0.02823],
  ["shifted", -286.2112658],
])("adding 100 to each feature moves only b: %s", (name, b) => {
  const data = load(name);
  const result = cSvm(data);
  expectSolution(result, 4.047342007, [1.1423319, 1.720063], b);
  expect(errors(result, data)).toBe(0);
});

test("piecewise-linear risks train under l1 and linf, with exact zeros", () => {
  const data = load("sparse-truth");
  const result = solve(data, { risk: hinge(0.1 * data.y.length), regularizer: [penalty(l1())] });
  expectSolution(result, 3.354977263, [0.6518939, -0.3312042], 0.0047578);
  expect([...result.w.subarray(2)]).toEqual([0, 0, 0, 0, 0, 0]);
  expectSolution(nuSvm(data, 0.5, l1()), -0.234796218);
  expectSolution(nuSvm(data, 0.5, linf()), -0.567069629);
});

test("a flat matrix gives what nested rows do, when half the rows have no weight and the others count twice", () => {
  const nested = Array.from({ length: 20 }, (_, i) => [Math.sin(i), Math.cos(3 * i)]);
  const flat = { rows: 20, cols: 2, values: Float64Array.from(nested.flat()) };
  const y = nested.map(([a, b], i) => a + 2 * b + Math.sin(7 * i));
  const weights = nested.map((_, i) => +(i < 9 || i === 19));
  const spec = { loss: absoluteError(), risk: cvar(0.5), regularizer: [penalty(l2(), 0.1)] };
  expect(solve({ x: flat, y, weights }, spec).objective).toBe(solve({ x: nested, y, weights }, spec).objective);
});
