import { gather } from "../../../linalg/arrays.js";
import { upperQuantile } from "../../../linalg/order.js";
import type { DualState } from "./dual-state.js";

/** Urges above this share of the violation count as equal. The very worst rows are outliers that all look alike. */
const URGE_CAP = 0.15;

/** The `count` rows with the largest scores. Among equals, the earlier ones are taken. */
function best(rows: number[], scores: Float64Array, count: number): number[] {
  if (rows.length <= count) return rows;
  const cut = upperQuantile(gather(scores, Int32Array.from(rows)), undefined, count);
  const above = rows.filter((i) => scores[i] > cut);
  return above.concat(rows.filter((i) => scores[i] === cut).slice(0, count - above.length));
}

/**
 * The rows to optimise next: the free ones, and `fresh` rows at a bound that most want to leave it or nearly do. All
 * others are shrunk away for this round. If that makes more than `limit`, the free rows too must compete.
 */
export function chooseRows(state: DualState, order: Int32Array, fresh: number, limit: number): Int32Array {
  const { u, low, high, gradient, levels, groups } = state;
  const urges = new Float64Array(u.length);
  const sideCount = 2 * Math.max(1, state.groupCount);
  // The rows that would rise and those that would fall, in each group.
  const [bounded, free] = [0, 1].map(() => Array.from({ length: sideCount }, (): number[] => []));
  for (const i of order) {
    if (low[i] === high[i]) continue;
    const excess = gradient[i] - levels[groups[i]];
    const isFree = state.isFree(i);
    const falls = isFree ? excess > 0 : u[i] > low[i];
    urges[i] = Math.min(falls ? excess : -excess, URGE_CAP * state.violation);
    (isFree ? free : bounded)[2 * groups[i] + +falls].push(i);
  }
  const freeCount = free.reduce((count, side) => count + side.length, 0);
  const entering = Math.min(fresh, Math.max(limit - freeCount, limit / 3));
  const chosen = bounded.flatMap((side) => {
    const violators = side.reduce((count, i) => count + +(urges[i] > 0), 0);
    return best(side, urges, Math.floor(Math.min(entering / sideCount, 1.3 * violators + 32)));
  });
  const room = limit - chosen.length;
  const staying = free.flatMap((side) => (freeCount <= room ? side : best(side, urges, Math.floor(room / sideCount))));
  return Int32Array.from(chosen.concat(staying)).sort();
}
