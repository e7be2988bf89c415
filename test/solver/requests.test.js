import { expect, test, vi } from "vitest";
import {
  ball,
  cvar,
  decisionFunction,
  divergence,
  hinge,
  InputError,
  l1,
  l2,
  logistic,
  solve,
  squared,
  sumExp,
  worstCase,
} from "../../src/index.ts";
import { Workspace } from "../../src/linalg/workspace.ts";
import { solveInSteps } from "../../src/solver/solve.ts";
import { referenceCases } from "../support/reference-cases.js";

const x = [
  [0, 1],
  [1, 1],
  [3, 0],
  [4, 2],
];
const y = [-1, -1, 1, 1];
const spec = { risk: hinge(4), regularizer: [squared(l2())] };
const sparse = (changes) => ({
  rows: 4,
  cols: 2,
  indptr: [0, 1, 3, 4, 5],
  indices: [1, 0, 1, 0, 0],
  values: [1, 1, 1, 3, 4],
  ...changes,
});
const wdbc = referenceCases.find(({ unscaled, data }) => unscaled && !data.weights).data;
const slow = { risk: sumExp(1), regularizer: [ball(cvar(0.5))] };

test.each([
  [{ x: x.with(2, [3, Number.NaN]) }, /NaN in row 2, column 1/],
  [{ x: x.with(1, [Infinity, 1]) }, /Infinity in row 1, column 0/],
  [{ x: x.with(3, [null, 1]) }, /null in row 3, column 0/],
  [{ x: x.with(0, ["1", 1]) }, /"1" in row 0, column 0/],
  [{ x: x.with(2, [3]) }, /x\[2\] has 1 values but x\[0\] has 2/],
  [{ x: { rows: 4, cols: 2, values: new Float64Array(7) } }, /x.values has 7 entries/],
  [{ x: sparse({ values: [1, 1, Number.NaN, 3, 4] }) }, /NaN in row 1, column 1/],
  [{ x: sparse({ indices: [1, 0, 2, 0, 0] }) }, /x.indices\[2\] is 2/],
  [{ x: sparse({ indices: [1, 1, 1, 0, 0] }) }, /column 1 twice in row 1/],
  [{ y: [0, 0, 1, 1] }, /y\[0\] is 0; labels must be 1 or -1/],
  [{ y: [1, 1, 1, 1] }, /needs both classes/],
  [{ y: [1, -1] }, /y has 2 entries but x has 4 rows/],
  [{ weights: [1, -1, 1, 1] }, /weights\[1\] is -1/],
  [{ weights: [0, 0, 1, 1] }, /with a weight above 0 has the label 1/],
])("bad data %# names its place", (changes, message) => {
  const run = () => solve({ x, y, ...changes }, spec);
  expect(run).toThrow(InputError);
  expect(run).toThrow(message);
});

test.each([
  [{ risk: { type: "hing", t: 1 } }, {}, /spec.risk.type is "hing"; it must be one of .*hinge/],
  [{ risk: { type: "cvar", alfa: 0.5 } }, {}, /spec.risk.alfa is not a known field; the fields here are type, alpha/],
  [{ risk: cvar(1) }, {}, /spec.risk.alpha is 1; it must be .*below 1/],
  [{ ...spec, regulariser: [] }, {}, /spec.regulariser is not a known field/],
  [{ ...spec, regularizer: [ball(l1(), 0)] }, {}, /spec.regularizer\[0\].radius is 0; it must be a number above 0/],
  [{ ...spec, signs: [1] }, {}, /spec.signs has 1 entries; give 2/],
  [spec, { tolerance: 0 }, /options.tolerance is 0/],
  [spec, { maxIterations: 5 }, /options.maxIterations is not a known field/],
])("bad request %# names its field", (request, options, message) => {
  expect(() => solve({ x, y }, request, options)).toThrow(message);
});

test("scoring refuses rows of the wrong width, and values that are not numbers", () => {
  const result = solve({ x, y }, spec);
  expect(() => decisionFunction(result, [[1]])).toThrow(/1 columns, but the classifier was trained on 2/);
  expect(() => decisionFunction(result, [[1, null]])).toThrow(/null in row 0, column 1/);
});

test("progress is reported, and its bounds only narrow", () => {
  const seen = [];
  const result = solve(wdbc, slow, { onProgress: (progress) => seen.push(progress) });
  expect(seen.length).toBeGreaterThan(3);
  expect(seen.at(-1)).toMatchObject({ objective: result.objective, lowerBound: result.lowerBound, gap: result.gap });
  for (const [k, { objective }] of seen.slice(1, -1).entries())
    expect(objective).toBeLessThanOrEqual(seen[k].objective);
});

test("a time limit or a cancel ends as stopped, with valid bounds", () => {
  const optimum = solve(wdbc, slow).objective;
  const controller = new AbortController();
  for (const options of [{ timeLimit: 0 }, { signal: controller.signal, onProgress: () => controller.abort() }]) {
    const { status, objective, lowerBound } = solve(wdbc, slow, options);
    expect(status).toBe("stopped");
    expect(objective).toBeGreaterThan(optimum);
    expect(lowerBound).toBeLessThan(optimum);
  }
});

test.each([
  ["interior point", worstCase(cvar(0.7), divergence("kl", 0.02)), 6],
  ["descent", logistic(1), 3],
])("a time limit keeps the progress of %s steps that were not evaluated", (_, risk, stepsLeft) => {
  const problem = { risk, regularizer: [ball(l2())] };
  let steps = 0;
  const { objective: optimum } = solve(wdbc, problem, { onProgress: () => steps++ });
  let seconds = 0;
  const clock = vi.spyOn(performance, "now").mockImplementation(() => 1000 * seconds);
  const { status, objective } = solve(wdbc, problem, { timeLimit: steps - stepsLeft, onProgress: () => seconds++ });
  clock.mockRestore();
  expect(status).toBe("stopped");
  expect(objective / optimum).toBeCloseTo(1, 1);
});

test("solves that interleave do not disturb each other", () => {
  const specs = [slow, { risk: logistic(1), regularizer: [ball(l1())] }];
  const running = specs.map((each) => solveInSteps(wdbc, each));
  const results = [];
  while (!(results[0] && results[1]))
    for (const [k, steps] of running.entries()) {
      const { done, value } = steps.next();
      if (done) results[k] ??= value;
    }
  expect(results).toEqual(specs.map((each) => ({ ...solve(wdbc, each), trace: expect.any(Array) })));
});

test("an infimum that is not attained ends optimal, with a notice", () => {
  expect(solve({ x, y }, { risk: logistic(1) })).toMatchObject({
    status: "optimal",
    gap: 0,
    notices: [expect.stringContaining("not attained")],
  });
});

test("a thousand solves in a row use the memory of one", () => {
  const memoryAfter = (count) => {
    for (let k = 0; k < count; k++) solve(wdbc, { risk: cvar(0.5), regularizer: [ball(l1())] });
    const workspace = Workspace.acquire();
    workspace.release();
    return workspace.f64.buffer;
  };
  expect(memoryAfter(1) === memoryAfter(1000)).toBe(true);
});
