// Column summaries of a table in memory.
import { scaled } from "../linalg/arrays.js";
import { scattered, upperQuantile } from "../linalg/order.js";
import { withRoom } from "../table/builder.js";
import { categoriesOf } from "../table/cells.js";
import type { Table } from "../table/table.js";
import { valuesOf } from "./apply.js";
import type { ColumnPlan, ColumnSummary } from "./summaries.js";

/** Low, middle and high values of a sample, where the outer two very likely enclose the median of all. */
function bracket(values: Float64Array, rows: Int32Array): [low: number, middle: number, high: number] {
  const size = Math.min(rows.length, Math.ceil(4 * Math.sqrt(rows.length)));
  const sample = new Float64Array(size)
    .map((_, k) => values[rows[Math.floor(scattered(k) * rows.length)]])
    .filter((value) => !Number.isNaN(value))
    .sort();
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
  let inner = new Float64Array(64);
  let masses = new Float64Array(64);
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
  inner.set([-Number.MAX_VALUE, Math.max(low, -Number.MAX_VALUE), Math.min(high, Number.MAX_VALUE), Number.MAX_VALUE]);
  masses.set([below, upToLow - below, fromHigh - above, above]);
  if (present === 0) return { present, missing, mean: 0, variance: 0, median: 0 };

  const candidates = inner.subarray(0, count);
  const upper = upperQuantile(candidates, masses, present / 2);
  const lower = -upperQuantile(scaled(candidates, -1), masses, present / 2);
  const outside = Math.max(upper, -lower, lower, -upper) === Number.MAX_VALUE;
  const shift = first / present;
  const variance = Math.max(0, second / present - shift ** 2);
  return { present, missing, mean: origin + shift, variance, median: outside ? Number.NaN : (upper + lower) / 2 };
}

/** `rows` are those of positive weight; `weights` covers the whole table. */
export function summarise(table: Table, plan: ColumnPlan, rows: Int32Array, weights?: Float64Array): ColumnSummary {
  const { kind } = plan;
  if (kind === "category") {
    const { levels, codes } = categoriesOf(table, plan.column);
    const seen = new Uint8Array(levels.length);
    for (let i = 0; i < rows.length; i++) seen[codes[rows[i]]] = 1;
    return { ...plan, kind, levels: levels.filter((_, k) => seen[k]) };
  }
  const values = valuesOf(table, plan);
  const found = sweep(values, rows, weights, bracket(values, rows));
  // A median inside the bracket is near the origin, and so near enough to the mean that the variance loses no digits.
  const missed = Number.isNaN(found.median);
  return { ...plan, kind, ...(missed ? sweep(values, rows, weights, [-Infinity, found.mean, Infinity]) : found) };
}
