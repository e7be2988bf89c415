// The model of a fold and the model of all rows need not score on one scale: under a ν-SVM, they can differ severalfold.
// So each model's scores are taken relative to those of its own training rows, which takes no labels.

import { largest, scaled, smallest, sum } from "../../linalg/arrays.js";
import { upperQuantile } from "../../linalg/order.js";
import { massOf, meanOf } from "../moments.js";

export interface Spread {
  /** For each classifier. */
  readonly means: readonly number[];
  /** The mean absolute deviation of all classifiers together, so that their scores stay comparable. */
  readonly deviation: number;
}

/** Tukey's outer fences, about the middle 90% of the scores. For normal scores they lie 11 deviations out. */
export function fencesOf(scores: Float64Array, weights?: Float64Array): [low: number, high: number] {
  const tail = 0.05 * massOf(weights, scores.length);
  const [low, high] = [-upperQuantile(scaled(scores, -1), weights, tail), upperQuantile(scores, weights, tail)];
  return high > low ? [low - 3 * (high - low), high + 3 * (high - low)] : [smallest(scores), largest(scores)];
}

export const clamped = (scores: Float64Array, [low, high]: readonly number[]) =>
  scores.map((score) => Math.min(high, Math.max(low, score)));

/** A few outlying scores move it little. */
export function spreadOf(all: readonly Float64Array[], weights?: Float64Array): Spread {
  const scores = all.map((own) => clamped(own, fencesOf(own, weights)));
  const means = scores.map((own) => meanOf(own, weights));
  const deviations = scores.map((own, k) => meanOf(scaled(own, 1, -means[k]).map(Math.abs), weights));
  return { means, deviation: sum(deviations) / scores.length || 1 };
}

export const meanSpread = (spreads: readonly Spread[]): Spread => ({
  means: spreads[0].means.map((_, k) => sum(spreads.map(({ means }) => means[k])) / spreads.length),
  deviation: sum(spreads.map(({ deviation }) => deviation)) / spreads.length,
});

/** The scores of one model, on the scale of another. */
export function rescaled(scores: readonly Float64Array[], from: Spread, to: Spread): Float64Array[] {
  const factor = to.deviation / from.deviation;
  return scores.map((own, k) => own.map((score) => to.means[k] + factor * (score - from.means[k])));
}
