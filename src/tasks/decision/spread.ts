// The model of a fold and the model of all rows need not score on one scale: under a ν-SVM, they can differ severalfold.
// So calibration sees each model's scores relative to those of its own training rows, which takes no labels.
import { sum } from "../../linalg/arrays.js";

export interface Spread {
  /** For each classifier. */
  readonly means: readonly number[];
  /** Of all classifiers together, so that their scores stay comparable. */
  readonly deviation: number;
}

export function spreadOf(scores: readonly Float64Array[], weights?: Float64Array): Spread {
  const mass = weights ? sum(weights) : scores[0].length;
  const expected = (own: Float64Array, of: (score: number) => number) =>
    own.reduce((total, score, i) => total + (weights ? weights[i] : 1) * of(score), 0) / mass;
  const means = scores.map((own) => expected(own, (score) => score));
  const variance = scores.reduce((total, own, k) => total + expected(own, (score) => (score - means[k]) ** 2), 0);
  return { means, deviation: Math.sqrt(variance / scores.length) || 1 };
}

export const standardised = (scores: readonly Float64Array[], { means, deviation }: Spread) =>
  scores.map((own, k) => own.map((score) => (score - means[k]) / deviation));
