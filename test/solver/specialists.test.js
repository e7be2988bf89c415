import { describe, expect, test } from "vitest";
import * as r from "../../src/catalogue/index.js";
import { dualCoordinates } from "../../src/solver/algorithms/dual-coordinates/index.js";
import { firstOrder } from "../../src/solver/algorithms/first-order.js";
import { interiorPoint } from "../../src/solver/algorithms/interior-point/index.js";
import { newton, primalCoordinates, proximalNewton } from "../../src/solver/algorithms/newton.js";
import { columnWorkingSet } from "../../src/solver/reductions/columns.js";
import { rowSpace } from "../../src/solver/reductions/row-space.js";
import { solve } from "../../src/solver/solve.js";
import { planOf, solveBy } from "../support/plans.js";
import { compressed, randomFrom, randomProblem } from "../support/problems.js";
import { referenceCases } from "../support/reference-cases.js";

const SPECIALISTS = [
  newton,
  proximalNewton,
  dualCoordinates,
  primalCoordinates,
  columnWorkingSet,
  rowSpace,
  firstOrder,
];

const sparse = (data) => ({ ...data, x: compressed(data.x) });
const general = (data, spec) => solveBy(interiorPoint)(data, spec, { tolerance: 1e-8 });

/** The result of one method with no other after it, or undefined if it does not accept the problem. */
function alone(method, data, spec, options, inner = interiorPoint) {
  const run = (search) => method.run({ ...search, plan: planOf(inner) });
  const result = solveBy({ ...method, run })(method === primalCoordinates ? sparse(data) : data, spec, options);
  return result.trace.length > 0 ? result : undefined;
}

/** Even a method that gives up must have kept the optimum between its bounds. */
function expectAround(result, optimum, label) {
  const slack = 1e-8 * Math.abs(optimum) + 1e-11;
  expect(result.lowerBound, label).toBeLessThanOrEqual(optimum + slack);
  expect(result.objective, label).toBeGreaterThanOrEqual(optimum - slack);
}

/** Columns of one scale, of which the first five bear on the label. */
function dataOf(rows, cols, density = 1, seed = 1) {
  const { normal, chance } = randomFrom(seed);
  const x = Array.from({ length: rows }, () =>
    Array.from({ length: cols }, (_, j) => (j < 5 || chance(density) ? normal() : 0)),
  );
  return { x, y: x.map(([a, b, c, d, e]) => (a - b + c - d + e + normal() > 0.4 ? 1 : -1)) };
}

/** Repeats two columns, so that the curvature is singular. */
const withTwins = ({ x, y }) => ({ x: x.map((row) => [...row, row[0], -row[1]]), y });

describe("the reference cases", () => {
  const linear = referenceCases.filter(({ spec }) => !spec.kernel);
  // The others hand over on unscaled columns, or when w uses most of the columns.
  const mustFinish = new Map([
    [newton, () => true],
    [proximalNewton, () => true],
    [dualCoordinates, ({ unscaled }) => !unscaled],
    [rowSpace, () => true],
  ]);

  // No reference case has a smooth risk with a lone `l1` penalty, which primal coordinate descent needs.
  test.each(SPECIALISTS.filter((method) => method !== primalCoordinates))("$name agrees with them", (method) => {
    let finished = 0;
    for (const reference of linear) {
      // A square of the size of the rows is no reduction on the tall sets, and takes long.
      if (method === rowSpace && reference.data.y.length > 200) continue;
      const result = alone(method, reference.data, reference.spec);
      if (!result) continue;
      if (reference.status === "optimal") expectAround(result, reference.objective, reference.id);
      if (result.status === "stalled" && !mustFinish.get(method)?.(reference)) continue;
      expect(result.status, reference.id).toBe(reference.status);
      finished++;
    }
    expect(finished).toBeGreaterThanOrEqual(5);
  });
});

describe("on its own ground, each method finishes alone, cold and warm", () => {
  const smooth = [r.squaredHinge(2), r.leastSquares(), r.logistic(), r.sumExp()];
  const shifted = [r.logSumExp(), r.meanVariance()];
  const kinked = [r.hinge(2), r.cvar(0.4)];
  const euclidean = [[r.squared(r.l2(), 0.05)], [r.ball(r.l2(), 0.5)]];
  const lasso = r.penalty(r.l1(), 0.08);
  const norms = [r.l1(), r.linf(), r.cvarNorm(0.77), r.dualCvar(0.77), r.deltoidal(0.6), r.dualDeltoidal(0.6), r.l2()];
  const forms = norms.flatMap((norm) => [[r.ball(norm, 0.3)], [r.squared(norm, 0.5)], [r.penalty(norm, 0.05)]]);
  const grounds = [
    [newton, dataOf(150, 7), [...smooth, ...shifted, ...kinked], euclidean],
    [proximalNewton, dataOf(150, 7), [r.logistic()], [...forms, [r.ball(r.lp(3), 1), lasso]]],
    [proximalNewton, withTwins(dataOf(150, 20)), smooth, [[lasso], [lasso, r.squared(r.l2(), 0.1)]]],
    [dualCoordinates, dataOf(80, 121, 0.1), [...kinked, ...smooth.slice(0, 2), r.meanVariance()], euclidean],
    [primalCoordinates, dataOf(80, 121, 0.1), smooth, [[lasso], [lasso, r.squared(r.l2(), 0.1)]]],
    [
      columnWorkingSet,
      dataOf(30, 301),
      [r.hinge(), r.logistic(), r.meanAbsDev(1)],
      [[r.ball(r.l1())], [r.squared(r.l1())]],
    ],
    [rowSpace, dataOf(21, 90), [r.logistic(), r.cvar(0.6), r.meanStdDev(1)], euclidean],
    [firstOrder, dataOf(150, 9), [r.squaredHinge(2)], [...forms, [r.ball(r.linf(), 0.2), lasso]]],
  ].map(([method, data, risks, regularizers]) => ({ name: method.name, method, data, risks, regularizers }));

  test.each(grounds)("$name", ({ method, data, risks, regularizers }) => {
    const signs = data.x[0].map((_, j) => (j % 3) - 1);
    const takesSigns = ![newton, dualCoordinates, rowSpace].includes(method);
    const weighted = { ...data, weights: data.y.map((_, i) => 1 + (i % 7) / 20) };
    for (const risk of risks)
      for (const regularizer of regularizers) {
        for (const more of [{}, { intercept: false, ...(takesSigns && { signs }) }]) {
          const spec = { risk, regularizer, ...more };
          const label = JSON.stringify({ ...spec, signs: undefined });
          const cold = alone(method, data, spec);
          const warm = alone(method, weighted, spec, { warmStart: cold });
          expect([cold.status, warm.status], label).toEqual(["optimal", "optimal"]);
          expectAround(warm, general(weighted, spec).objective, label);
        }
      }
  });
});

test("no method's bound passes the optimum of a harsh random problem", () => {
  let compared = 0;
  for (let seed = 0; seed < 120; seed++) {
    const { data, spec } = randomProblem(seed, { core: true, mostRows: 60 });
    const truth = general(data, spec);
    if (truth.status !== "optimal") continue;
    for (const method of SPECIALISTS) {
      const result = alone(method, data, spec);
      if (!result) continue;
      expect(["optimal", "stalled"], `${method.name}, seed ${seed}`).toContain(result.status);
      expect(result.lowerBound).toBeLessThanOrEqual(truth.objective + 1e-9 * Math.abs(truth.objective) + 1e-12);
      expect(result.objective).toBeGreaterThanOrEqual(truth.lowerBound - 1e-9 * Math.abs(truth.objective) - 1e-12);
      compared++;
    }
  }
  expect(compared).toBeGreaterThan(100);
});

describe("the choice of method", () => {
  function methodsUsed(data, spec) {
    const { status, trace } = solve(data, spec);
    expect(status).toBe("optimal");
    return trace.map(({ name }) => name);
  }
  const [tall, wide, text] = [dataOf(12_000, 8), dataOf(40, 900), sparse(dataOf(600, 1500, 0.01))];
  const ridge = r.squared(r.l2(), 0.1);

  test.each([
    [newton, tall, r.logistic(), ridge],
    [proximalNewton, tall, r.logSumExp(), r.ball(r.linf(), 0.1)],
    [dualCoordinates, text, r.cvar(0.4), ridge],
    [dualCoordinates, text, r.max(), r.ball(r.l2())],
    [primalCoordinates, text, r.logistic(), r.penalty(r.l1(), 0.003)],
    [firstOrder, text, r.logistic(), r.ball(r.linf(), 0.05)],
    [columnWorkingSet, wide, r.cvar(0.7), r.ball(r.l1())],
    [rowSpace, wide, r.hinge(), ridge],
  ])("$name is chosen, and needs no help", (method, data, risk, term) => {
    expect(methodsUsed(data, { risk, regularizer: [term] })).toEqual([method.name]);
  });

  test.each([r.hinge(), r.cvar(0.3)])(
    "gradient steps leave the last digits of $type to a working set of rows",
    (risk) => {
      const [data, spec] = [dataOf(2400, 120), { risk, regularizer: [r.ball(r.linf(), 0.02)] }];
      const sizes = [];
      const run = (search) => {
        sizes.push(search.certificate.problem.matrix.rows);
        return interiorPoint.run(search);
      };
      const result = alone(firstOrder, data, spec, { tolerance: 1e-8 }, { ...interiorPoint, run });
      expect([result.status, sizes.length > 0, Math.max(...sizes) < 1200]).toEqual(["optimal", true, true]);
      expectAround(result, general(data, spec).objective);
    },
  );

  test.each([r.hinge(20), r.cvar(0.3)])("primal-dual steps finish $type on text, with or without b", (risk) => {
    const data = { ...sparse(dataOf(520, 700, 0.02)), weights: Array.from({ length: 520 }, (_, i) => 1 + (i % 3)) };
    for (const intercept of [true, false]) {
      const spec = { risk, regularizer: [r.ball(r.cvarNorm(0.9), 2)], intercept };
      const result = alone(firstOrder, data, spec, { tolerance: 1e-4 });
      expect(result.status).toBe("optimal");
      expectAround(result, general(data, spec).objective);
    }
  });

  const programs = [
    [r.cvar(0.3), r.ball(r.l1(), 20)],
    [r.hinge(), r.penalty(r.l1(), 0.002)],
    [r.cvar(0.3), r.squared(r.deltoidal(0.9), 0.01)],
    [r.hinge(), r.ball(r.linf(), 0.3)],
    [r.hinge(), r.ball(r.dualCvar(0.8), 0.5)],
  ];
  test.each(programs)("primal-dual steps on a working set prove six digits of $type under %j", (risk, term) => {
    const [data, spec] = [sparse(dataOf(260, 500, 0.02)), { risk, regularizer: [term] }];
    const result = alone(firstOrder, data, spec);
    expect(result.status).toBe("optimal");
    expectAround(result, general(data, spec).objective);
  });

  test("the weights that an l1 penalty drops are exactly 0", () => {
    const spec = { risk: r.logistic(), regularizer: [r.penalty(r.l1(), 0.02)] };
    for (const data of [tall, text]) expect(solve(data, spec).w.filter((value) => value !== 0)).toHaveLength(5);
  });

  test("hashed column indices give the same classifier", () => {
    const spec = { risk: r.hinge(), regularizer: [ridge] };
    const hashed = { ...text, x: { ...text.x, cols: 3e6, indices: text.x.indices.map((j) => 1999 * j) } };
    const [plain, spread] = [solve(text, spec), solve(hashed, spec)];
    expect(plain.w.map((_, j) => spread.w[1999 * j])).toEqual(plain.w);
  });
});
