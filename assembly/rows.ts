// Loops over single rows of a matrix, which is three integers: the addresses of its starts, indices and values. A
// dense one has no starts, and its stride in place of the indices.
import { denseMultiplyListed } from "./dense";
import { bytes } from "./lanes";
import { indexAt, sparseAddRow, sparseDot } from "./sparse";
import { combine, dot } from "./vectors";

export function at(vector: usize, i: usize): f64 {
  return load<f64>(vector + (i << 3));
}

export function rowDot(matrix: usize, i: usize, v: usize): f64 {
  const starts = indexAt(matrix, 0);
  const indices = indexAt(matrix, 1);
  const values = indexAt(matrix, 2);
  if (!starts) return dot(values + i * (indices << 3), v, <i32>indices);
  return inline.always(sparseDot(v, indices, values, indexAt(starts, i), indexAt(starts, i + 1)));
}

export function addRow(out: usize, factor: f64, matrix: usize, i: usize): void {
  const starts = indexAt(matrix, 0);
  const indices = indexAt(matrix, 1);
  const values = indexAt(matrix, 2);
  if (!starts) combine(out, 1, out, factor, values + i * (indices << 3), <i32>indices);
  else inline.always(sparseAddRow(out, factor, indices, values, indexAt(starts, i), indexAt(starts, i + 1)));
}

/** image = weights·(image + A·v), and out += Aᵀ·image, in one pass over the rows whose weight is not 0. */
export function addNormalProduct(out: usize, matrix: usize, rows: i32, weights: usize, v: usize, image: usize): void {
  for (let i: usize = 0; i < <usize>rows; i++) {
    let weighted = at(weights, i);
    if (weighted != 0) {
      weighted *= at(image, i) + rowDot(matrix, i, v);
      addRow(out, weighted, matrix, i);
    }
    store<f64>(image + (i << 3), weighted);
  }
}

/** out += Σ_k u[k]·(row list[k]) */
export function addListedRows(out: usize, matrix: usize, list: usize, count: i32, u: usize): void {
  for (let k: usize = 0; k < <usize>count; k++) if (at(u, k) != 0) addRow(out, at(u, k), matrix, indexAt(list, k));
}

/** out[k] = (row list[k])·v */
export function multiplyListed(out: usize, matrix: usize, list: usize, count: i32, v: usize): void {
  if (!indexAt(matrix, 0)) denseMultiplyListed(out, indexAt(matrix, 2), list, count, <i32>indexAt(matrix, 1), v);
  else
    for (let k: usize = 0; k < <usize>count; k++)
      store<f64>(out + (k << 3), inline.always(rowDot(matrix, indexAt(list, k), v)));
}

/** With K vectors of `cols` entries in v, and K products for each row: out = A·v where `mask` is not 0, and 0 elsewhere. */
export function multiplyWhere(
  out: usize,
  matrix: usize,
  rows: i32,
  cols: i32,
  outputs: i32,
  mask: usize,
  v: usize,
): void {
  for (let i: usize = 0; i < <usize>rows; i++)
    for (let k = 0; k < outputs; k++, out += 8, mask += 8)
      store<f64>(out, load<f64>(mask) != 0 ? rowDot(matrix, i, v + bytes(k * cols)) : 0);
}

/** out += Aᵀ·u in the same layout, for a u that is mostly 0. */
export function addRowsWhere(out: usize, matrix: usize, rows: i32, cols: i32, outputs: i32, u: usize): void {
  for (let i: usize = 0; i < <usize>rows; i++)
    for (let k = 0; k < outputs; k++, u += 8)
      if (load<f64>(u) != 0) addRow(out + bytes(k * cols), load<f64>(u), matrix, i);
}
