// Order statistics in linear time.
import { largest, range, smallest } from "./arrays.js";

/** Masses that differ by less than this share are taken as equal. */
const MASS_ROUNDING = 1e-13;

const PROBES = 512;

/** Term k of a sequence that spreads evenly over [0, 1), whatever pattern the rows have: the golden ratio's multiples. */
export const scattered = (k: number) => (Math.imul(k, 0x9e3779b9) >>> 0) / 2 ** 32;

/** Brackets the quantile from a sample, so that one pass discards most values (Floyd and Rivest). It may miss. */
function shortlist(values: Float64Array, masses: Float64Array | undefined, mass: number) {
  const { length } = values;
  const [probed, weights] = [new Float64Array(PROBES), new Float64Array(PROBES)];
  let total = 0;
  for (let k = 0; k < PROBES; k++) {
    const i = Math.floor(scattered(k) * length);
    probed[k] = values[i];
    weights[k] = ((masses ? masses[i] : 1) * length) / PROBES;
    total += weights[k];
  }
  const margin = 0.06 * total;
  const high = mass > margin ? upperQuantile(probed, weights, mass - margin) : Infinity;
  const low = mass + margin < total ? upperQuantile(probed, weights, mass + margin) : -Infinity;
  const candidates = new Int32Array(length >> 2);
  let [count, above, within] = [0, 0, 0];
  for (let i = 0; i < length && count < candidates.length; i++) {
    const value = values[i];
    above += (masses ? masses[i] : 1) * +(value > high);
    candidates[count] = i;
    count += +(value <= high) & +(value >= low);
  }
  for (let k = 0; k < count; k++) within += masses ? masses[candidates[k]] : 1;
  const found = count < candidates.length && above < mass && above + within >= mass;
  return found && { candidates: candidates.subarray(0, count), missing: mass - above };
}

/** The largest value v such that the values ≥ v have at least the given mass. Without `masses`, each has mass 1. */
export function upperQuantile(values: Float64Array, masses: Float64Array | undefined, mass: number): number {
  const wanted = mass * (1 - MASS_ROUNDING);
  let { candidates, missing } = (values.length > 4 * PROBES && shortlist(values, masses, wanted)) || {
    candidates: range(0, values.length),
    missing: wanted,
  };
  for (;;) {
    // An off-centre pivot of three, so that sorted and periodic inputs split well too.
    const a = values[candidates[Math.floor(0.19 * candidates.length)]];
    const b = values[candidates[Math.floor(0.53 * candidates.length)]];
    const c = values[candidates[Math.floor(0.83 * candidates.length)]];
    const pivot = Math.max(Math.min(a, b), Math.min(Math.max(a, b), c));
    let above = 0;
    let equal = 0;
    for (let k = 0; k < candidates.length; k++) {
      const i = candidates[k];
      const weight = masses ? masses[i] : 1;
      above += weight * +(values[i] > pivot);
      equal += weight * +(values[i] === pivot);
    }
    const side = above >= missing ? 1 : -1;
    if (side < 0) missing -= above + equal;
    if (missing <= 0) return pivot;
    let count = 0;
    for (let k = 0; k < candidates.length; k++) {
      const i = candidates[k];
      candidates[count] = i;
      count += +(side * (values[i] - pivot) > 0);
    }
    if (count === 0) return pivot;
    candidates = candidates.subarray(0, count);
  }
}

/** The indices that put `values` in increasing order, by nested bucket sorts. */
export function increasingOrder(values: Float64Array): Int32Array {
  const order = range(0, values.length);
  sortRange(values, order, 0, order.length, 4);
  return order;
}

function sortRange(values: Float64Array, order: Int32Array, from: number, to: number, depth: number): void {
  const count = to - from;
  if (count <= 32) {
    for (let k = from + 1; k < to; k++) {
      const moving = order[k];
      let slot = k;
      for (; slot > from && values[order[slot - 1]] > values[moving]; slot--) order[slot] = order[slot - 1];
      order[slot] = moving;
    }
    return;
  }
  const items = order.slice(from, to);
  const keys = new Float64Array(count);
  for (let k = 0; k < count; k++) keys[k] = values[items[k]];
  const low = smallest(keys);
  const width = largest(keys) - low;
  if (width === 0) return;
  const density = (count - 1) / width;
  if (depth === 0 || !(density > 0 && density < Infinity)) {
    order.subarray(from, to).sort((i, j) => values[i] - values[j]);
    return;
  }
  const next = new Int32Array(count + 1);
  for (let k = 0; k < count; k++) next[(((keys[k] - low) * density) | 0) + 1]++;
  for (let bucket = 0; bucket < count; bucket++) next[bucket + 1] += next[bucket];
  for (let k = 0; k < count; k++) order[from + next[((keys[k] - low) * density) | 0]++] = items[k];
  for (let bucket = 0, start = 0; bucket < count; start = next[bucket++])
    if (next[bucket] - start > 1) sortRange(values, order, from + start, from + next[bucket], depth - 1);
}
