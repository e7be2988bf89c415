import * as v from "valibot";
import { largestMagnitude, scaled } from "../../../linalg/arrays.js";
import { type Context, finite } from "../../entry.js";
import type { SetConstraint } from "../../types.js";

export const bounds = { min: v.optional(finite), max: v.optional(finite) };

export interface Bounds {
  min?: number;
  max?: number;
}

/** min ≤ (π·top)/(π·bottom) ≤ max, as rows whose largest entry is 1 in size. */
export function ratioWithin(
  top: Float64Array,
  bottom: Float64Array,
  { min, max }: Bounds,
  context: Context,
): SetConstraint {
  if (min !== undefined && max !== undefined && min > max)
    context.refuse("min", `is ${min}, above max = ${max}, which leaves the set empty`);
  const exact = min !== undefined && min === max;
  const rows = [];
  if (max !== undefined) rows.push(top.map((value, i) => value - max * bottom[i]));
  if (min !== undefined && !exact) rows.push(top.map((value, i) => min * bottom[i] - value));
  // A row of zeros always holds, and its multiplier could grow at no cost.
  const binding = rows.filter((row) => largestMagnitude(row) > 0);
  return { exact, rows: binding.map((row) => scaled(row, 1 / largestMagnitude(row))) };
}
