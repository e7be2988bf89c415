import { describeValue } from "../errors.js";
import { isList } from "../linalg/rows.js";
import type { Context } from "./entry.js";

/** Checks what a user's function returned as its value. */
export function checkedValue(value: unknown, context: Context): number {
  if (Number.isFinite(value)) return value as number;
  return context.refuse("value", `returned ${describeValue(value)}; it must return a finite number for every argument`);
}

/** Checks what a user's function returned as its subgradient or another vector, and copies it. */
export function checkedSubgradient(
  list: unknown,
  length: number,
  context: Context,
  field = "subgradient",
): Float64Array {
  if (isList(list) && list.length === length && Array.from(list).every(Number.isFinite)) return Float64Array.from(list);
  return context.refuse(field, `must return ${length} finite numbers, one for each entry of its argument`);
}
