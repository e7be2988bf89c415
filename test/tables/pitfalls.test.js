// Situations in which other SVM tools hang, refuse, or return a wrong model. The values were found with CVXPY.
import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { ball, cvar, evaluate, fit, l2, loadModel, lp, meanSemiDev, parseTable } from "../../src/index.js";
import { fitSet } from "../../src/selection/fit.js";
import { trainingSetOf } from "../../src/tasks/training-set.js";
import { cellsOf, expectNear, objectsOf, pitfall, pitfallPath } from "./support.js";

const C_SVM = { preset: "c-svm", scale: "none", tolerance: 1e-9 };

/** `bias` is added to w·x, so it is −b. */
function expectFit(model, objective, w, bias) {
  const [classifier] = model.data.classifiers;
  expect(classifier.status).toBe("optimal");
  expectNear(classifier.objective, objective, 1e-6);
  if (w) expectNear([...classifier.w, -classifier.b], [...w, bias], 1e-4);
}

describe("P2: a long fit can be watched and stopped", () => {
  // A model that takes many steps, where the C-SVM on this file takes one.
  const LONG = { spec: { risk: meanSemiDev(0.3, 2), regularizer: [ball(lp(3), 1)] }, classWeights: "balanced" };

  test("progress is reported, down to the tolerance", async () => {
    const gaps = [];
    await fit(await pitfall("unscaled.csv"), { ...LONG, onProgress: ({ gap }) => gaps.push(gap) });
    expect(gaps.length).toBeGreaterThan(1);
    expect(gaps.at(-1)).toBeLessThan(gaps[0]);
  });

  test("a time limit gives the best model so far, which can be saved", async () => {
    const options = { kernel: "rbf", c: 100 };
    let first;
    const dawdle = ({ objective }) => {
      first ??= objective;
      if (objective < first) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 600);
    };
    const table = await pitfall("unscaled.csv");
    const model = await fit(table, { ...options, timeLimit: 0.5, onProgress: dawdle });
    expect(model.status).toBe("stopped");
    expect(model.data.classifiers[0].objective).toBeGreaterThan(
      (await fit(table, options)).data.classifiers[0].objective,
    );
    expect(loadModel(JSON.stringify(model)).score(table)).toEqual(model.score(table));
  });

  test.each([LONG, C_SVM])("a cancel rejects at the next step, even the last", async (options) => {
    const controller = new AbortController();
    let steps = 0;
    const onProgress = () => controller.abort(new Error(`cancelled at step ${++steps}`));
    const fitting = fit(await pitfall("unscaled.csv"), { ...options, signal: controller.signal, onProgress });
    await expect(fitting).rejects.toThrow("cancelled at step 1");
    expect(steps).toBe(1);
  });
});

describe("P6: integer row weights, zeros included", () => {
  const repeated = (table) => objectsOf(table).flatMap(({ weight, ...row }) => Array(weight).fill(row));

  test("give the stated models, with support rows numbered as in the input", async () => {
    const table = await pitfall("weights.csv");
    const { model, solved } = await fitSet(trainingSetOf(table, { ...C_SVM, weights: "weight" }));
    expectFit(model, 9.032175338, [0.7595443, 0.8794723], 0.9564261);
    const support = [...solved[0].result.dual].flatMap((value, row) => (value > 1e-5 ? [row] : []));
    expect(support).toEqual([4, 7, 13, 19, 20, 21, 23]);
    const spec = { risk: cvar(0.3), regularizer: [ball(l2(), 1)] };
    const options = { spec, scale: "none", tolerance: 1e-9, weights: "weight" };
    expectFit(await fit(table, options), -0.743916658, [0.8627897, 0.505563], 0.729102);
  });

  test.each([{}, { kernel: "rbf" }, { kernel: "rbf", scale: "none" }])(
    "act as repeated rows in scales and widths too: %j",
    async (model) => {
      const options = { ...model, tolerance: 1e-10 };
      const table = await pitfall("weights.csv");
      expect(repeated(table)).toHaveLength(43);
      const weighted = await fit(table, { ...options, weights: "weight" });
      expectNear(weighted.score(table), (await fit(repeated(table), options)).score(table), 1e-4);
    },
  );

  test("a negative weight is an error", async () => {
    const table = await parseTable("x,w,y\n1,1,0\n2,-1,1\n");
    await expect(fit(table, { weights: "w" })).rejects.toThrow('line 3, column "w": the weight is -1');
  });
});

describe("P8: how labels are spelt and rows are ordered changes nothing", () => {
  test.each([
    [0, 1],
    [1, 2],
    ["no", "yes"],
    [false, true],
    ["well", "ill", "ill"],
  ])("%s and %s", async (no, yes, positive) => {
    const rows = objectsOf(await pitfall("centred.csv")).map((row) => ({ ...row, y: row.y > 0 ? yes : no }));
    const options = { ...C_SVM, positive: typeof positive === "string" ? positive : undefined };
    for (const ordered of [rows, rows.toReversed(), rows.toSorted((a, b) => a.x1 - b.x1)]) {
      const model = await fit(ordered, options);
      expectFit(model, 4.047342007, [1.1423319, 1.720063], 0.02823);
      expect(loadModel(JSON.stringify(model)).classes).toEqual([no, yes]);
      expect(model.predict(rows)).toEqual(rows.map(({ y }) => y));
    }
    expect(JSON.stringify(await fit(rows, options))).toBe(JSON.stringify(await fit(rows, options)));
  });
});

test.each(["clean.svm", "quirks.svm"])("P9: %s", async (name) => {
  const table = await parseTable(readFileSync(pitfallPath(name)));
  expect(table.rowCount).toBe(6);
  expectFit(await fit(table, { preset: "c-svm", tolerance: 1e-9 }), 0.958525346, [0.8294931, 0.8110599, 0.7557604], -1);
});

describe("P10: the file to score differs in width", () => {
  test.each([
    ["clean.svm", "test-narrow.svm", [0.6589862, -1.8110599], 0],
    ["clean.svm", "test-wide.svm", [0.6589862, -1.8110599], 1],
    ["zero-based.svm", "zero-based-test.svm", [0.6221198, -0.6221198], 0],
  ])("%s scores %s", async (trained, scored, scores, noticeCount) => {
    const model = loadModel(JSON.stringify(await fit(await pitfall(trained), C_SVM)));
    const notices = [];
    expectNear(model.score(await pitfall(scored), { onNotice: (text) => notices.push(text) }), scores, 1e-4);
    expect(notices).toHaveLength(noticeCount);
  });

  test("an index 0 or a short dense row is an error", async () => {
    const [sparse, dense] = [await fit(await pitfall("clean.svm")), await fit(await pitfall("centred.csv"))];
    const zeroBased = await pitfall("zero-based.svm");
    expect(() => sparse.score(zeroBased)).toThrow("index 0, but the training file counted from 1");
    expect(() => dense.score({ x1: [1] })).toThrow('no column "x2"');
  });
});

test("P11: missing values become the saved medians, never 0", async () => {
  const model = await fit(await pitfall("missing.csv"), C_SVM);
  expectFit(model, 2.749475604, [1.1312603, 1.8418509], -0.0994258);
  const [{ fill }] = model.data.preparation.features;
  expect(fill).not.toBe(0);
  const scores = model.score([fill, null, undefined, Number.NaN].map((x1) => ({ x1, x2: 1 })));
  expect(new Set(scores).size).toBe(1);
});

describe("P14: saving and loading", () => {
  const KINDS = [{}, { kernel: "rbf" }];

  test.each(KINDS)("scores keep every bit, in a batch or row by row: %j", async (options) => {
    const table = await pitfall("centred.csv");
    const model = await fit(table, options);
    const loaded = loadModel(JSON.stringify(model));
    expect(loaded.score(table)).toEqual(model.score(table));
    expect(Float64Array.from(objectsOf(table), (row) => loaded.score([row])[0])).toEqual(model.score(table));
  });

  test.each(KINDS)("a cut-off, foreign, newer or damaged file is a clear error: %j", async (options) => {
    const { data } = await fit(await pitfall("centred.csv"), options);
    const text = JSON.stringify(data);
    for (let length = 0; length < text.length; length += 7)
      expect(() => loadModel(text.slice(0, length))).toThrow(/cut off|not a risksvm model/);
    for (const foreign of ["hello", "null", "[]", '{"w":[1]}'])
      expect(() => loadModel(foreign)).toThrow("not a risksvm model");
    expect(() => loadModel({ ...data, version: 3 })).toThrow("update risksvm");
    expect(() => loadModel(text.replace(/"(w|coefficients)":\[/, "$&1,"))).toThrow("damaged");
    expect(() => loadModel(text.replace(/"b":[^,]+/, '"b":1e999'))).toThrow("damaged");
  });

  test("a model of over 10 MB loads", async () => {
    const { explanation, ...data } = (await fit(await pitfall("clean.svm"))).data;
    const w = Array.from({ length: 600_000 }, (_, j) => Math.sin(j));
    const preparation = { features: [], indexed: { first: 1, count: w.length } };
    const text = JSON.stringify({ ...data, preparation, classifiers: [{ ...data.classifiers[0], w, b: 0 }] });
    expect(text.length).toBeGreaterThan(1e7);
    expect([...loadModel(text).score(await parseTable("1 600000:2"))]).toEqual([2 * w.at(-1)]);
  });
});

test("P15: a whole credit job, with no preparation by hand", async () => {
  const options = { preset: "c-svm", c: 0.1, classWeights: "balanced", tolerance: 1e-9 };
  const model = await fit(await pitfall("credit-train.csv"), options);
  expectFit(model, 20.50339979);
  expect(model.classes).toEqual(["repaid", "default"]);
  expect(model.data.classifiers[0].w).toHaveLength(16);
  expectNear(model.data.classifiers[0].b, 0.5510397, 1e-4);
  expect(model.data.preparation.features.at(-1).levels).toContain("NA");

  const fresh = await pitfall("credit-new.csv");
  const notices = [];
  const scores = model.score(fresh, { onNotice: (text) => notices.push(text) });
  // The reference gives an unseen level zeros, to which we add the average level's coefficient.
  const terms = new Map(model.coefficients()[0].terms.map(({ name, coefficient }) => [name, coefficient]));
  const { purpose } = cellsOf(await pitfall("credit-train.csv"));
  const average = purpose.reduce((total, level) => total + terms.get(`purpose=${level}`) / purpose.length, 0);
  expectNear(scores.slice(0, 3), [-0.476559, 0.321294, -1.805984 + average], 1e-4);
  expect(notices).toEqual([expect.stringContaining('"boat"')]);
  const outcomes = new Map(objectsOf(await pitfall("credit-new-outcomes.csv")).map((row) => [row.loan_id, row.status]));
  const labelled = objectsOf(fresh).map((row) => ({ ...row, status: outcomes.get(row.loan_id) }));
  expectNear(evaluate(model, labelled).auc, 0.8950617, 1e-6);
  const { income, ...others } = cellsOf(fresh);
  expect(() => model.score(others)).toThrow('no column "income"');
});
