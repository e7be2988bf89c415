// Order statistics in linear time.
import { largest, smallest } from "./arrays.js";

/** Masses that differ by less than this share are taken as equal. */
const MASS_ROUNDING = 1e-13;

/** The largest value v such that the values ≥ v have at least the given mass. Without `masses`, each has mass 1. */
export function upperQuantile(values: Float64Array, masses: Float64Array | undefined, mass: number): number {
  let missing = mass * (1 - MASS_ROUNDING);
  let candidates = new Int32Array(values.length);
  for (let i = 0; i < candidates.length; i++) candidates[i] = i;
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
  const order = new Int32Array(values.length);
  for (let i = 0; i < order.length; i++) order[i] = i;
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
  const range = largest(keys) - low;
  if (range === 0) return;
  const density = (count - 1) / range;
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
