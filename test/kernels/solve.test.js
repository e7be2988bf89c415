import { describe, expect, test } from "vitest";
import * as risksvm from "../../src/index.js";
import { dot } from "../../src/linalg/arrays.js";
import { drain } from "../../src/linalg/steps.js";
import { solveInSteps } from "../../src/solver/solve.js";
import { expectNear } from "../tables/support.js";
import { compressed, curved, gramOf, kernelValue } from "./support.js";

const { solve, decisionFunction, rbf, linear, polynomial, precomputed, customKernel } = risksvm;
const { hinge, cvar, logistic, ball, squared, penalty, l1, l2 } = risksvm;

const TIGHT = { tolerance: 1e-9 };
const data = curved(90, 4);
const fresh = curved(15, 4, { seed: 2 }).x;
const cSvm = (kernel, t = 200) => ({ risk: hinge(t), regularizer: [squared(l2())], kernel });
const lpSvm = (kernel) => ({ risk: cvar(0.5), regularizer: [ball(l1())], kernel });
/** With no method for features, only the decomposition can succeed. */
const decompose = (...request) => drain(solveInSteps(...request, []));

function hingeObjective({ x, y }, t, { kernel, support, coefficients, b }) {
  const sums = gramOf(
    kernel,
    x,
    Array.from(support, (i) => x[i]),
  ).map((row) => dot(row, coefficients));
  const loss = sums.reduce((total, sum, i) => total + Math.max(0, 1 - y[i] * (sum - b)), 0) / y.length;
  return (
    t * loss +
    dot(
      coefficients,
      Array.from(support, (i) => sums[i]),
    ) /
      2
  );
}

describe("decomposition", () => {
  const { squaredHinge, leastSquares, sumExp, logSumExp, meanVariance, aboveTarget } = risksvm;
  const expectations = [hinge(9), squaredHinge(9), leastSquares(4), logistic(0.3), sumExp(2), aboveTarget(2)];
  const pairs = [
    ...[...expectations, cvar(0.6), risksvm.max(), logSumExp(3), meanVariance(2)].flatMap((risk) => [
      [risk, squared(l2(), 0.2)],
      [risk, ball(l2(), 2)],
    ]),
    ...expectations.map((risk) => [risk, penalty(l2(), 0.06)]),
  ];
  const weighted = { ...data, weights: data.y.map((_, i) => i % 4) };

  test.each([
    ["a hard margin", { risk: risksvm.max(), regularizer: [ball(l2())] }],
    ["a large C with no intercept", { risk: hinge(3e7), regularizer: [squared(l2())], intercept: false }],
  ])("takes few rounds on an ill-conditioned problem: %s", (_, spec) => {
    const noisy = curved(300, 3);
    const ours = decompose(noisy, { ...spec, kernel: rbf(0.2) }, {});
    const general = solve(noisy, { ...spec, kernel: rbf(0.2, { landmarks: 300 }) });
    expect([ours.status, general.status]).toEqual(["optimal", "optimal"]);
    expect(ours.trace[0].steps).toBeLessThan(25);
    expect(ours.objective / general.objective).toBeCloseTo(1, 5);
  });

  test.each(pairs)("of %o with %o agrees with the general method on eigenvectors", (risk, term) => {
    for (const intercept of [true, false]) {
      const spec = { risk, regularizer: [term], intercept };
      const ours = decompose(weighted, { ...spec, kernel: rbf(0.4) }, { tolerance: 1e-8 });
      const general = solve(weighted, { ...spec, kernel: rbf(0.4, { rank: 90 }) }, { tolerance: 1e-8 });
      expect([ours.status, general.status]).toEqual(["optimal", "optimal"]);
      expect(ours.lowerBound).toBeLessThanOrEqual(general.objective + 1e-13);
      expect(general.lowerBound).toBeLessThanOrEqual(ours.objective + 1e-13);
      expectNear(decisionFunction(ours, fresh), decisionFunction(general, fresh), 2e-3);
    }
  });

  test.each([
    [1, 1200, 70],
    [1024, 1200, 8],
    [1024, 600, 400],
  ])("certifies in double precision with a cache of %d MiB, on %d × %d", (cache, rows, cols) => {
    const large = curved(rows, cols);
    const result = decompose(large, cSvm(rbf(1 / cols, { cache }), 2400), TIGHT);
    expect(result.status).toBe("optimal");
    expectNear(result.objective, hingeObjective(large, 2400, result), 1e-12);
    expect(Math.abs(dot(result.dual, large.y))).toBeLessThan(1e-10);
    expect([...result.support]).toEqual([...result.dual.keys()].filter((i) => result.dual[i] > 0));
  });

  test("keeps its digits while λ falls to 0 inside a ball that does not bind", () => {
    const result = decompose(data, { risk: leastSquares(2), regularizer: [ball(l2(), 1e3)], kernel: rbf(2) });
    const misfit = decisionFunction(result, data.x).reduce((total, score, i) => total + (score - data.y[i]) ** 2, 0);
    expect(result.status).toBe("optimal");
    expect(misfit / 90).toBeLessThan(1e-14);
    expectNear(result.objective, misfit / 90, 1e-5);
  });

  test("that is stopped after one round already beats a constant score", () => {
    const large = curved(4000, 6);
    const signal = { aborted: false };
    const onProgress = ({ lowerBound }) => Object.assign(signal, { aborted: lowerBound > 0 });
    const early = solve(large, cSvm(rbf(0.3), 4e5), { signal, onProgress });
    expect(early.status).toBe("stopped");
    expect(early.objective).toBeLessThan(0.9 * solve(large, cSvm(rbf(0.3), 4e5), { timeLimit: 0 }).objective);
    expectNear(early.objective, hingeObjective(large, 4e5, early), 1e-11);
  });

  test("that is stopped gives the exact objective of its point, and a warm start finishes it", () => {
    const large = curved(2000, 6);
    const signal = { aborted: false };
    const onProgress = ({ gap }) => Object.assign(signal, { aborted: gap < 0.5 });
    const stopped = solve(large, cSvm(rbf(0.3), 2000), { signal, onProgress, ...TIGHT });
    const finished = solve(large, cSvm(rbf(0.3), 2000), { warmStart: stopped });
    expect([stopped.status, finished.status]).toEqual(["stopped", "optimal"]);
    expectNear(stopped.objective, hingeObjective(large, 2000, stopped), 1e-12);
    expect(stopped.lowerBound).toBeLessThanOrEqual(finished.objective);
  });
});

describe.each([
  ["an l2 term", cSvm],
  ["an l1 ball", lpSvm],
  ["a rank", (kernel) => lpSvm({ ...kernel, rank: 9 })],
  ["coefficients", (kernel) => cSvm({ ...kernel, strategy: "coefficients" })],
])("with %s", (_, specOf) => {
  const kernel = rbf(0.4);
  const weights = data.y.map((_, i) => +(i % 7 !== 3));
  const expected = () => decisionFunction(solve({ ...data, weights }, specOf(kernel), TIGHT), fresh);

  test("sparse rows, a precomputed matrix and a function give the same classifier", () => {
    const scores = (x, own, rows) => decisionFunction(solve({ x, y: data.y, weights }, specOf(own), TIGHT), rows);
    const custom = customKernel({ value: (x, z) => kernelValue(kernel, x, z) });
    expectNear(scores(compressed(data.x), kernel, compressed(fresh)), expected(), 1e-4);
    expectNear(scores(gramOf(kernel, data.x), precomputed(), gramOf(kernel, fresh, data.x)), expected(), 1e-4);
    expectNear(scores(data.x, custom, fresh), expected(), 1e-4);
  });

  test("a huge offset changes nothing", () => {
    const shift = (rows) => rows.map(([first, ...rest]) => [first + 1e9, ...rest]);
    const result = solve({ x: shift(data.x), y: data.y, weights }, specOf(kernel), TIGHT);
    expectNear(decisionFunction(result, shift(fresh)), expected(), 1e-4);
  });
});

test("the linear kernel gives the linear classifier, from no more rows than columns", () => {
  const result = solve(data, cSvm(linear()), TIGHT);
  expectNear(decisionFunction(result, fresh), decisionFunction(solve(data, cSvm(), TIGHT), fresh), 1e-4);
  expect(result.support).toHaveLength(4);
});

test("the default gamma counts weights as repeated rows, and ignores offsets", () => {
  const x = [
    [0, 1e9],
    [2, 1e9],
    [2, 1e9 + 4],
  ];
  const gammaOf = (sample) => solve(sample, cSvm(rbf())).kernel.gamma;
  // The variances are 1 and 3.
  expect(gammaOf({ x, y: [1, -1, -1], weights: [2, 1, 1] })).toBeCloseTo(1 / 4, 14);
  expect(gammaOf({ x: compressed([x[0], ...x]), y: [1, 1, -1, -1] })).toBeCloseTo(1 / 4, 14);
});

test("coefficients under an l1 norm keep few rows, and take an indefinite kernel", () => {
  const sigmoid = (options) => customKernel({ value: (x, z) => Math.tanh(dot(x, z) / 2 - 1), ...options });
  const result = solve(data, lpSvm(sigmoid({ strategy: "coefficients" })));
  expect(result.status).toBe("optimal");
  expect(result.support.length).toBeLessThan(data.y.length / 2);
  expect(result.v.reduce((total, entry) => total + Math.abs(entry), 0)).toBeCloseTo(1, 5);
  for (const spec of [cSvm(sigmoid()), lpSvm(sigmoid({ strategy: "dual" })), lpSvm(sigmoid({ landmarks: 3 }))])
    expect(() => solve(data, spec)).toThrow(/indefinite.*"coefficients"/);
});

test("a user's norm sees all of w", () => {
  const lengths = new Set();
  const value = (w) => lengths.add(w.length) && w.reduce((total, entry) => total + Math.abs(entry), 0);
  const norm = risksvm.customNorm({ value, subgradient: (w) => w.map(Math.sign) });
  const spec = (own) => ({ risk: logistic(), regularizer: [ball(own, 0.5)], kernel: linear({ rank: 6 }) });
  expectNear(solve(data, spec(norm)).objective, solve(data, spec(l1())).objective, 2e-6);
  expect([...lengths]).toEqual([6]);
});

describe("landmarks", () => {
  test("report their error, keep only their rows, and score as they were certified", () => {
    const large = curved(3000, 3);
    const [few, many] = [20, 120].map((landmarks) => solve(large, cSvm(rbf(0.3, { landmarks }), 3000)));
    const exact = solve(large, cSvm(rbf(0.3), 3000));
    expect([few.support.length, many.approximation.landmarks, exact.approximation]).toEqual([20, 120, undefined]);
    expect(few.notices.join()).toMatch(/certificate is for the approximate kernel that 20 landmarks/);
    expect(many.approximation.traceError).toBeLessThan(few.approximation.traceError / 20);
    expectNear(many.objective, hingeObjective(large, 3000, many), 1e-9);
    // Fewer functions to choose from can only cost.
    expect(few.objective).toBeGreaterThan(many.objective);
    expect(many.objective).toBeGreaterThan(exact.lowerBound);
    expectNear(many.objective, exact.objective, 0.02);
  });

  test("on all rows are exact under any norm", () => {
    const [whole, exact] = [{ landmarks: 1000 }, {}].map((options) => solve(data, lpSvm(rbf(0.4, options)), TIGHT));
    expectNear(whole.objective, exact.objective, 1e-8);
    expect(whole.approximation.largestError).toBe(0);
  });
});

test("trivial and unbounded problems end with their cause and no support rows", () => {
  const twins = { x: [[1], [1], [2], [2]], y: [1, -1, 1, -1] };
  const trivial = solve(twins, cSvm(rbf(1)));
  expect(trivial).toMatchObject({ status: "trivial", support: new Int32Array(0) });
  expect([...decisionFunction(trivial, [[5]])]).toEqual([0 - trivial.b]);
  expect(solve(twins, { ...cSvm(rbf(1)), risk: cvar(0.5) }).reason).toMatch(/raise ν/);
  const unbounded = solve({ ...twins, y: [1, -1, 1, 1] }, { ...cSvm(rbf(1)), risk: cvar(0.1) });
  expect(unbounded).toMatchObject({ status: "unbounded", reason: expect.stringMatching(/ν ≤ 0.5/) });
});

const huge = {
  x: { rows: 1e5, cols: 1, values: new Float64Array(1e5) },
  y: new Float64Array(1e5).fill(1).fill(-1, 5e4),
};
const pair = (x) => ({ x, y: [1, -1] });

test.each([
  [huge, lpSvm(rbf()), /about 4\d\d\.\d GiB.*set landmarks: 2000/],
  [huge, cSvm(rbf(1, { strategy: "coefficients" })), /GiB.*"representer" and set landmarks/],
  [huge, cSvm(rbf(1, { landmarks: 9000 })), /9000 landmarks on 100000 rows would need/],
  [data, cSvm(precomputed()), /90 rows and 4 columns, but a precomputed kernel is square/],
  [
    pair([
      [1, 0.5],
      [0.4, 1],
    ]),
    cSvm(precomputed()),
    /not symmetric: it is 0.4 for rows 1 and 0/,
  ],
  [
    pair([
      [1, 2],
      [2, 1],
    ]),
    cSvm(precomputed()),
    /indefinite/,
  ],
  [pair([[1], [Number.NaN]]), cSvm(rbf(1)), /NaN in row 1, column 0/],
  [pair([[1], [1e60]]), cSvm(polynomial(1)), /exceeds 1e100 on row 1/],
  [data, cSvm(customKernel({ value: () => "1" })), /value returned "1"/],
  [pair([[1e9], [1e9 + 1]]), cSvm(linear()), /inner products lose what tells them apart; centre the columns/],
  [data, cSvm(rbf(0)), /spec.kernel.gamma is 0/],
  [data, cSvm(polynomial(1, 2.5)), /spec.kernel.degree is 2.5/],
  [data, cSvm(polynomial(1, 2, -1)), /coef0 is -1, which makes the kernel indefinite/],
  [data, cSvm({ type: "gaussian" }), /spec.kernel.type is "gaussian"; it must be one of/],
  [data, cSvm(rbf(1, { strategy: "coefficients", rank: 3 })), /kernel.rank cannot go with/],
  [data, { ...cSvm(rbf()), nonnegative: true }, /nonnegative has no meaning/],
  [data, { ...cSvm(rbf()), noise: { norm: l2(), size: 1 } }, /spec.noise/],
])("bad request %# is refused", (sample, spec, message) => {
  expect(() => solve(sample, spec)).toThrow(message);
});

test("rows of the wrong width are refused at scoring", () => {
  const given = solve({ x: gramOf(rbf(0.4), data.x), y: data.y }, cSvm(precomputed()));
  expect(() => decisionFunction(given, fresh)).toThrow(/4 columns.*one for each of the 90 training rows/);
  expect(() => decisionFunction(solve(data, cSvm(rbf())), [[1]])).toThrow(/trained on 4/);
});
