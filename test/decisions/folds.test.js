import fc from "fast-check";
import { expect, test } from "vitest";
import { makeFolds, split } from "../../src/selection/validation/folds.js";

const classes = ["no", "yes"];
const labelled = (rows, every) => ({ classes, truth: Int32Array.from({ length: rows }, (_, i) => +(i % every === 0)) });
const splits = (folds) => Array.from({ length: folds.count }, (_, k) => split(folds, [k]));
const spread = (values) => Math.max(...values) - Math.min(...values);
const sizes = [fc.integer({ min: 60, max: 300 }), fc.integer({ min: 2, max: 7 }), fc.integer({ min: 2, max: 6 })];
const check = (law) => fc.assert(fc.property(...sizes, fc.nat(), law), { seed: 1, numRuns: 40 });

test("folds share out the rows, and each class, as evenly as can be", () =>
  check((length, every, count, seed) => {
    const rows = labelled(length, every);
    const parts = splits(makeFolds(rows, { count, seed }));
    expect(new Set(parts.flatMap(({ test }) => [...test])).size).toBe(length);
    for (const { train, test } of parts) expect(new Set([...train, ...test]).size).toBe(train.length + test.length);
    expect(spread(parts.map(({ test }) => test.length))).toBeLessThanOrEqual(1);
    expect(spread(parts.map(({ test }) => test.filter((i) => rows.truth[i]).length))).toBeLessThanOrEqual(1);
  }));

test("a group is never on both sides, and every fold has both classes", () =>
  check((length, every, count, seed) => {
    const rows = labelled(length, every);
    const groups = rows.truth.map((_, i) => i % 11);
    for (const { train, test } of splits(makeFolds({ ...rows, groups }, { count, seed }))) {
      const seen = new Set(train.map((i) => groups[i]));
      expect(test.some((i) => seen.has(groups[i]))).toBe(false);
      expect(new Set(test.map((i) => rows.truth[i])).size).toBe(2);
    }
  }));

test("folds in time train on the past alone", () =>
  check((length, every, count, seed) => {
    const rows = labelled(length, every);
    const times = Float64Array.from(rows.truth, (_, i) => Math.floor((length - 1 - i) / 8));
    for (const { train, test } of splits(makeFolds({ ...rows, times }, { count, seed }))) {
      expect(test.length).toBeGreaterThan(0);
      expect(Math.max(...train.map((i) => times[i]))).toBeLessThan(Math.min(...test.map((i) => times[i])));
    }
  }));

test("the seed decides the folds", () => {
  const foldsOf = (seed) => makeFolds(labelled(50, 3), { seed }).foldOf;
  expect(foldsOf(7)).toEqual(foldsOf(7));
  expect(foldsOf(7)).not.toEqual(foldsOf(8));
});

test("rows of weight 0 fill no fold", () => {
  const rows = labelled(30, 10);
  const weights = Float64Array.from(rows.truth, (_, i) => +(i > 0));
  expect(() => makeFolds({ ...rows, weights }, { count: 3 })).toThrow(/"yes", which has only 2 rows; use at most 2/);
  expect(makeFolds({ ...rows, weights }, {}).count).toBe(2);
});
