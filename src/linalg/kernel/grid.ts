// Pixels, counts and codes are whole multiples of one unit. Their inner products are then exact in 16-bit integers, of
// which one instruction multiplies eight.

import { largestMagnitude } from "../arrays.js";
import type { Entries, RowReader } from "./reader.js";

/** The share of the largest entry by which rounding can have moved an entry off the grid. */
const ROUNDING = 4 * Number.EPSILON;

/** The multiples of `unit`, up to `limit` of them either way. */
export interface Grid {
  readonly unit: number;
  readonly limit: number;
  /** How far an entry may lie from a multiple. */
  readonly slack: number;
}

export function isOnGrid({ values }: Entries, { unit, limit, slack }: Grid): boolean {
  const inverse = 1 / unit;
  for (let k = 0; k < values.length; k++) {
    const steps = Math.floor(values[k] * inverse + 0.5);
    if (!(Math.abs(values[k] - steps * unit) <= slack && Math.abs(steps) <= limit)) return false;
  }
  return true;
}

/** The coarsest grid that holds the given rows, if their products fit in 32 bits. */
export function gridOf(reader: RowReader, rows: Int32Array): Grid | undefined {
  const limit = Math.floor(Math.sqrt(2 ** 30 / Math.max(4, reader.cols)));
  let [grid, largest, changedAt] = [{ unit: 0, limit, slack: 0 }, 0, 0];
  for (const [k, i] of rows.entries()) {
    const row = reader.read(i);
    if (isOnGrid(row, grid)) continue;
    largest = Math.max(largest, largestMagnitude(row.values));
    const least = largest / (limit + 0.5);
    const unit = row.values.reduce((divisor, value) => commonDivisor(Math.abs(value), divisor, least), grid.unit);
    grid = { unit: largest / Math.round(largest / unit), limit, slack: ROUNDING * largest };
    if (!isOnGrid(row, grid)) return undefined;
    changedAt = k;
  }
  const holdsEarlierRows = rows.subarray(0, changedAt).every((i) => isOnGrid(reader.read(i), grid));
  return grid.unit > 0 && holdsEarlierRows ? grid : undefined;
}

/** Euclid's algorithm, which takes a remainder under half of `least` for 0. */
function commonDivisor(a: number, b: number, least: number): number {
  return b < least / 2 ? a : commonDivisor(b, Math.abs(a - b * Math.round(a / b)), least);
}
