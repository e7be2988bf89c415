// Compressed rows: `starts` and `indices` hold 32-bit integers, and the indices of a row increase.
import { bytes } from "./lanes";

export function indexAt(list: usize, position: usize): usize {
  return <usize>load<u32>(list + (position << 2));
}

/** out = A·v */
export function sparseMultiply(out: usize, starts: usize, indices: usize, values: usize, rows: i32, v: usize): void {
  let k = indexAt(starts, 0);
  for (let i = 0; i < rows; i++) {
    const end = indexAt(starts, i + 1);
    let even: f64 = 0;
    let odd: f64 = 0;
    for (; k + 2 <= end; k += 2) {
      even += load<f64>(values + (k << 3)) * load<f64>(v + (indexAt(indices, k) << 3));
      odd += load<f64>(values + (k << 3), 8) * load<f64>(v + (indexAt(indices, k + 1) << 3));
    }
    if (k < end) even += load<f64>(values + (k << 3)) * load<f64>(v + (indexAt(indices, k++) << 3));
    store<f64>(out + bytes(i), even + odd);
  }
}

/** out += factor · (entries `from` to `to` − 1, scattered to their columns) */
export function sparseAddRow(out: usize, factor: f64, indices: usize, values: usize, from: usize, to: usize): void {
  for (let k = from; k < to; k++) {
    const target = out + (indexAt(indices, k) << 3);
    store<f64>(target, load<f64>(target) + factor * load<f64>(values + (k << 3)));
  }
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
    if (factor != 0) sparseAddRow(out, factor, indices, values, indexAt(starts, i), indexAt(starts, i + 1));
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
    const from = indexAt(starts, i);
    for (let k = from, end = indexAt(starts, i + 1); k < end; k++) {
      const row = out + indexAt(indices, k) * bytes(stride);
      sparseAddRow(row, weight * load<f64>(values + (k << 3)), indices, values, from, k + 1);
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
