import fc from "fast-check";
import { expect, test } from "vitest";
import { operatingPoints, reliability } from "../../src/tasks/metrics/curves.js";
import { measure } from "../../src/tasks/metrics/measure.js";
import { auc, averagePrecision, rank } from "../../src/tasks/metrics/ranking.js";

const rows = fc
  .array(fc.record({ score: fc.integer({ min: -6, max: 6 }), y: fc.nat(1), weight: fc.nat(3) }), { maxLength: 80 })
  .map((list) => [...list, { score: 0, y: 0, weight: 1 }, { score: 1, y: 1, weight: 1 }]);
const outcomesOf = (list) => ({
  scores: [Float64Array.from(list, ({ score }) => score)],
  truth: Int32Array.from(list, ({ y }) => y),
  weights: Float64Array.from(list, ({ weight }) => weight),
});
const check = (law) => fc.assert(fc.property(rows, law), { seed: 1 });

test("AUC is the weighted share of pairs in the right order", () =>
  check((list) => {
    let [right, all] = [0, 0];
    for (const a of list.filter(({ y }) => y))
      for (const b of list.filter(({ y }) => !y)) {
        all += a.weight * b.weight;
        right += (a.weight * b.weight * (1 + Math.sign(a.score - b.score))) / 2;
      }
    expect(measure(outcomesOf(list)).auc).toBeCloseTo(right / all, 12);
  }));

test("whole weights measure as repeated rows", () =>
  check((list) => {
    const use = { calibration: { slope: 0.7, offset: -0.2 }, costs: { missed: 5, falseAlarm: 1 } };
    const repeats = list.flatMap((row) => Array(row.weight).fill({ ...row, weight: 1 }));
    const [weighted, repeated] = [list, repeats].map((each) => measure(outcomesOf(each), use));
    expect(weighted.confusion).toEqual(repeated.confusion);
    for (const name of ["accuracy", "auc", "averagePrecision", "logLoss", "brier", "cost", "meanProbability"])
      expect(weighted[name]).toBeCloseTo(repeated[name], 10);
  }));

test("a small example, worked by hand", () => {
  const scores = Float64Array.of(-2, 0, -1, 2);
  const metrics = measure(
    { scores: [scores], truth: Int32Array.of(0, 0, 1, 1) },
    { calibration: { slope: Math.LN2, offset: 0 }, costs: { missed: 5, falseAlarm: 1 } },
  );
  // The probabilities are 1/5, 1/2, 1/3 and 4/5.
  expect(metrics).toMatchObject({ errors: 2, accuracy: 0.5, auc: 0.75, cost: 1.5, precision: 0.5, recall: 0.5 });
  expect(metrics.averagePrecision).toBeCloseTo((1 + 2 / 3) / 2, 12);
  expect(metrics.logLoss).toBeCloseTo(-Math.log(0.8 * 0.5 * (1 / 3) * 0.8) / 4, 12);
  expect(metrics.brier).toBeCloseTo((0.04 + 0.25 + 4 / 9 + 0.04) / 4, 12);
});

test("one class, or a NaN score, has no AUC", () => {
  expect(auc(rank({ scores: Float64Array.of(1, 2), y: [1, 1] }))).toBeNaN();
  const broken = rank({ scores: Float64Array.of(1, Number.NaN, 0), y: [1, 1, 0] });
  expect([auc(broken), averagePrecision(broken)]).toEqual([Number.NaN, Number.NaN]);
});

test("curves stay small, and end where every row is called positive", () => {
  const scores = Float64Array.from({ length: 20_000 }, (_, i) => i / 20_000);
  const y = scores.map((p, i) => +((i * 0.618034) % 1 < p));
  const points = operatingPoints(rank({ scores, y }), 50);
  expect(points).toHaveLength(50);
  expect(points.at(-1)).toMatchObject({ recall: 1, falseAlarmRate: 1, missed: 0 });
  const bins = reliability({ scores, y });
  expect(bins).toHaveLength(10);
  for (const { meanProbability, rate } of bins) expect(rate).toBeCloseTo(meanProbability, 2);
});
