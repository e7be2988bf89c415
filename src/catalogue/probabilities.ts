import { gather, scaled, sum } from "../linalg/arrays.js";
import { rounded } from "../linalg/rounding.js";
import type { Context } from "./entry.js";

/** How far from 1 a sum of probabilities may be, as after rounding each to six or seven places. */
const SUM_TOLERANCE = 1e-6;

/** Values that add up to 1, rescaled so that they do so to the last digit. */
export function normalised(values: ArrayLike<number>, field: string, context: Context): Float64Array {
  const total = sum(values);
  if (!(Math.abs(total - 1) <= SUM_TOLERANCE))
    context.refuse(field, `adds up to ${rounded(total, 8)}; divide it by that sum, so that it adds up to 1`);
  return scaled(Float64Array.from(values), 1 / total);
}

/** One value for each row of positive weight, from a list over either those rows or all. */
export function onKeptRows(values: readonly number[], field: string, context: Context): Float64Array {
  const { kept, inputRows } = context.sample;
  if (values.length === inputRows) return gather(values, kept);
  if (values.length === kept.length) return Float64Array.from(values);
  return context.refuse(field, `has ${values.length} entries; give ${inputRows}, one for each row`);
}

export function distributionOnRows(values: readonly number[], field: string, context: Context): Float64Array {
  const kept = onKeptRows(values, field, context);
  if (sum(values) - sum(kept) > SUM_TOLERANCE)
    context.refuse(field, "gives probability to rows of weight 0, which are dropped; give those rows probability 0");
  return normalised(kept, field, context);
}
