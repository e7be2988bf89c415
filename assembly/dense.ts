// Row-major matrices with an even `stride`; the spare column holds zeros.
import { add, bytes, madd, mul, splat, sub, totals } from "./lanes";
import { indexAt } from "./sparse";
import { combine, dot } from "./vectors";

/** The i-th of the listed rows, or with `list` 0 row i. */
function rowAt(matrix: usize, width: usize, list: usize, i: i32): usize {
  return matrix + (list ? indexAt(list, i) : <usize>i) * width;
}

/** out = A·v */
export function denseMultiply(out: usize, matrix: usize, rows: i32, stride: i32, v: usize): void {
  denseMultiplyListed(out, matrix, 0, rows, stride, v);
}

/** Four rows at a time, which also lets their loads from memory overlap. */
export function denseMultiplyListed(out: usize, matrix: usize, list: usize, rows: i32, stride: i32, v: usize): void {
  const width = bytes(stride);
  let i = 0;
  for (; i + 4 <= rows; i += 4) {
    let s0 = splat(0);
    let s1 = s0;
    let s2 = s0;
    let s3 = s0;
    const row0 = rowAt(matrix, width, list, i);
    const row1 = rowAt(matrix, width, list, i + 1);
    const row2 = rowAt(matrix, width, list, i + 2);
    const row3 = rowAt(matrix, width, list, i + 3);
    for (let j: usize = 0; j < width; j += 16) {
      const pair = v128.load(v + j);
      s0 = madd(s0, pair, v128.load(row0 + j));
      s1 = madd(s1, pair, v128.load(row1 + j));
      s2 = madd(s2, pair, v128.load(row2 + j));
      s3 = madd(s3, pair, v128.load(row3 + j));
    }
    v128.store(out + bytes(i), totals(s0, s1));
    v128.store(out + bytes(i), totals(s2, s3), 16);
  }
  for (; i < rows; i++) store<f64>(out + bytes(i), dot(rowAt(matrix, width, list, i), v, stride));
}

/** out += Aᵀ·u */
export function denseAddTransposed(out: usize, matrix: usize, rows: i32, stride: i32, u: usize): void {
  const width = bytes(stride);
  let i = 0;
  for (; i + 4 <= rows; i += 4, matrix += 4 * width) {
    const u0 = v128.load64_splat(u + bytes(i));
    const u1 = v128.load64_splat(u + bytes(i), 8);
    const u2 = v128.load64_splat(u + bytes(i), 16);
    const u3 = v128.load64_splat(u + bytes(i), 24);
    if (!v128.any_true(v128.or(v128.or(u0, u1), v128.or(u2, u3)))) continue;
    const row1 = matrix + width;
    const row2 = row1 + width;
    const row3 = row2 + width;
    for (let j: usize = 0; j < width; j += 16) {
      const upper = madd(mul(u0, v128.load(matrix + j)), u1, v128.load(row1 + j));
      const lower = madd(mul(u2, v128.load(row2 + j)), u3, v128.load(row3 + j));
      v128.store(out + j, add(v128.load(out + j), add(upper, lower)));
    }
  }
  for (; i < rows; i++, matrix += width) combine(out, 1, out, load<f64>(u + bytes(i)), matrix, stride);
}

/** Row i of `out` = factors[i]·(row i of the unpadded `source` − centre). Adds each column's squares to `squares`. */
export function denseLoad(
  out: usize,
  source: usize,
  rows: i32,
  cols: i32,
  factors: usize,
  centre: usize,
  squares: usize,
): void {
  const width = bytes(cols);
  for (let i = 0; i < rows; i++, source += width, out += bytes(cols + (cols & 1))) {
    const factor = v128.load64_splat(factors + bytes(i));
    for (let j: usize = 0; j < width; j += 16) {
      const pair = j + 8 == width ? v128.load64_zero(source + j) : v128.load(source + j);
      const entry = mul(factor, sub(pair, v128.load(centre + j)));
      v128.store(out + j, entry);
      v128.store(squares + j, madd(v128.load(squares + j), entry, entry));
    }
  }
}

/** Adds shares[i] times row i to row groups[i] of `out`. A negative group leaves the row out. */
export function denseAggregate(out: usize, matrix: usize, rows: i32, stride: i32, groups: usize, shares: usize): void {
  const width = bytes(stride);
  for (let i = 0; i < rows; i++, matrix += width) {
    const group = load<i32>(groups + ((<usize>i) << 2));
    if (group < 0) continue;
    const target = out + <usize>group * width;
    const share = v128.load64_splat(shares + bytes(i));
    for (let j: usize = 0; j < width; j += 16)
      v128.store(target + j, madd(v128.load(target + j), share, v128.load(matrix + j)));
  }
}

/** out[i] = Σ_j weights[j]·A[i, j]² */
export function denseRowSquares(out: usize, matrix: usize, rows: i32, stride: i32, weights: usize): void {
  const width = bytes(stride);
  for (let i = 0; i < rows; i++, matrix += width) {
    let sum = splat(0);
    for (let j: usize = 0; j < width; j += 16) {
      const pair = v128.load(matrix + j);
      sum = madd(sum, mul(pair, pair), v128.load(weights + j));
    }
    v128.store64_lane(out + bytes(i), totals(sum, sum), 0);
  }
}

/** Writes the listed columns, with their padding. */
export function denseSelect(out: usize, matrix: usize, rows: i32, stride: i32, list: usize, count: i32): void {
  for (let i = 0; i < rows; i++, matrix += bytes(stride)) {
    for (let k = 0; k < count; k++, out += 8) store<f64>(out, load<f64>(matrix + (indexAt(list, k) << 3)));
    if (count & 1) {
      store<f64>(out, 0);
      out += 8;
    }
  }
}

/** Writes the transpose of the listed rows, or with `list` 0 of the first ones, with its padding. It goes by strips that stay in cache. */
export function denseTranspose(
  out: usize,
  outStride: i32,
  matrix: usize,
  stride: i32,
  list: usize,
  rows: i32,
  cols: i32,
): void {
  const width = bytes(stride);
  const outWidth = bytes(outStride);
  for (let from = 0; from < cols; from += 64)
    for (let i = 0; i < rows; i += 2) {
      const isPair = i + 1 < rows;
      const upper = rowAt(matrix, width, list, i);
      const lower = rowAt(matrix, width, list, i + <i32>isPair);
      let target = out + <usize>from * outWidth + bytes(i);
      for (let j = from, to = min(cols, from + 64); j < to; j += 2, target += 2 * outWidth) {
        const a = v128.load(upper + bytes(j));
        const b = isPair ? v128.load(lower + bytes(j)) : splat(0);
        v128.store(target, v128.shuffle<f64>(a, b, 0, 2));
        if (j + 1 < cols) v128.store(target + outWidth, v128.shuffle<f64>(a, b, 1, 3));
      }
    }
}
