// Which rows are held out together.
import { uniformInt } from "pure-rand/distribution/uniformInt";
import { mersenne } from "pure-rand/generator/mersenne";
import { describeValue, InputError } from "../../errors.js";
import { positiveIndices, range } from "../../linalg/arrays.js";
import { increasingOrder } from "../../linalg/order.js";
import type { Strata } from "../../tasks/task.js";

export interface Folds {
  readonly count: number;
  /** The fold that holds each row out, or −1 for a row that is never judged. */
  readonly foldOf: Int32Array;
  /** The folds follow one another in time, and each is judged by a model of the earlier rows alone. */
  readonly ordered: boolean;
}

export interface RowsToFold extends Strata {
  readonly weights?: Float64Array;
  /** Rows with the same number, counted from 0, stay together. */
  readonly groups?: Int32Array;
  readonly times?: Float64Array;
}

export const DEFAULT_FOLDS = 5;
export const DEFAULT_SEED = 1;

/** Stratified folds. Without a count there are five, or as many as the rarest class can fill. */
export function makeFolds(rows: RowsToFold, { count, seed = DEFAULT_SEED }: { count?: number; seed?: number }): Folds {
  if (count !== undefined && !(Number.isInteger(count) && count >= 2))
    throw new InputError(`folds is ${describeValue(count)}; give a whole number of at least 2`);
  if (!(Number.isInteger(seed) && seed >= 0 && seed < 2 ** 32))
    throw new InputError(`seed is ${describeValue(seed)}; give a whole number from 0 to 2³² − 1`);
  const { classes, truth, weights, groups, times } = rows;
  if (groups && times) throw new InputError("folds can follow a group column or a time column; give only one");
  const kept = weights ? positiveIndices(weights) : range(0, truth.length);

  const units = classes.map(() => new Set<number>());
  const rowCounts = classes.map(() => 0);
  for (const i of kept) {
    rowCounts[truth[i]]++;
    if (groups) units[truth[i]].add(groups[i]);
  }
  const sizes = groups ? units.map(({ size }) => size) : rowCounts;
  const most = Math.min(...sizes);
  const folds = count ?? Math.max(2, Math.min(DEFAULT_FOLDS, most));
  if (folds > most) {
    const unit = `${groups ? "group" : "row"}${most === 1 ? "" : "s"}`;
    throw new InputError(
      `${folds} folds each need the class ${describeValue(classes[sizes.indexOf(most)])}, which has only ${most} ${unit}; ` +
        (most >= 2 ? `use at most ${most} folds` : "validation needs at least 2, so add rows of that class"),
    );
  }

  const foldOf = new Int32Array(truth.length).fill(-1);
  if (times) dealByTime(rows, times, kept, folds, foldOf);
  else if (groups) dealGroups(truth, groups, shuffled(kept, seed), rowCounts, folds, foldOf);
  else {
    // Each class starts where the last one ended, which keeps the folds' sizes within one row of each other.
    const next = rowCounts.map((_, k) => rowCounts.slice(0, k).reduce((a, b) => a + b, 0));
    for (const i of shuffled(kept, seed)) foldOf[i] = next[truth[i]]++ % folds;
  }
  return { count: folds, foldOf, ordered: times !== undefined };
}

export function shuffled(items: Int32Array, seed: number): Int32Array {
  const random = mersenne(seed);
  const result = items.slice();
  for (let k = result.length - 1; k > 0; k--) {
    const other = uniformInt(random, 0, k);
    const item = result[k];
    result[k] = result[other];
    result[other] = item;
  }
  return result;
}

/** Largest first, each group goes to the fold that so far has the least of its classes. */
function dealGroups(
  truth: ArrayLike<number>,
  groups: Int32Array,
  rows: Int32Array,
  rowCounts: readonly number[],
  count: number,
  foldOf: Int32Array,
): void {
  const members = new Map<number, number[]>();
  for (const i of rows) members.get(groups[i])?.push(i) ?? members.set(groups[i], [i]);
  const filled = Array.from({ length: count }, () => new Float64Array(rowCounts.length));
  for (const group of [...members.values()].sort((a, b) => b.length - a.length)) {
    const shares = new Float64Array(rowCounts.length);
    for (const i of group) shares[truth[i]] += 1 / rowCounts[truth[i]];
    const overlaps = filled.map((held) => held.reduce((sum, share, k) => sum + share * shares[k], 0));
    const fold = overlaps.indexOf(overlaps.reduce((a, b) => Math.min(a, b)));
    for (const [k, share] of shares.entries()) filled[fold][k] += share;
    for (const i of group) foldOf[i] = fold;
  }
}

/** Cuts the rows into count + 1 periods of about equal size, never inside one moment. The first is only trained on. */
function dealByTime(rows: RowsToFold, times: Float64Array, kept: Int32Array, count: number, foldOf: Int32Array): void {
  const order = increasingOrder(Float64Array.from(kept, (i) => times[i])).map((k) => kept[k]);
  const starts = positiveIndices(order.map((i, k) => +(k > 0 && times[i] !== times[order[k - 1]])));
  if (starts.length < count)
    throw new InputError(
      `${count} folds in time need ${count + 1} different times, and there are ${starts.length + 1}; ` +
        (starts.length >= 2 ? `use at most ${starts.length} folds` : "give a finer time column"),
    );
  for (let k = 0, fold = -1, next = 0; k < order.length; k++) {
    if (k === starts[next]) {
      const due = k * (count + 1) >= (fold + 2) * order.length;
      if (due || starts.length - next === count - 1 - fold) fold++;
      next++;
    }
    foldOf[order[k]] = fold;
  }
  const early = new Set(order.filter((i) => foldOf[i] < 0).map((i) => rows.truth[i]));
  const absent = rows.classes.find((_, k) => !early.has(k));
  if (absent !== undefined)
    throw new InputError(
      `the earliest of ${count + 1} periods has no row of the class ${describeValue(absent)} to learn from; ` +
        "use fewer folds, or leave out the earliest rows",
    );
}

/** The rows that some folds hold out, and the rows that a model may see before it judges them. */
export function split({ foldOf, ordered }: Folds, held: readonly number[]): { train: Int32Array; test: Int32Array } {
  const first = Math.min(...held);
  return {
    train: positiveIndices(foldOf.map((fold) => +(ordered ? fold < first : !held.includes(fold)))),
    test: positiveIndices(foldOf.map((fold) => +held.includes(fold))),
  };
}
