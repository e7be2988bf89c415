import { gather } from "../../../linalg/arrays.js";
import { upperQuantile } from "../../../linalg/order.js";
import type { DualState } from "./dual-state.js";

/**
 * Violations of the KKT conditions are capped at this share of the largest, so that the shuffled order picks among the
 * worst rows. Ranking those exactly would pick outliers that all lie close together, and so gain little as a set.
 */
const VIOLATION_CAP = 0.15;

/** The `count` rows with the largest scores. Among equals, the earlier ones are taken. */
function best(rows: Int32Array, scores: Float64Array, count: number): Int32Array {
  if (rows.length <= count) return rows;
  const own = gather(scores, rows);
  const cut = upperQuantile(own, undefined, count);
  const chosen = new Int32Array(count);
  let size = 0;
  for (let k = 0; k < own.length && size < count; k++) if (own[k] > cut) chosen[size++] = rows[k];
  for (let k = 0; k < own.length && size < count; k++) if (own[k] === cut) chosen[size++] = rows[k];
  return chosen;
}

/**
 * The rows to optimise next: the free ones, and `fresh` rows at a bound that most violate the KKT conditions.
 * All others are shrunk away for this round. If that makes more than `limit`, the free rows too must compete.
 */
export function chooseRows(state: DualState, order: Int32Array, fresh: number, limit: number): Int32Array {
  const { u, low, high, gradient, levels, groups } = state;
  const violations = new Float64Array(u.length);
  const sideCount = 2 * Math.max(1, state.groupCount);
  // The rows that would rise and those that would fall, in each group: first those at a bound, and then the free ones.
  const lists = Array.from({ length: 2 * sideCount }, () => new Int32Array(u.length));
  const [sizes, violators] = [new Int32Array(lists.length), new Int32Array(lists.length)];
  const cap = VIOLATION_CAP * state.violation;
  for (let k = 0; k < order.length; k++) {
    const i = order[k];
    if (low[i] === high[i]) continue;
    const excess = gradient[i] - levels[groups[i]];
    const isFree = state.isFree(i);
    const falls = isFree ? excess > 0 : u[i] > low[i];
    const list = sideCount * +isFree + 2 * groups[i] + +falls;
    violations[i] = Math.min(falls ? excess : -excess, cap);
    violators[list] += +(violations[i] > 0);
    lists[list][sizes[list]++] = i;
  }
  const sides = lists.map((list, k) => list.subarray(0, sizes[k]));
  const [bounded, free] = [sides.slice(0, sideCount), sides.slice(sideCount)];
  const freeCount = free.reduce((count, side) => count + side.length, 0);
  const entering = limit < u.length ? Math.min(fresh, Math.max(limit - freeCount, limit / 3)) : fresh;
  const chosen = bounded.flatMap((side, k) => [
    ...best(side, violations, Math.floor(Math.min(entering / sideCount, 1.3 * violators[k] + 32))),
  ]);
  const room = limit - chosen.length;
  const staying = free.flatMap((side) => [
    ...(freeCount <= room ? side : best(side, violations, Math.floor(room / sideCount))),
  ]);
  return Int32Array.from(chosen.concat(staying)).sort();
}
