import fc from "fast-check";
import { expect, test } from "vitest";
import {
  ball,
  cvar,
  decisionFunction,
  distance,
  hinge,
  l1,
  l2,
  linf,
  max,
  meanAbsDev,
  mixedCvar,
  normValue,
  penalty,
  solve,
  squared,
  worstCase,
} from "../../src/index.ts";
import { interiorPoint } from "../../src/solver/algorithms/interior-point/index.ts";
import { rowWorkingSet } from "../../src/solver/reductions/rows/index.ts";
import { solveBy } from "../support/plans.js";
import { compressed, randomFrom, randomProblem } from "../support/problems.js";
import { expectSameOptimum } from "../support/same-optimum.js";
import { faultOf } from "../support/sweep.js";

const forAllProblems = (check) =>
  fc.assert(
    fc.property(fc.nat(1e6), (seed) => {
      check(randomProblem(seed, { core: true, mostRows: 120 }), randomFrom(seed + 1));
    }),
    { seed: 1, numRuns: 120, endOnFailure: true },
  );

test("the lower bound holds at every tolerance", () =>
  forAllProblems(({ data, spec }, { logUniform }) => {
    const tolerance = logUniform(1e-5, 0.9);
    const rough = solve(data, spec, { tolerance });
    expectSameOptimum(solve(data, spec), rough);
    expect(rough.gap).toBeLessThanOrEqual(tolerance);
  }));

test("integer weights equal repeated rows", () =>
  forAllProblems(({ data: { x, y }, spec }, { pick }) => {
    const weights = y.map((_, i) => (i < 2 ? 1 : pick([0, 1, 2, 3])));
    const repeated = (list) => list.flatMap((item, i) => Array(weights[i]).fill(item));
    const weighted = solve({ x, y, weights }, spec);
    expectSameOptimum(weighted, solve({ x: repeated(x), y: repeated(y) }, spec));
    expect(weighted.dual.filter((_, i) => weights[i] === 0).every((value) => value === 0)).toBe(true);
  }));

test("the order of the rows does not matter", () =>
  forAllProblems(({ data, spec }, { uniform }) => {
    const order = data.y.map((_, i) => [uniform(), i]).sort(([a], [b]) => a - b);
    const shuffled = Object.entries(data).map(([key, list]) => [key, order.map(([, i]) => list[i])]);
    expectSameOptimum(solve(data, spec), solve(Object.fromEntries(shuffled), spec));
  }));

test("nested, row-major and compressed rows give the same optimum, and are not modified", () =>
  forAllProblems(({ data, spec }) => {
    const before = structuredClone({ data, spec });
    const nested = solve(data, spec);
    const flat = { rows: data.y.length, cols: data.x[0].length, values: Float64Array.from(data.x.flat()) };
    expect(solve({ ...data, x: flat }, spec)).toEqual({ ...nested, trace: expect.any(Array) });
    expectSameOptimum(nested, solve({ ...data, x: compressed(data.x) }, spec));
    expect({ data, spec }).toEqual(before);
  }));

test("shifting a column moves only b", () =>
  forAllProblems(({ data, spec: free }) => {
    // Whole numbers, so that the shift itself rounds nothing.
    const x = data.x.map((row) => row.with(0, Math.round(row[0])));
    const spec = { ...free, intercept: true };
    const [plain, shifted] = [x, x.map((row) => row.with(0, row[0] + 4096))].map((rows) =>
      solve({ ...data, x: rows }, spec),
    );
    expectSameOptimum(plain, shifted);
    if (!data.x.every((row) => row.every((value) => value !== 0)) || plain.status !== "optimal") return;
    expect(shifted.w).toEqual(plain.w);
    expect(shifted.b - plain.b).toBeCloseTo(
      4096 * plain.w[0],
      9 - Math.log10(1 + Math.abs(plain.b) + Math.abs(shifted.b)),
    );
  }));

test("w keeps to its balls and signs, and λ balances the classes", () =>
  forAllProblems(({ data, spec }) => {
    const { w, dual } = solve(data, spec);
    for (const term of spec.regularizer)
      if (term.type === "ball") expect(normValue(term.norm, w)).toBeLessThanOrEqual(term.radius);
    expect(w.every((value, j) => value * (spec.nonnegative ? 1 : (spec.signs?.[j] ?? 0)) >= 0)).toBe(true);
    const total = (factor) => dual.reduce((sum, value, i) => sum + factor(value, i), 0);
    if (spec.intercept !== false)
      expect(Math.abs(total((value, i) => value * data.y[i]))).toBeLessThan(1e-9 * (1 + total(Math.abs)));
  }));

const faultsAmong = (count, options) =>
  Array.from({ length: count }, (_, seed) => ({ seed, ...faultOf(solve, seed, options) })).filter(({ fault }) => fault);

test("no random problem with a core risk stalls or contradicts itself", () => {
  expect(faultsAmong(400, { core: true, mostRows: 3000 })).toEqual([]);
});

test("no random problem over the whole catalogue stalls or contradicts itself", () => {
  expect(faultsAmong(400, { mostRows: 100 })).toEqual([]);
});

test("no random problem with any loss, offset and constraints stalls or contradicts itself", () => {
  expect(faultsAmong(200, { tasks: true })).toEqual([]);
});

test("no random problem with groups, pairs or several kernels stalls or contradicts itself", () => {
  expect(faultsAmong(90, { extensions: true, mostRows: 60 })).toEqual([]);
});

test.each([
  ["a deviation that is 0 at the optimum", [4647, 5608], "optimal"],
  ["w = 0 under gini, after cuts at huge losses", [17, 5736], "trivial"],
  ["a worst case over a mixture that leaves out rows with huge losses", [301306, 303288, 319850], "optimal"],
  ["w = 0 under gini, on columns of size 1e-4", [303096], "trivial"],
  ["an optimum without a regularizer, on columns of size 1e9", [402391], "optimal"],
  ["a ray along which gini is 0", [4348, 5632, 9844], "unbounded"],
  ["a ray whose risk takes an inner solve", [500613], "unbounded"],
])("%s is proved", (_, seeds, status) => {
  for (const seed of seeds) expect(faultOf(solve, seed)).toEqual({ status });
});

test.each([
  ["a multinomial loss near 0", [100860, 102524, 105306], "optimal"],
  ["an optimum under an equality constraint", [100409, 101872, 105218], "optimal"],
  ["a bound that a slightly infeasible point would undercut", [101643, 102138], "optimal"],
  ["an optimum of 1e15 under constraints that can be met", [104096], "optimal"],
  ["a worst case in which one row has a probability of 1e-9", [110049], "optimal"],
  ["an optimum far below the rounding of its terms", [101017, 113071, 201015], "optimal"],
  ["an optimum at which large columns cancel", [154549], "optimal"],
  ["an optimum whose weights are far from a nearly optimal iterate's", [202819], "optimal"],
  ["a conflict of constraints on columns from 1e-4 to 1e6", [112205], "infeasible"],
])("%s is proved", (_, seeds, status) => {
  for (const seed of seeds) expect(faultOf(solve, seed, { tasks: true, mostRows: 300 })).toEqual({ status });
});

test("an optimum of −1e12 under a squared norm is not taken for a ray", () => {
  const { data, spec } = randomProblem(30432, { mostRows: 60 });
  expect(spec).toMatchObject({ risk: { type: "meanGini" }, intercept: false });
  expect(solve(data, spec).status).toBe("optimal");
});

test("balanced classes allow ν = 1, however many rows add up to a class's mass", () => {
  const y = Array.from({ length: 150_000 }, (_, i) => (i < 12 ? 1 : -1));
  const weights = y.map((label) => 1 / (label > 0 ? 12 : y.length - 12));
  const data = { x: y.map((label, i) => [Math.sin(i) + label]), y, weights };
  expect(solve(data, { risk: cvar(0), regularizer: [squared(l2())] }).status).toBe("optimal");
});

function tallData(rows, separation) {
  const { normal, chance } = randomFrom(rows);
  const y = Array.from({ length: rows }, () => (chance(0.45) ? 1 : -1));
  return {
    x: y.map((label) => [1, 0.5, 0, 0, 0.2].map((gain, j) => 10 ** j * (normal() + separation * gain * label))),
    y,
  };
}

test.each([
  ["hinge", { risk: hinge(500), regularizer: [squared(l2())] }, 1],
  ["cvar", { risk: cvar(0.5), regularizer: [ball(l1())] }, 1],
  ["mixedCvar", { risk: mixedCvar([0.3, 0.6], [0.5, 0.5]), regularizer: [ball(l2())] }, 1],
  ["meanAbsDev", { risk: meanAbsDev(0.4), regularizer: [squared(l1())] }, 1],
  ["max", { risk: max(), regularizer: [ball(l2())] }, 6],
])("folding the far rows reaches the optimum on all rows: %s", (_, spec, separation) => {
  const data = tallData(6000, separation);
  const onFewRows = { ...interiorPoint, applies: ({ matrix }) => matrix.rows < 6000 };
  const aggregated = solveBy({ ...rowWorkingSet, applies: ({ matrix }) => matrix.rows >= 6000 }, onFewRows)(data, spec);
  expect(aggregated.status).toBe("optimal");
  expectSameOptimum(aggregated, solveBy(interiorPoint)(data, spec));
});

test("two kinks that meet on thousands of rows do not slow the general method", () => {
  // The tail of 60% is exactly the half of the rows that the set makes 20% heavier.
  const spec = { risk: worstCase(cvar(0.4), distance(linf(), 0.2 / 8000)), regularizer: [ball(l2())] };
  let steps = 0;
  expect(solve(tallData(8000, 1), spec, { onProgress: () => steps++ }).status).toBe("optimal");
  expect(steps).toBeLessThan(50);
});

test("the general method makes the zeros of an l1 solution exact", () => {
  const data = tallData(300, 1);
  const { w, dual } = solveBy(interiorPoint)(data, { risk: hinge(1), regularizer: [penalty(l1(), 2)] });
  // A weight is zero exactly when its correlation with the dual stays below the penalty.
  const correlations = [...w].map((_, j) =>
    Math.abs(dual.reduce((sum, value, i) => sum + value * data.y[i] * data.x[i][j], 0)),
  );
  expect([...w].map((value) => value === 0)).toEqual(correlations.map((correlation) => correlation < 1.99));
  expect(new Set(correlations.map((correlation) => correlation < 1.99)).size).toBe(2);
});

test("b is the middle of its interval, or its finite end", () => {
  const data = { x: [[0], [1], [5], [9]], y: [-1, -1, 1, 1] };
  const result = solve(data, { risk: hinge(1), regularizer: [ball(l2(), 0.1)] });
  // With w = 0.1 all four rows lose while b is within 1 of every w·x, that is from −0.1 to 1.
  expect([...decisionFunction(result, [[0]])]).toEqual([expect.closeTo(-0.45, 5)]);
  // At ν = 2·P₊ the tail is the positive row and the worst negative one, for all b from (0 + 5)/2 up.
  const lopsided = solve(
    { x: [[0], [0], [1], [5]], y: [-1, -1, -1, 1] },
    { risk: cvar(0.5), regularizer: [ball(l2())] },
  );
  expect(lopsided.b).toBeCloseTo(2.5, 5);
});
