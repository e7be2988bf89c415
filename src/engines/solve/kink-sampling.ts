// Rows are fetched with a chance that falls with their distance from a kink.
import { sum } from "../../linalg/arrays.js";
import type { Found } from "./passes.js";

/** The share of the typical distance that is no distance at all. */
const NEAREST = 1e-6;

/** `radius` is the distance within which a row of importance 1 is sure to be kept, if about `size` distinct rows are. */
export function samplingNearKink(sample: readonly Found[], distances: Float64Array, kink: number, size: number) {
  const typical = Math.max(sum(distances) / distances.length, 1e-3 * Math.abs(kink)) || 1;
  const nearest = NEAREST * typical;
  const fetched = (radius: number) =>
    sample.reduce((total, { rows, chance, importance }, i) => {
      const copies = (rows / chance) * Math.min(1, (radius * importance) / Math.max(distances[i], nearest));
      // A row that the sample met twice has many copies, which come back as one.
      return total + (rows > 1 ? Math.min(1, copies) : copies);
    }, 0);
  let [low, high] = [-100, 100];
  while (high - low > 0.1) {
    const middle = (low + high) / 2;
    if (fetched(2 ** middle) > size) high = middle;
    else low = middle;
  }
  return { typical, nearest, radius: 2 ** low };
}
