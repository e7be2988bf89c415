// The factor L is kept as panels of four rows (see panels.ts), with the reciprocal of each diagonal entry.
import { add, bytes, madd, mul, splat, sub, totals } from "./lanes";
import { addTile } from "./panels";
import { combine, dot, scale } from "./vectors";

const tile = memory.data(128, 16);

/** Panel i has 4(i + 1) entries of 32 bytes. */
function panelOf(factor: usize, i: i32): usize {
  return factor + ((<usize>i * <usize>(i + 1)) << 6);
}

/** Loads tile (i, j) transposed. Rows past `size` become rows of the identity. */
function loadTile(matrix: usize, stride: i32, size: i32, i: i32, j: i32, ridge: f64): void {
  for (let r = 0; r < 4; r++) {
    const row = 4 * i + r;
    const source = matrix + <usize>row * bytes(stride) + bytes(4 * j);
    for (let c = 0; c < 4; c++) {
      let entry = row < size ? load<f64>(source + bytes(c)) : 0;
      if (i == j && r == c) entry = entry > 0 ? entry * (1 + ridge) : 1;
      store<f64>(tile + bytes(4 * c + r), entry);
    }
  }
}

/** Factors panels `from` to `to` − 1 of the lower triangle, its diagonal times 1 + ridge. False if not definite. */
export function factorPanels(
  factor: usize,
  matrix: usize,
  stride: i32,
  size: i32,
  ridge: f64,
  from: i32,
  to: i32,
): bool {
  for (let i = from; i < to; i++) {
    const mine = panelOf(factor, i);
    for (let j = 0; j <= i; j++) {
      const other = panelOf(factor, j);
      loadTile(matrix, stride, size, i, j, ridge);
      addTile(tile, 32, other, mine, 4 * j, -1);
      const target = mine + ((<usize>j) << 7);
      const diagonal = other + ((<usize>j) << 7);
      for (let c: usize = 0; c < 4; c++) {
        let low = v128.load(tile + (c << 5));
        let high = v128.load(tile + (c << 5), 16);
        for (let k: usize = 0; k < c; k++) {
          const entry = v128.load64_splat(diagonal + (k << 5) + (c << 3));
          low = sub(low, mul(entry, v128.load(target + (k << 5))));
          high = sub(high, mul(entry, v128.load(target + (k << 5), 16)));
        }
        let reciprocal = load<f64>(diagonal + c * 40);
        if (i == j) {
          v128.store(tile, low);
          v128.store(tile, high, 16);
          const pivot = load<f64>(tile + (c << 3));
          if (!(pivot > 0)) return false;
          reciprocal = 1 / sqrt(pivot);
        }
        v128.store(target + (c << 5), mul(low, splat(reciprocal)));
        v128.store(target + (c << 5), mul(high, splat(reciprocal)), 16);
        if (i == j) store<f64>(diagonal + c * 40, reciprocal);
      }
    }
  }
  return true;
}

/** x ← L⁻¹x */
export function solveLower(factor: usize, size: i32, x: usize): void {
  solveLowerFrom(factor, size, x, 0);
}

/** out = the diagonal of (L·Lᵀ)⁻¹, which is the squared length of each column of L⁻¹. `x` is room for one. */
export function inverseDiagonal(out: usize, factor: usize, size: i32, x: usize): void {
  for (let j = 0; j < size; j++) {
    memory.fill(x, 0, bytes(size));
    store<f64>(x + bytes(j), 1);
    solveLowerFrom(factor, size, x, j >> 2);
    store<f64>(out + bytes(j), dot(x + bytes(j), x + bytes(j), size - j));
  }
}

/** x ← L⁻¹x, for an x that is 0 before the panel `first`. */
function solveLowerFrom(factor: usize, size: i32, x: usize, first: i32): void {
  for (let i = first; 4 * i < size; i++) {
    let entry = panelOf(factor, i) + ((<usize>first) << 7);
    let low = splat(0);
    let high = low;
    let nextLow = low;
    let nextHigh = low;
    const mine = x + bytes(4 * i);
    for (let known = x + bytes(4 * first); known < mine; known += 16, entry += 64) {
      const value = v128.load64_splat(known);
      const next = v128.load64_splat(known, 8);
      low = madd(low, value, v128.load(entry));
      high = madd(high, value, v128.load(entry, 16));
      nextLow = madd(nextLow, next, v128.load(entry, 32));
      nextHigh = madd(nextHigh, next, v128.load(entry, 48));
    }
    v128.store(tile, add(low, nextLow));
    v128.store(tile, add(high, nextHigh), 16);
    for (let r = 0; r < min(4, size - 4 * i); r++) {
      let value = load<f64>(mine + bytes(r)) - load<f64>(tile + bytes(r));
      for (let k = 0; k < r; k++) value -= load<f64>(entry + bytes(4 * k + r)) * load<f64>(mine + bytes(k));
      store<f64>(mine + bytes(r), value * load<f64>(entry + bytes(5 * r)));
    }
  }
}

/** x ← L⁻ᵀx */
export function solveUpper(factor: usize, size: i32, x: usize): void {
  for (let i = (size - 1) >> 2; i >= 0; i--) {
    let entry = panelOf(factor, i);
    const diagonal = entry + ((<usize>i) << 7);
    const mine = x + bytes(4 * i);
    const count = min(4, size - 4 * i);
    v128.store(tile, splat(0));
    v128.store(tile, splat(0), 16);
    for (let r = count - 1; r >= 0; r--) {
      let value = load<f64>(mine + bytes(r));
      for (let k = r + 1; k < count; k++) value -= load<f64>(diagonal + bytes(4 * r + k)) * load<f64>(mine + bytes(k));
      value *= load<f64>(diagonal + bytes(5 * r));
      store<f64>(mine + bytes(r), value);
      store<f64>(tile + bytes(r), value);
    }
    const low = v128.load(tile);
    const high = v128.load(tile, 16);
    for (let rest = x; rest < mine; rest += 16, entry += 64) {
      const even = madd(mul(low, v128.load(entry)), high, v128.load(entry, 16));
      const odd = madd(mul(low, v128.load(entry, 32)), high, v128.load(entry, 48));
      v128.store(rest, sub(v128.load(rest), totals(even, odd)));
    }
  }
}

/** X ← L⁻¹X, for a row-major X. */
export function solveLowerRows(factor: usize, size: i32, x: usize, stride: i32): void {
  for (let i = 0; i < size; i++) {
    const row = x + <usize>i * bytes(stride);
    const entries = panelOf(factor, i >> 2) + bytes(i & 3);
    for (let k = 0; k < i; k++)
      combine(row, 1, row, -load<f64>(entries + bytes(4 * k)), x + <usize>k * bytes(stride), stride);
    scale(row, load<f64>(entries + bytes(4 * i)), row, stride);
  }
}
