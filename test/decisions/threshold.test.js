import fc from "fast-check";
import { expect, test } from "vitest";
import { calibrate } from "../../src/tasks/decision/calibrate.js";
import { probabilitiesOf } from "../../src/tasks/decision/probability.js";
import { afterDecision, checkRule, decide } from "../../src/tasks/decision/threshold.js";
import { measure } from "../../src/tasks/metrics/measure.js";
import { randomNumbers } from "./random.js";

/** The true log-odds are 2·score − 1.5. */
function logisticOutcomes(rows) {
  const { uniform, normal } = randomNumbers(3);
  const scores = Float64Array.from({ length: rows }, normal);
  return { scores: [scores], truth: Int32Array.from(scores, (s) => +(uniform() < 1 / (1 + Math.exp(1.5 - 2 * s)))) };
}
const decided = (outcomes, rule = {}) => {
  const decision = decide(outcomes, rule);
  return measure(afterDecision(outcomes, decision), { calibration: decision.calibration, costs: rule.costs });
};

test("calibration recovers the true log-odds, at any scale of the scores", () => {
  const outcomes = logisticOutcomes(20_000);
  const { slope, biases } = calibrate(outcomes);
  expect(slope).toBeCloseTo(2, 1);
  expect(biases[1]).toBeCloseTo(-1.5, 1);
  const tiny = calibrate({ ...outcomes, scores: [outcomes.scores[0].map((s) => 1e-9 * s + 1e-6)] });
  expect(tiny.slope * 1e-9).toBeCloseTo(slope, 6);
});

test("calibration recovers the slope among many classes, and gives each its share", () => {
  const [classes, rows] = [60, 3000];
  const { normal } = randomNumbers(4);
  const truth = Int32Array.from({ length: rows }, (_, i) => Math.floor(classes * (i / rows) ** 2));
  // A true class's score is shifted by 2 deviations, which makes the slope 2.
  const scores = Array.from({ length: classes }, (_, k) => Float64Array.from(truth, (of) => normal() + 2 * (of === k)));
  const { slope, biases } = calibrate({ scores, truth });
  expect(slope).toBeCloseTo(2, 0);
  const logits = scores.map((own, k) => own.map((score) => slope * score + biases[k]));
  const expected = new Float64Array(classes);
  for (let i = 0; i < rows; i++)
    for (const [k, p] of probabilitiesOf(logits, i, { slope: 1, offset: 0 }, new Float64Array(classes)).entries())
      expected[k] += p - (truth[i] === k);
  expect(Math.max(...expected.map(Math.abs))).toBeLessThan(1e-4);
});

test("the slope is positive and the mean probability is the rate, even for useless, reversed or perfect scores", () => {
  const row = fc.tuple(fc.integer({ min: -3, max: 3 }), fc.nat(1), fc.integer({ min: 1, max: 1000 }));
  const law = (list, a, b) => {
    const rows = [...list, [a, 0, 1], [b, 1, 1]];
    const [scores, truth, weights] = [0, 1, 2].map((k) => Float64Array.from(rows, (entry) => entry[k]));
    const outcomes = { scores: [scores], truth: Int32Array.from(truth), weights };
    expect(calibrate(outcomes).slope).toBeGreaterThan(0);
    const { meanProbability, rate } = decided(outcomes);
    expect(meanProbability).toBeCloseTo(rate, 8);
  };
  fc.assert(fc.property(fc.array(row), fc.nat(2), fc.nat(2), law), { seed: 1, numRuns: 300 });
});

test("with many classes, each one's mean probability is its share", () => {
  const { uniform, normal } = randomNumbers(5);
  const truth = Int32Array.from({ length: 600 }, () => Math.floor(4 * uniform() ** 2));
  const scores = [0, 1, 2, 3].map((k) => Float64Array.from(truth, (of) => 3 * k + +(of === k) + normal()));
  const decision = decide({ scores, truth });
  const shifted = afterDecision({ scores, truth }, decision).scores;
  const rows = Array.from(truth, (_, i) => probabilitiesOf(shifted, i, decision.calibration, new Float64Array(4)));
  for (const k of [0, 1, 2, 3])
    expect(rows.reduce((sum, p) => sum + p[k], 0)).toBeCloseTo(truth.filter((of) => of === k).length, 5);
  expect(decision.calibration.slope).toBeCloseTo(1, 0);
});

test("costs put the line at falseAlarm/(missed + falseAlarm), and lower the cost", () => {
  const outcomes = logisticOutcomes(5000);
  const costs = { missed: 5, falseAlarm: 1 };
  const { calibration } = decide(outcomes, { costs });
  expect(probabilitiesOf([Float64Array.of(0)], 0, calibration, new Float64Array(2))[1]).toBeCloseTo(1 / 6, 12);
  expect(decided(outcomes, { costs }).cost).toBeLessThan(
    0.8 * measure(afterDecision(outcomes, decide(outcomes)), { costs }).cost,
  );
});

test("targets are met, and barely", () => {
  const outcomes = logisticOutcomes(5000);
  for (const [name, rule] of Object.entries({ recall: { targetRecall: 0.9 }, precision: { targetPrecision: 0.9 } })) {
    expect(decided(outcomes, rule)[name]).toBeGreaterThanOrEqual(0.9);
    expect(decided(outcomes, rule)[name]).toBeLessThan(0.905);
  }
});

test("a rule that cannot be followed is refused", () => {
  const outcomes = { scores: [Float64Array.of(3, 2, 1, 0)], truth: Int32Array.of(0, 1, 1, 0) };
  expect(() => decide(outcomes, { targetPrecision: 0.9 })).toThrow(/the highest is 0.666/);
  // One lucky row at the top proves nothing.
  const scores = Float64Array.from({ length: 40 }, (_, i) => -i);
  const lucky = { scores: [scores], truth: Int32Array.from(scores, (_, i) => +(i % 2 === 0)) };
  expect(() => decide(lucky, { targetPrecision: 0.9 })).toThrow(/the highest is 0.545/);
  expect(() => checkRule({ costs: { missed: 0, falseAlarm: 1 } }, 2)).toThrow(/missed case is 0/);
  expect(() => checkRule({ costs: { missed: 1 } }, 2)).toThrow(/both costs/);
  expect(() => checkRule({ targetRecall: 90 }, 2)).toThrow(/at most 1/);
  expect(() => checkRule({ targetRecall: 0.9, targetPrecision: 0.9 }, 2)).toThrow(/only one/);
  expect(() => checkRule({ targetRecall: 0.9 }, 3)).toThrow(/two classes/);
});
