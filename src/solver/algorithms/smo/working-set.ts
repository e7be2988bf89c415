import { gather } from "../../../linalg/arrays.js";
import { upperQuantile } from "../../../linalg/order.js";
import type { DualState } from "./dual-state.js";

/**
 * Violations of the KKT conditions are capped at this share of the largest, so that the shuffled order picks among the
 * worst rows. Ranking those exactly would pick outliers that all lie close together, and so gain little as a set.
 */
const VIOLATION_CAP = 0.15;

/** The `count` rows with the largest scores. Among equals, the earlier ones are taken. */
function best(rows: number[], scores: Float64Array, count: number): number[] {
  if (rows.length <= count) return rows;
  const cut = upperQuantile(gather(scores, Int32Array.from(rows)), undefined, count);
  const above = rows.filter((i) => scores[i] > cut);
  return above.concat(rows.filter((i) => scores[i] === cut).slice(0, count - above.length));
}

/**
 * The rows to optimise next: the free ones, and `fresh` rows at a bound that most violate the KKT conditions.
 * All others are shrunk away for this round. If that makes more than `limit`, the free rows too must compete.
 */
export function chooseRows(state: DualState, order: Int32Array, fresh: number, limit: number): Int32Array {
  const { u, low, high, gradient, levels, groups } = state;
  const violations = new Float64Array(u.length);
  const sideCount = 2 * Math.max(1, state.groupCount);
  // The rows that would rise and those that would fall, in each group.
  const [bounded, free] = [0, 1].map(() => Array.from({ length: sideCount }, (): number[] => []));
  for (const i of order) {
    if (low[i] === high[i]) continue;
    const excess = gradient[i] - levels[groups[i]];
    const isFree = state.isFree(i);
    const falls = isFree ? excess > 0 : u[i] > low[i];
    violations[i] = Math.min(falls ? excess : -excess, VIOLATION_CAP * state.violation);
    (isFree ? free : bounded)[2 * groups[i] + +falls].push(i);
  }
  const freeCount = free.reduce((count, side) => count + side.length, 0);
  const entering = Math.min(fresh, Math.max(limit - freeCount, limit / 3));
  const chosen = bounded.flatMap((side) => {
    const violators = side.reduce((count, i) => count + +(violations[i] > 0), 0);
    return best(side, violations, Math.floor(Math.min(entering / sideCount, 1.3 * violators + 32)));
  });
  const room = limit - chosen.length;
  const staying = free.flatMap((side) =>
    freeCount <= room ? side : best(side, violations, Math.floor(room / sideCount)),
  );
  return Int32Array.from(chosen.concat(staying)).sort();
}
