// Columns that give the label away, which are usually filled in after the outcome is known.
import { positiveIndices, range, sum } from "../linalg/arrays.js";
import type { Column } from "../table/table.js";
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
const keyOf = ({ numbers, codes }: Column, row: number) =>
  codes && codes[row] >= 0 ? -1e300 * (2 + codes[row]) : Number.isNaN(numbers[row]) ? -1e300 : numbers[row];

/**
 * The columns of which the label is, all but exactly, a function. This is Chatterjee's coefficient (2021): sort the rows
 * by the column, breaking ties at random, and see how far the label moves from each row to the next.
 */
export function leakingColumns(set: TrainingSet): string[] {
  const columns = featureColumns(set);
  const kept = set.weights ? positiveIndices(set.weights) : range(0, set.truth.length);
  const rows = shuffled(kept, DEFAULT_SEED).subarray(0, Math.min(MOST_ROWS, MOST_CELLS / columns.length));
  if (rows.length < FEWEST_ROWS) return [];
  const { length: classes } = taskOf(set).strata(set).classes;
  const distance = (a: number, b: number) => (classes > 0 ? +(a !== b) : Math.abs(a - b));
  const moves = (order: Int32Array) =>
    sum(Float64Array.from(order.subarray(1), (row, k) => distance(set.truth[row], set.truth[order[k]])));
  const byChance = moves(rows);
  // Even a perfect column passes from each class to the next once.
  const allowed = MOST_UNEXPLAINED * byChance + Math.max(0, classes - 1);
  if (!(allowed < byChance / 5)) return [];
  return columns
    .filter((column) => moves(rows.toSorted((a, b) => keyOf(column, a) - keyOf(column, b))) <= allowed)
    .map(({ name }) => name);
}
