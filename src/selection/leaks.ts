// Columns that give the label away, which are usually filled in after the outcome is known.

import { gather, range } from "../linalg/arrays.js";
import { increasingOrder } from "../linalg/order.js";
import type { Column } from "../table/table.js";
import { rowsWithWeight } from "../tasks/moments.js";
import { taskOf } from "../tasks/task-of.js";
import { featureColumns, type TrainingSet } from "../tasks/training-set.js";
import { DEFAULT_SEED, shuffled } from "./validation/folds.js";

/** In fewer rows, an honest column may part the classes too. More rows add nothing. */
const [FEWEST_ROWS, MOST_ROWS] = [40, 4000];
/** Ten times as many cells as this would take longer than a search. */
const MOST_CELLS = 1e6;
/** Neighbours in a column's order may differ in their labels this much, against any two rows. */
const MOST_UNEXPLAINED = 0.02;

/** Words come before empty cells, and those before numbers. */
function keysOf({ numbers, codes }: Column, rows: Int32Array): Float64Array {
  const keys = gather(numbers, rows);
  for (let k = 0; k < keys.length; k++)
    if (codes && codes[rows[k]] >= 0) keys[k] = -1e290 * (2 + codes[rows[k]]);
    else if (Number.isNaN(keys[k])) keys[k] = -1e290;
  return keys;
}

/** How far the labels move from each to the next, in this order. Any two classes are 1 apart. */
function moves(labels: Float64Array, order: Int32Array, areClasses: boolean): number {
  let total = 0;
  for (let k = 1; k < order.length; k++)
    total += Math.min(Math.abs(labels[order[k]] - labels[order[k - 1]]), areClasses ? 1 : Infinity);
  return total;
}

/**
 * The columns of which the label is, all but exactly, a function. This is Chatterjee's coefficient (2021): sort the rows
 * by the column, breaking ties at random, and see how far the label moves from each row to the next.
 */
export function leakingColumns(set: TrainingSet): string[] {
  const columns = featureColumns(set);
  const kept = rowsWithWeight(set.weights, set.truth.length);
  const rows = shuffled(kept, DEFAULT_SEED).subarray(0, Math.min(MOST_ROWS, MOST_CELLS / columns.length));
  if (rows.length < FEWEST_ROWS) return [];
  const { length: classes } = taskOf(set).strata(set).classes;
  const labels = gather(set.truth, rows);
  const byChance = moves(labels, range(0, rows.length), classes > 0);
  // Even a perfect column passes from each class to the next once.
  const allowed = MOST_UNEXPLAINED * byChance + Math.max(0, classes - 1);
  if (!(allowed < byChance / 5)) return [];
  return columns
    .filter((column) => moves(labels, increasingOrder(keysOf(column, rows)), classes > 0) <= allowed)
    .map(({ name }) => name);
}
