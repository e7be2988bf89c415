// What must hold on every engine. The reference is the same table, fitted in memory.
import { describe, expect, test } from "vitest";
import * as r from "../../src/index.js";
import { evaluateInEngine, fitInEngine, readTable } from "../../src/node.js";
import { TABLES } from "./tables.js";

const RISKS = [
  r.hinge(50),
  r.squaredHinge(50),
  r.leastSquares(50),
  r.logistic(1),
  r.sumExp(1),
  r.cvar(0.3),
  r.logSumExp(1),
  r.meanVariance(1),
];
const MESSY = { label: "outcome", weights: "weight" };

function specOf(risk, norm) {
  const term =
    risk.type === "cvar" ? r.ball(norm, 1) : norm.type === "l1" ? r.penalty(norm, 0.01) : r.squared(norm, 0.01);
  return { risk, regularizer: [term] };
}

export function expectClose(found, wanted, digits) {
  if (typeof wanted === "number")
    expect(Math.abs(found - wanted)).toBeLessThanOrEqual(10 ** -digits * Math.max(1, Math.abs(wanted)));
  else if (typeof wanted !== "object" || wanted === null) expect(found).toBe(wanted);
  else {
    expect(Object.keys(found).sort()).toEqual(Object.keys(wanted).sort());
    for (const key of Object.keys(wanted)) expectClose(found[key], wanted[key], digits);
  }
}

/** `store(select)` puts a query's rows into a Parquet file and into the engine, and gives `{ file, source }`. */
export function onTablesOf(store) {
  const stored = new Map();
  function tableOf(name) {
    if (!stored.has(name))
      stored.set(
        name,
        store(TABLES[name]).then(async ({ file, source }) => ({ file, source, table: await readTable(file) })),
      );
    return stored.get(name);
  }

  async function expectSameOptimum(name, options) {
    const { source, table } = await tableOf(name);
    const [there, here] = [await fitInEngine(source, options), await r.fit(table, { ...options, tolerance: 1e-7 })];
    for (const [k, { objective, lowerBound, status }] of there.data.classifiers.entries()) {
      const reference = here.data.classifiers[k];
      const rounding = 1e-11 * Math.abs(objective);
      expect(status).toBe("optimal");
      expect(Math.abs(objective / reference.objective - 1)).toBeLessThanOrEqual(1e-6);
      expect(lowerBound).toBeLessThanOrEqual(reference.objective + rounding);
      expect(objective).toBeGreaterThanOrEqual(reference.lowerBound - rounding);
    }
    return { there, here, table, source };
  }

  return { tableOf, expectSameOptimum };
}

export function engineSuite(store) {
  const { tableOf, expectSameOptimum } = onTablesOf(store);

  describe("the optimum is the one in memory", () => {
    test.each(RISKS.flatMap((risk) => [r.l1(), r.l2()].map((norm) => [risk.type, norm.type, specOf(risk, norm)])))(
      "%s with %s",
      async (_, __, spec) => {
        let most = 0;
        let before = 0;
        const onProgress = ({ rowsFetched }) => {
          if (rowsFetched !== undefined) [most, before] = [Math.max(most, rowsFetched - before), rowsFetched];
        };
        const { table } = await expectSameOptimum("messy", { ...MESSY, spec, onProgress });
        expect(most).toBeLessThan(table.rowCount / 2);
      },
    );

    test.each([
      ["repeated", "c-svm"],
      ["repeated", "logistic"],
      ["tied", "c-svm"],
    ])("with ties: %s, %s", (name, preset) => expectSameOptimum(name, { preset }));

    test.each([r.cvar(0.3), r.logSumExp(1)])("for the worst group, under $type", (risk) =>
      expectSameOptimum("messy", {
        ...MESSY,
        ignore: ["it's", "seen", "part"],
        worstGroup: "part",
        spec: specOf(risk, r.l2()),
      }),
    );

    test("with class weights, signs, noise and indicators", () =>
      expectSameOptimum("messy", {
        ...MESSY,
        preset: "logistic",
        classWeights: "balanced",
        signs: { age: -1 },
        noise: { age: 2, 'in"come': 500 },
        missingIndicators: true,
      }));

    test("with columns that are almost always empty", async () => {
      const { there, here } = await expectSameOptimum("rare", { preset: "logistic", missingIndicators: true });
      expect(there.data.training.ignored).toEqual(here.data.training.ignored);
      expect(there.data.training.engine.scans).toBeLessThanOrEqual(12);
    });

    test("without an intercept, in the CVaR norm", () =>
      expectSameOptimum("tied", { preset: "c-svm", intercept: false, norm: r.cvarNorm(0.5) }));

    test("for three classes of unscaled rows, and so are the scores", async () => {
      const { there, here, table } = await expectSameOptimum("three", { scale: "none" });
      expectClose(
        there.scores(table).map((own) => [...own.subarray(0, 50)]),
        here.scores(table).map((own) => [...own.subarray(0, 50)]),
        2,
      );
    });
  });

  test("the model and its metrics are the usual ones", async () => {
    const { there, here, table, source } = await expectSameOptimum("messy", MESSY);
    const { engine, ...training } = there.data.training;
    expect(training).toEqual(here.data.training);
    expect(engine.scans).toBeLessThanOrEqual(12);
    expect(there.data.label).toEqual(here.data.label);
    // A column without missing values takes its median from the sample.
    const comparable = ({ preparation }) =>
      preparation.features.map((one) => (one.column === 'in"come' ? { ...one, fill: 0 } : one));
    expectClose(comparable(there.data), comparable(here.data), 11);
    expectClose(there.data.explanation.means, here.data.explanation.means, 9);
    expectClose(there.data.explanation.deviations, here.data.explanation.deviations, 3);

    const model = r.loadModel(JSON.stringify(there.with({ calibration: { slope: 2, offset: 0.1 } })));
    const options = { by: "part", costs: { missed: 3, falseAlarm: 1 } };
    expectClose(await evaluateInEngine(model, source, options), r.evaluate(model, table, options), 9);
  });

  test("a trivial and an unbounded problem are proved so", async () => {
    const { source } = await tableOf("overlapping");
    await expect(fitInEngine(source, { preset: "c-svm" })).rejects.toThrow(/ended trivial/);
    await expect(fitInEngine(source, { nu: 0.9 })).rejects.toThrow(/ended unbounded: ν = 0.9 is too large/);
  });

  test.each([
    ["SELECT 1e0 * i * i AS a, nullif(i % 3, 2) AS y", {}, /column "y": the label is NULL or empty in 10 rows/],
    ["SELECT 1e0 * i * i AS a, i % 2 AS y", { label: "yy" }, /no column "yy"; did you mean "y"/],
    ["SELECT [i] AS a, i % 2 AS y", {}, /column "a" .* has the type .*with ignore/],
    [
      "SELECT 1e0 * i * i AS a, i - 2e0 AS w, i % 2 AS y",
      { weights: "w" },
      /column "w": 2 weights are missing or negative/,
    ],
    [
      "SELECT CASE WHEN i = 7 THEN 'oops' ELSE CAST(i * i AS VARCHAR) END AS a, i % 2 AS y",
      {},
      /column "a": "oops" is not a finite/,
    ],
    ["SELECT 1e0 * i * i AS a, 1 AS y", {}, /only the class 1/],
  ])("refuses %s", async (select, options, message) => {
    const { source } = await store(`${select} FROM range(30) AS t(i)`);
    await expect(fitInEngine(source, options)).rejects.toThrow(message);
  });

  return { tableOf, expectSameOptimum };
}
