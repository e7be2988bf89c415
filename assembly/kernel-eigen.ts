// The loops of src/linalg/kernel/eigen.ts and factor.ts. Strips are those of kernel-tiles.ts.
import { add, bytes, madd, mul, splat, sub, total } from "./lanes";
import { dot } from "./vectors";

/** out = A·v, from the lower triangle of A. `out` starts as zeros. */
export function lowerMultiply(out: usize, matrix: usize, stride: usize, size: i32, v: usize): void {
  for (let i = 0; i < size; i++, matrix += stride) {
    const end = bytes(i);
    const mine = load<f64>(v + end);
    const factor = splat(mine);
    let sums = splat(0);
    let j: usize = 0;
    for (; j + 16 <= end; j += 16) {
      const pair = v128.load(matrix + j);
      sums = madd(sums, pair, v128.load(v + j));
      v128.store(out + j, madd(v128.load(out + j), factor, pair));
    }
    let sum = total(sums) + mine * load<f64>(matrix + end);
    if (j < end) {
      sum += load<f64>(matrix + j) * load<f64>(v + j);
      store<f64>(out + j, load<f64>(out + j) + mine * load<f64>(matrix + j));
    }
    store<f64>(out + end, sum);
  }
}

/** A −= u·vᵀ + v·uᵀ on the lower triangle. The entry just above the diagonal may be spoilt. */
export function lowerUpdate(matrix: usize, stride: usize, size: i32, u: usize, v: usize): void {
  for (let i = 0; i < size; i++, matrix += stride) {
    const end = bytes(i);
    const left = v128.load64_splat(u + end);
    const right = v128.load64_splat(v + end);
    for (let j: usize = 0; j <= end; j += 16)
      v128.store(matrix + j, sub(v128.load(matrix + j), madd(mul(left, v128.load(v + j)), right, v128.load(u + j))));
  }
}

/** strip −= u·(uᵀ·strip) */
export function reflectStrip(strip: usize, u: usize, length: i32): void {
  const end = u + bytes(length);
  let s0 = splat(0);
  let s1 = s0;
  let s2 = s0;
  let s3 = s0;
  for (let entry = u, row = strip; entry < end; entry += 8, row += 64) {
    const value = v128.load64_splat(entry);
    s0 = madd(s0, value, v128.load(row));
    s1 = madd(s1, value, v128.load(row, 16));
    s2 = madd(s2, value, v128.load(row, 32));
    s3 = madd(s3, value, v128.load(row, 48));
  }
  for (let entry = u, row = strip; entry < end; entry += 8, row += 64) {
    const value = v128.load64_splat(entry);
    v128.store(row, sub(v128.load(row), mul(value, s0)));
    v128.store(row, sub(v128.load(row, 16), mul(value, s1)), 16);
    v128.store(row, sub(v128.load(row, 32), mul(value, s2)), 32);
    v128.store(row, sub(v128.load(row, 48), mul(value, s3)), 48);
  }
}

/** Stores the finished half of a rotation one row below, and returns the half that the next rotation needs. */
function rotatePair(pair: usize, carried: v128, cosine: v128, sine: v128): v128 {
  const entry = v128.load(pair);
  v128.store(pair, add(mul(sine, entry), mul(cosine, carried)), 64);
  return sub(mul(cosine, entry), mul(sine, carried));
}

/** Rotates rows i and i + 1 of a strip for i = last − 1 down to `first`, by successive (cosine, sine) pairs. */
export function rotateStrip(strip: usize, first: i32, last: i32, rotations: usize): void {
  let row = strip + ((<usize>last) << 6);
  let c0 = v128.load(row);
  let c1 = v128.load(row, 16);
  let c2 = v128.load(row, 32);
  let c3 = v128.load(row, 48);
  for (let i = first; i < last; i++, rotations += 16) {
    const cosine = v128.load64_splat(rotations);
    const sine = v128.load64_splat(rotations, 8);
    row -= 64;
    c0 = rotatePair(row, c0, cosine, sine);
    c1 = rotatePair(row + 16, c1, cosine, sine);
    c2 = rotatePair(row + 32, c2, cosine, sine);
    c3 = rotatePair(row + 48, c3, cosine, sine);
  }
  v128.store(row, c0);
  v128.store(row, c1, 16);
  v128.store(row, c2, 32);
  v128.store(row, c3, 48);
}

/** Replaces each row x by L⁻¹x, and takes its squared length from residuals[i]. */
export function substituteRows(
  rows: usize,
  stride: usize,
  count: i32,
  lower: usize,
  lowerStride: usize,
  size: i32,
  residuals: usize,
): void {
  // Rows are the inner loop, so that no division waits for the one before.
  for (let j = 0; j < size; j++, lower += lowerStride) {
    const pivot = load<f64>(lower + bytes(j));
    for (let i = 0, row = rows; i < count; i++, row += stride) {
      const entry = (load<f64>(row + bytes(j)) - inline.always(dot(row, lower, j))) / pivot;
      store<f64>(row + bytes(j), entry);
      store<f64>(residuals + bytes(i), load<f64>(residuals + bytes(i)) - entry * entry);
    }
  }
}
