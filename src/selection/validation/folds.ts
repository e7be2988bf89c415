// Which rows are held out together.

import { uniformInt } from "pure-rand/distribution/uniformInt";
import { mersenne } from "pure-rand/generator/mersenne";
import { describeValue, InputError } from "../../errors.js";
import { positiveIndices, sum } from "../../linalg/arrays.js";
import { increasingOrder } from "../../linalg/order.js";
import { groupBy } from "../../table/group-by.js";
import { optionError } from "../../tasks/fields.js";
import { rowsWithWeight } from "../../tasks/moments.js";
import type { Strata } from "../../tasks/task.js";
import { counted } from "../../wording.js";

export interface Folds {
  readonly count: number;
  /** The fold that holds each row out, or −1 for a row that is never judged. */
  readonly foldOf: Int32Array;
  /** The folds follow one another in time, and each is judged by a model of the earlier rows alone. */
  readonly ordered: boolean;
  /** In time: the first and the last moment of each fold. */
  readonly periods?: readonly { readonly from: number; readonly to: number }[];
  /** In time: a model sees no row within `gap` before its period, and none of a group that occurs in it. */
  readonly apart?: Pick<RowsToFold, "groups"> & { readonly times: Float64Array; readonly gap: number };
}

export interface RowsToFold extends Strata {
  readonly weights?: Float64Array;
  /** Rows with the same number, counted from 0, stay together. */
  readonly groups?: Int32Array;
  readonly times?: Float64Array;
  /** The first row that each row is a copy of, or itself. Copies stay together. */
  readonly copies?: Int32Array;
}

export const DEFAULT_FOLDS = 5;
export const DEFAULT_SEED = 1;

/**
 * Stratified folds. Without a count there are five, or as many as can each hold two classes. Among many classes, one
 * of a single row or group is always trained on, and never judged.
 */
export function makeFolds(
  rows: RowsToFold,
  { count, seed = DEFAULT_SEED, gap = 0 }: { count?: number; seed?: number; gap?: number },
): Folds {
  if (count !== undefined && !(Number.isInteger(count) && count >= 2))
    throw optionError("folds", `is ${describeValue(count)}; give a whole number of at least 2`);
  if (!(Number.isInteger(seed) && seed >= 0 && seed < 2 ** 32))
    throw optionError("seed", `is ${describeValue(seed)}; give a whole number from 0 to 2³² − 1`);
  const { classes, truth, weights, groups, times, copies } = rows;
  const weighted = rowsWithWeight(weights, truth.length);
  const originals = copies ? weighted.filter((i) => copies[i] === i) : weighted;

  const units = Array.from({ length: classes.length || 1 }, () => new Set<number>());
  const rowCounts = units.map(() => 0);
  for (const i of originals) {
    rowCounts[truth[i]]++;
    if (groups) units[truth[i]].add(groups[i]);
  }
  const sizes = groups ? units.map(({ size }) => size) : rowCounts;
  const most = sizes.toSorted((a, b) => b - a)[Math.min(1, sizes.length - 1)];
  const folds = count ?? Math.max(2, Math.min(DEFAULT_FOLDS, most));
  if (folds > most) {
    const held = `only ${counted(most, `${copies ? "different " : ""}${groups ? "group" : "row"}`)}`;
    const rarest = classes[sizes.indexOf(most)];
    throw new InputError(
      (rarest === undefined
        ? `${folds} folds cannot be filled from ${held}; `
        : `${folds} folds each need the class ${describeValue(rarest)}, which has ${held}; `) +
        (most >= 2 ? `use at most ${most} folds` : "validation needs at least 2, so add more"),
      { code: "data", field: "folds" },
    );
  }

  const lone = new Set(originals.filter((i) => sizes[truth[i]] === 1).map((i) => groups?.[i] ?? i));
  const kept = lone.size > 0 ? originals.filter((i) => !lone.has(groups?.[i] ?? i)) : originals;
  const foldOf = new Int32Array(truth.length).fill(-1);
  if (times) return inTime({ ...rows, times }, kept, folds, gap);
  if (groups) dealGroups(truth, groups, shuffled(kept, seed), rowCounts, folds, foldOf);
  else {
    // Each class starts where the last one ended, which keeps the folds' sizes within one row of each other.
    const next = rowCounts.map((_, k) => sum(rowCounts.slice(0, k)));
    for (const i of shuffled(kept, seed)) foldOf[i] = next[truth[i]]++ % folds;
  }
  if (copies) for (const i of weighted) foldOf[i] = foldOf[copies[i]];
  return { count: folds, foldOf, ordered: false };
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
  const members = groupBy(rows, (i) => groups[i]);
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
function dealByTime(times: Float64Array, kept: Int32Array, count: number): Int32Array {
  const foldOf = new Int32Array(times.length).fill(-1);
  const order = increasingOrder(Float64Array.from(kept, (i) => times[i])).map((k) => kept[k]);
  const starts = positiveIndices(order.map((i, k) => +(k > 0 && times[i] !== times[order[k - 1]])));
  if (starts.length < count)
    throw new InputError(
      `${count} folds in time need ${count + 1} different times, and there are ${starts.length + 1}; ` +
        (starts.length >= 2 ? `use at most ${starts.length} folds` : "give a finer time column"),
      { code: "data", field: "folds" },
    );
  for (let k = 0, fold = -1, next = 0; k < order.length; k++) {
    if (k === starts[next]) {
      const due = k * (count + 1) >= (fold + 2) * order.length;
      if (due || starts.length - next === count - 1 - fold) fold++;
      next++;
    }
    foldOf[order[k]] = fold;
  }
  return foldOf;
}

/** A period whose past lacks a class cannot be judged, so it joins that past. */
function inTime(rows: RowsToFold & { times: Float64Array }, kept: Int32Array, count: number, gap: number): Folds {
  const { classes, truth, weights, groups } = rows;
  // Rows that are not kept are always trained on, as if they came first.
  const times = new Float64Array(truth.length).fill(-Infinity);
  for (const i of kept) times[i] = rows.times[i];
  const foldOf = dealByTime(times, kept, count);
  const periods = Array.from({ length: count }, () => ({ from: Infinity, to: -Infinity }));
  for (const i of kept) {
    const period = periods[foldOf[i]];
    if (period) [period.from, period.to] = [Math.min(period.from, times[i]), Math.max(period.to, times[i])];
  }
  const all = { count, foldOf, ordered: true, periods, apart: { times, gap, groups } };
  const lacking = periods.map((_, fold) => {
    const seen = new Set(Array.from(split(all, [fold]).train, (i) => (weights?.[i] === 0 ? -1 : truth[i])));
    const absent = classes.find((_, k) => !seen.has(k));
    return absent === undefined ? !seen.has(0) && "no row" : `no row of the class ${describeValue(absent)}`;
  });
  const skipped = lacking.findLastIndex(Boolean) + 1;
  if (skipped === count)
    throw new InputError(
      `the last of ${count + 1} periods has ${lacking[count - 1]} before it to learn from` +
        `${groups ? ", outside its own groups" : ""}; use ${gap > 0 ? "a shorter gap, or " : ""}other folds`,
      { code: "data", field: "time" },
    );
  const later = foldOf.map((fold) => Math.max(-1, fold - skipped));
  return { ...all, count: count - skipped, foldOf: later, periods: periods.slice(skipped) };
}

/** The rows that some folds hold out, and the rows that a model may see before it judges them. */
export function split(
  { foldOf, periods, apart }: Folds,
  held: readonly number[],
): { train: Int32Array; test: Int32Array } {
  const test = positiveIndices(foldOf.map((fold) => +held.includes(fold)));
  if (!periods || !apart) return { train: positiveIndices(foldOf.map((fold) => +!held.includes(fold))), test };
  const { times, gap, groups } = apart;
  const end = periods[Math.min(...held)].from - gap;
  const judged = new Set(groups && test.map((i) => groups[i]));
  return {
    train: positiveIndices(foldOf.map((_, i) => +(times[i] < end && !(groups && judged.has(groups[i]))))),
    test,
  };
}
