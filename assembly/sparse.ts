// Compressed rows: `starts` and `indices` hold 32-bit integers, and the indices of a row increase.
import { add, bytes, madd, mul, splat, total } from "./lanes";

export function indexAt(list: usize, position: usize): usize {
  return <usize>load<u32>(list + (position << 2));
}

/** The entries of v in the columns of two neighbouring entries. */
function gatherPair(v: usize, index: usize): v128 {
  const lower = v128.load64_zero(v + ((<usize>load<u32>(index)) << 3));
  return v128.load64_lane(v + ((<usize>load<u32>(index, 4)) << 3), lower, 1);
}

/** The product of v with entries `from` to `to` − 1. */
export function sparseDot(v: usize, indices: usize, values: usize, from: usize, to: usize): f64 {
  let index = indices + (from << 2);
  let value = values + (from << 3);
  const end = indices + (to << 2);
  let even = splat(0);
  let odd = even;
  for (; index + 16 <= end; index += 16, value += 32) {
    even = madd(even, v128.load(value), gatherPair(v, index));
    odd = madd(odd, v128.load(value, 16), gatherPair(v, index + 8));
  }
  let sum = total(add(even, odd));
  for (; index < end; index += 4, value += 8) sum += load<f64>(value) * load<f64>(v + ((<usize>load<u32>(index)) << 3));
  return sum;
}

/** out = A·v */
export function sparseMultiply(out: usize, starts: usize, indices: usize, values: usize, rows: i32, v: usize): void {
  for (let i = 0; i < rows; i++)
    store<f64>(
      out + bytes(i),
      inline.always(sparseDot(v, indices, values, indexAt(starts, i), indexAt(starts, i + 1))),
    );
}

/** out += factor · (entries `from` to `to` − 1, scattered to their columns) */
export function sparseAddRow(out: usize, factor: f64, indices: usize, values: usize, from: usize, to: usize): void {
  let index = indices + (from << 2);
  let value = values + (from << 3);
  const end = indices + (to << 2);
  for (; index + 16 <= end; index += 16, value += 32) {
    addPair(out, index, mul(splat(factor), v128.load(value)));
    addPair(out, index + 8, mul(splat(factor), v128.load(value, 16)));
  }
  for (; index < end; index += 4, value += 8) {
    const target = out + ((<usize>load<u32>(index)) << 3);
    store<f64>(target, load<f64>(target) + factor * load<f64>(value));
  }
}

function addPair(out: usize, index: usize, pair: v128): void {
  const lower = out + ((<usize>load<u32>(index)) << 3);
  const upper = out + ((<usize>load<u32>(index, 4)) << 3);
  const sum = add(pair, v128.load64_lane(upper, v128.load64_zero(lower), 1));
  v128.store64_lane(lower, sum, 0);
  v128.store64_lane(upper, sum, 1);
}

/** out += Aᵀ·u */
export function sparseAddTransposed(
  out: usize,
  starts: usize,
  indices: usize,
  values: usize,
  rows: i32,
  u: usize,
): void {
  for (let i = 0; i < rows; i++) {
    const factor = load<f64>(u + bytes(i));
    if (factor != 0)
      inline.always(sparseAddRow(out, factor, indices, values, indexAt(starts, i), indexAt(starts, i + 1)));
  }
}

/** Adds Aᵀ·diag(weights)·A to the lower triangle of `out`. */
export function sparseAddGram(
  out: usize,
  stride: i32,
  starts: usize,
  indices: usize,
  values: usize,
  rows: i32,
  weights: usize,
): void {
  for (let i = 0; i < rows; i++) {
    const weight = load<f64>(weights + bytes(i));
    if (weight == 0) continue;
    const from = indexAt(starts, i);
    for (let k = from, end = indexAt(starts, i + 1); k < end; k++) {
      const row = out + indexAt(indices, k) * bytes(stride);
      inline.always(sparseAddRow(row, weight * load<f64>(values + (k << 3)), indices, values, from, k + 1));
    }
  }
}

/** out[i] = Σ_j weights[j]·A[i, j]² */
export function sparseRowSquares(
  out: usize,
  starts: usize,
  indices: usize,
  values: usize,
  rows: i32,
  weights: usize,
): void {
  for (let i = 0; i < rows; i++) {
    let sum: f64 = 0;
    for (let k = indexAt(starts, i), end = indexAt(starts, i + 1); k < end; k++) {
      const value = load<f64>(values + (k << 3));
      sum += value * value * load<f64>(weights + (indexAt(indices, k) << 3));
    }
    store<f64>(out + bytes(i), sum);
  }
}

/**
 * Turns each entry of row i into factors[i]·(entry − centre), and adds each column's squares to `squares`. With
 * `centre` 0, nothing is subtracted. Returns whether the indices of every row increase.
 */
export function sparseLoad(
  starts: usize,
  indices: usize,
  values: usize,
  rows: i32,
  factors: usize,
  centre: usize,
  squares: usize,
): bool {
  let disorder = 0;
  for (let i = 0; i < rows; i++) {
    const factor = load<f64>(factors + bytes(i));
    for (let k = indexAt(starts, i), end = indexAt(starts, i + 1), previous = -1; k < end; k++) {
      const column = <i32>indexAt(indices, k);
      const entry = factor * (load<f64>(values + (k << 3)) - (centre ? load<f64>(centre + bytes(column)) : 0));
      store<f64>(values + (k << 3), entry);
      store<f64>(squares + bytes(column), load<f64>(squares + bytes(column)) + entry * entry);
      disorder |= column - previous - 1;
      previous = column;
    }
  }
  return disorder >= 0;
}

/** Adds 1 to counts[j] for each of the indices j. */
export function countIndices(counts: usize, indices: usize, entries: i32): void {
  for (let k: usize = 0; k < <usize>entries; k++) {
    const count = counts + (indexAt(indices, k) << 2);
    store<u32>(count, load<u32>(count) + 1);
  }
}

/** Deals the entries out to their columns. next[j] is where column j's first entry goes, and moves on with each. */
export function sparseTranspose(
  next: usize,
  outIndices: usize,
  outValues: usize,
  starts: usize,
  indices: usize,
  values: usize,
  rows: i32,
): void {
  for (let i = 0; i < rows; i++)
    for (let k = indexAt(starts, i), end = indexAt(starts, i + 1); k < end; k++) {
      const slot = next + (indexAt(indices, k) << 2);
      const position = <usize>load<u32>(slot);
      store<u32>(slot, position + 1);
      store<u32>(outIndices + (position << 2), i);
      store<f64>(outValues + (position << 3), load<f64>(values + (k << 3)));
    }
}

/** Replaces each index j by slots[j]. */
export function renumber(indices: usize, entries: i32, slots: usize): void {
  for (let k: usize = 0; k < <usize>entries; k++) store<u32>(indices + (k << 2), indexAt(slots, indexAt(indices, k)));
}

/** Copies the entries whose column has a slot of at least 0, with that slot as their column. Without room, only counts them. */
export function sparseSelect(
  outStarts: usize,
  outIndices: usize,
  outValues: usize,
  starts: usize,
  indices: usize,
  values: usize,
  rows: i32,
  slots: usize,
): i32 {
  let size: usize = 0;
  if (outIndices) store<i32>(outStarts, 0);
  for (let row: usize = 1, k: usize = 0; row <= <usize>rows; row++) {
    for (const end = <usize>load<i32>(starts + 4 * row); k < end; k++) {
      const slot = load<i32>(slots + 4 * <usize>load<i32>(indices + 4 * k));
      if (slot < 0) continue;
      if (outIndices) {
        store<i32>(outIndices + 4 * size, slot);
        store<f64>(outValues + 8 * size, load<f64>(values + 8 * k));
      }
      size++;
    }
    if (outIndices) store<i32>(outStarts + 4 * row, <i32>size);
  }
  return <i32>size;
}
