import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { applyPreparation } from "../../src/encoders/apply.js";
import { preparedColumns } from "../../src/encoders/preparation.js";
import { parseTable } from "../../src/formats/read/parse-table.js";
import { entryOf } from "../../src/linalg/rows.js";
import { drain } from "../../src/linalg/steps.js";
import { toTable } from "../../src/table/from-values.js";
import { classification } from "../../src/tasks/classification.js";
import { fitPreparationInSteps, trainingSetOf } from "../../src/tasks/training-set.js";
import { expectNear } from "./support.js";

const times = (count, make) => Array.from({ length: count }, (_, i) => make(i));
const labels = (count) => times(count, (i) => i % 2);
const fitPreparation = (set, rows) => drain(fitPreparationInSteps(set, rows));
const featureOf = (x, options) => fitPreparation(trainingSetOf({ x, y: labels(x.length) }, options)).features[0];
const rowsOf = (x) => times(x.rows, (i) => times(x.cols, (j) => entryOf(x, i, j)));

describe("what a column is", () => {
  const kindOf = (cell, name = "x") => {
    const { plans, ignored } = trainingSetOf({
      [name]: times(200, cell),
      other: times(200, Math.sqrt),
      y: labels(200),
    });
    return ignored[0]?.reason ?? plans[0].kind;
  };

  test.each([
    ["numbers with gaps", (i) => ["NA", "NaN", "null", "?", "", null][i] ?? i / 2, "number"],
    ["amounts with one padded", (i) => (i ? 10 + (i % 50) : "07"), "number"],
    ["padded ids", (i) => String(i * 77).padStart(5, "0"), "an id: integers that count the rows"],
    ["padded months", (i) => String(1 + (i % 12)).padStart(2, "0"), "category"],
    ["names", (i) => `name ${i}`, "an id: unique text"],
    ["counts with a top level", (i) => [0, 1, 2, "3+"][i % 4], "category"],
    ["booleans", (i) => i % 3 === 0, "category"],
    ["distinct dates", (i) => new Date(864e5 * i), "date"],
    ["nothing", () => null, "empty"],
  ])("%s", (_, cell, kind) => expect(kindOf(cell)).toBe(kind));

  test("a stray word is an error that names its cell, unless the column is set aside or named as categories", async () => {
    const table = await parseTable("a,b,y\n1,5,0\n\n2,5,1\nl0,6,1\n", { name: "f.csv" });
    expect(() => trainingSetOf(table)).toThrow('f.csv, line 5, column "a": "l0" is not a finite number');
    expect(trainingSetOf(table, { ignore: ["a"] }).plans).toHaveLength(1);
    expect(trainingSetOf(table, { categorical: ["a"] }).plans[0].kind).toBe("category");
    expect(() => kindOf((i) => (i % 4 ? "unknown" : i / 3))).toThrow('"unknown" is not a finite number');
    expect(() => kindOf((i) => (i === 3 ? "$3.5" : `${i},5`))).toThrow("another decimal mark");
  });

  test("day and month are never guessed", () => {
    expect(() => featureOf(["01/02/2024", "03/04/2024"])).toThrow("could be day/month or month/day");
    expect(featureOf(["01/02/1970", "01/04/1970"], { dateOrder: "mdy" })).toMatchObject({ fill: 2, order: "mdy" });
    expect(featureOf(["01/01/1970", "13/01/1970"])).toMatchObject({ fill: 6, order: "dmy" });
  });
});

describe("the preparation", () => {
  const plainly = (cells) => {
    const sorted = cells.filter((cell) => cell !== null).sort((a, b) => a - b);
    const fill = (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
    const filled = cells.map((cell) => cell ?? fill);
    const centre = filled.reduce((a, b) => a + b) / cells.length;
    return [fill, centre, Math.sqrt(filled.reduce((total, x) => total + (x - centre) ** 2, 0) / cells.length) || 1];
  };

  test("has the median, mean and deviation of the rows repeated by their weights", () => {
    const cell = fc.option(
      fc.oneof(
        fc.integer({ min: 0, max: 3 }),
        fc.integer({ min: -4000, max: 4000 }).map((k) => k / 8),
      ),
    );
    const row = fc.tuple(cell, fc.constantFrom(0, 1, 1, 2, 40));
    const property = fc.property(fc.array(row, { maxLength: 400, size: "max" }), (drawn) => {
      const rows = [[0.5, 1], [1, 1], ...drawn];
      const table = { x: rows.map(([x]) => x), w: rows.map(([, w]) => w), y: labels(rows.length) };
      const [{ fill, centre, scale }] = fitPreparation(trainingSetOf(table, { weights: "w" })).features;
      const expected = plainly(rows.flatMap(([x, w]) => times(w, () => x)));
      expect(fill).toBe(expected[0]);
      expectNear([centre, scale], expected.slice(1), 1e-11);
    });
    fc.assert(property, { seed: 1 });
  });

  test("keeps its digits under a large offset, and leaves a constant column at 0", () => {
    expectNear(featureOf([1e12 + 0.5, 1e12 - 0.5]).scale, 0.5, 1e-12);
    expect(featureOf([0.1, 0.1, 0.1])).toMatchObject({ centre: 0.1, scale: 1 });
    expect(featureOf([1, 5], { intercept: false })).toMatchObject({ centre: 0, scale: 2 });
  });

  test("sees only the rows of its fold", () => {
    const task = trainingSetOf({ x: [1, 3, 1000], c: ["a", "b", "c"], y: [0, 1, 1] });
    expect(fitPreparation(task, Int32Array.of(0, 1)).features).toMatchObject([{ centre: 2 }, { levels: ["a", "b"] }]);
  });

  test.each([
    [2, false],
    [30, true],
  ])("one-hot codes %i levels, and unseen ones as their shares", (count, sparse) => {
    const x = times(2 * count, (i) => (i ? 4 : null));
    const c = times(2 * count, (i) => (i % count ? `v${i % count}` : "__proto__"));
    const preparation = fitPreparation(
      trainingSetOf({ x, c, y: labels(2 * count) }, { missingIndicators: true, scale: "none" }),
    );
    const names = preparedColumns(preparation).map(({ name }) => name);
    const prepared = applyPreparation(preparation, toTable({ C: [" V1", "new", "__proto__"], x: [7, "NA", 0] }));
    expect("indptr" in prepared).toBe(sparse);
    const named = rowsOf(prepared).map((row) => row.flatMap((value, j) => (value ? `${names[j]}: ${value}` : [])));
    const shares = names.slice(2).map((name) => `${name}: ${Number((1 / count).toPrecision(12))}`);
    expect(named).toEqual([["x: 7", "c=v1: 1"], ["x: 4", "x missing: 1", ...shares], ["c=__proto__: 1"]]);
  });

  test("gives hashed indices a column only where they are used", async () => {
    const table = await parseTable("1 5:1 2000000000:2\n-1 77:3\n");
    expect(rowsOf(applyPreparation(fitPreparation(trainingSetOf(table)), table))).toEqual([
      [1, 0, 2],
      [0, 3, 0],
    ]);
  });
});

describe("labels and weights", () => {
  const taskOf = (y, options) => trainingSetOf({ x: y.map((_, i) => i / 2), y }, options);

  test.each([
    [
      [2, 10, 10],
      [2, 10],
    ],
    [
      ["2", "10", "10"],
      ["2", "10"],
    ],
    [
      [true, true, false],
      [false, true],
    ],
    [
      ["Yes", "Yes", "yes", "no"],
      ["no", "Yes"],
    ],
    [
      ["bad", "good", "good"],
      ["good", "bad"],
    ],
    [
      ["b", "a"],
      ["a", "b"],
    ],
    [
      ["NA", "EU", "EU"],
      ["EU", "NA"],
    ],
  ])("%j has the classes %j, the last one positive", (y, classes) => {
    expect(taskOf(y).labelling.classes).toEqual(classes);
    expect(taskOf(y.toReversed()).labelling.classes).toEqual(classes);
  });

  test("class weights multiply the row weights", () => {
    const table = { x: [1, 2, 3], w: [1, 2, 5], y: ["a", "a", "b"] };
    const weightsFor = (classWeights) =>
      classification.dataFor(trainingSetOf(table, { weights: "w", classWeights }), [], 0).weights;
    expectNear(weightsFor("balanced"), [4 / 3, 8 / 3, 4], 1e-15);
    expectNear(weightsFor({ b: 3 }), [1, 2, 15], 0);
  });

  test.each([
    [[1, 1], {}, "only the class 1"],
    [[1, null, 0], {}, 'row 1 (counted from 0), column "y": the label is empty'],
    [[0.5, 1.5, 2.5], {}, "may be amounts or may be classes"],
    [[">50K", ">50K.", "<=50K"], {}, "look like one class"],
    [["good", "bad"], { positive: "bda" }, "which is not a class"],
    [[0, 1], { ignore: ["xx"] }, 'no column "xx"; did you mean "x"?'],
    [[0, 1], { lable: "y" }, "options.lable is not a known field"],
    [[0, 1], { preset: "c-svm", nu: 0.5 }, "takes c, not nu"],
    [[0, 1], { c: 0 }, "options.c is 0; it must be a number above 0"],
  ])("refuses %j with %j", (y, options, message) => expect(() => taskOf(y, options)).toThrow(message));
});
