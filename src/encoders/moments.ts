// The weighted moments and median of a column, in one pass.
import { scattered, upperQuantile } from "../linalg/order.js";
import { withRoom } from "../table/builder.js";
import type { Sample } from "./encoder.js";

/** Weighted by the row weights, never the class weights. Rows of weight 0 do not count. */
export interface Moments {
  /** The weight of the rows that have a value, and of those that do not. */
  readonly present: number;
  readonly missing: number;
  /** Of the values present; all 0 if there are none. The variance is the population's. */
  readonly mean: number;
  readonly variance: number;
  /** The mean of the two middle values, where half of the weight falls between them. */
  readonly median: number;
}

/** The moments after the missing values have become the median. */
export function filledMoments({ present, missing, median, mean, variance }: Moments) {
  const share = missing / (present + missing);
  const offset = median - mean;
  return { mean: mean + share * offset, deviation: Math.sqrt((1 - share) * (variance + share * offset ** 2)) };
}

const MOST_KEPT = 2 ** 14;
/** Kept from one column to the next, since a wide table would spend most of its time on making them. */
const scratch = { sample: new Float64Array(64), inner: new Float64Array(64), masses: new Float64Array(64) };

/** Low, middle and high values of a sample, where the outer two very likely enclose the median of all. */
function bracket(values: Float64Array, rows: Int32Array): [low: number, middle: number, high: number] {
  const size = Math.min(rows.length, Math.ceil(4 * Math.sqrt(rows.length)));
  scratch.sample = withRoom(scratch.sample, size);
  let count = 0;
  for (let k = 0; k < size; k++) {
    scratch.sample[count] = values[rows[Math.floor(scattered(k) * rows.length)]];
    count += +!Number.isNaN(scratch.sample[count]);
  }
  const sample = scratch.sample.subarray(0, count).sort();
  const [middle, reach] = [sample.length >> 1, Math.ceil(1.5 * Math.sqrt(sample.length))];
  const any = sample[middle] ?? values[rows.find((row) => !Number.isNaN(values[row])) ?? 0];
  return [sample[middle - reach] ?? -Infinity, any, sample[middle + reach] ?? Infinity];
}

/** One pass for the moments about `origin`, and for the values strictly between `low` and `high`. */
function sweep(
  values: Float64Array,
  rows: Int32Array,
  weights: Float64Array | undefined,
  [low, origin, high]: number[],
) {
  let { inner, masses } = scratch;
  // The first four entries stand for all that is below, at low, at high and above.
  let count = 4;
  let [present, missing, first, second, below, upToLow, fromHigh, above] = [0, 0, 0, 0, 0, 0, 0, 0];
  for (let i = 0; i < rows.length; i++) {
    const value = values[rows[i]];
    const weight = weights ? weights[rows[i]] : 1;
    if (Number.isNaN(value)) {
      missing += weight;
      continue;
    }
    const offset = value - origin;
    present += weight;
    first += weight * offset;
    second += weight * offset * offset;
    // Sides come at random, so they are counted without branches.
    const isLow = +(value <= low);
    const isHigh = +(value >= high) & ~isLow;
    below += weight * +(value < low);
    upToLow += weight * isLow;
    fromHigh += weight * isHigh;
    above += weight * +(value > high);
    if (isLow | isHigh) continue;
    inner = withRoom(inner, count + 1);
    masses = withRoom(masses, count + 1);
    inner[count] = value;
    masses[count++] = weight;
  }
  if (count < MOST_KEPT) Object.assign(scratch, { inner, masses });
  inner.set([-Number.MAX_VALUE, Math.max(low, -Number.MAX_VALUE), Math.min(high, Number.MAX_VALUE), Number.MAX_VALUE]);
  masses.set([below, upToLow - below, fromHigh - above, above]);
  if (present === 0) return { present, missing, mean: 0, variance: 0, median: 0 };

  const candidates = inner.subarray(0, count);
  const upper = upperQuantile(candidates, masses, present / 2);
  for (let k = 0; k < count; k++) candidates[k] *= -1;
  const lower = -upperQuantile(candidates, masses, present / 2);
  const outside = Math.max(upper, -lower, lower, -upper) === Number.MAX_VALUE;
  const shift = first / present;
  const variance = Math.max(0, second / present - shift ** 2);
  return { present, missing, mean: origin + shift, variance, median: outside ? Number.NaN : (upper + lower) / 2 };
}

export function momentsOf(values: Float64Array, { rows, weights }: Sample): Moments {
  const found = sweep(values, rows, weights, bracket(values, rows));
  // A median inside the bracket is near the origin, and so near enough to the mean that the variance loses no digits.
  return Number.isNaN(found.median) ? sweep(values, rows, weights, [-Infinity, found.mean, Infinity]) : found;
}
