// Weighted summaries of one number for each row.
import { dot, positiveIndices, range, sum } from "../linalg/arrays.js";
import { upperQuantile } from "../linalg/order.js";

/** The total weight of `count` rows. */
export const massOf = (weights: ArrayLike<number> | undefined, count: number) => (weights ? sum(weights) : count);

export const rowsWithWeight = (weights: Float64Array | undefined, count: number) =>
  weights ? positiveIndices(weights) : range(0, count);

export const meanOf = (values: Float64Array, weights?: Float64Array) =>
  weights ? dot(values, weights) / sum(weights) : sum(values) / values.length;

export const quantileOf = (values: Float64Array, weights: Float64Array | undefined, level: number) =>
  upperQuantile(values, weights, (1 - level) * massOf(weights, values.length));

/** Each value less the mean, times its weight. */
export function centred(values: Float64Array, weights?: Float64Array): Float64Array {
  const mean = meanOf(values, weights);
  return values.map((value, i) => (value - mean) * (weights?.[i] ?? 1));
}

/** The standard deviation of normal values, from their quartiles, or from their mean deviation where most are equal. */
export function robustDeviation(values: Float64Array, weights?: Float64Array): number {
  const [low, middle, high] = [0.25, 0.5, 0.75].map((level) => quantileOf(values, weights, level));
  if (high > low) return (high - low) / 1.349;
  return (
    Math.sqrt(Math.PI / 2) *
    meanOf(
      values.map((value) => Math.abs(value - middle)),
      weights,
    )
  );
}

/** The rows that have a weight in each of `count` classes. Amounts, and rows without a label, are in none. */
export function rowsByClass(count: number, truth: ArrayLike<number>, weights?: Float64Array): number[] {
  const rows = new Array<number>(count).fill(0);
  for (let i = 0; i < truth.length; i++) if (truth[i] in rows) rows[truth[i]] += +(weights?.[i] !== 0);
  return rows;
}
