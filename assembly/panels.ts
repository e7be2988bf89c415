// Matrix products on panels. A panel holds four vectors of length `depth`, interleaved, so that the product of two
// panels is a 4 × 4 tile that stays in registers.
import { bytes, madd, mul, splat } from "./lanes";

/** tile += sign · aᵀb, where the tile's rows lie `stride` bytes apart. */
export function addTile(tile: usize, stride: usize, a: usize, b: usize, depth: i32, sign: f64): void {
  let c00 = splat(0);
  let c01 = c00;
  let c10 = c00;
  let c11 = c00;
  let c20 = c00;
  let c21 = c00;
  let c30 = c00;
  let c31 = c00;
  for (const end = a + ((<usize>depth) << 5); a < end; a += 32, b += 32) {
    const left = v128.load(b);
    const right = v128.load(b, 16);
    let entry = v128.load64_splat(a);
    c00 = madd(c00, entry, left);
    c01 = madd(c01, entry, right);
    entry = v128.load64_splat(a, 8);
    c10 = madd(c10, entry, left);
    c11 = madd(c11, entry, right);
    entry = v128.load64_splat(a, 16);
    c20 = madd(c20, entry, left);
    c21 = madd(c21, entry, right);
    entry = v128.load64_splat(a, 24);
    c30 = madd(c30, entry, left);
    c31 = madd(c31, entry, right);
  }
  const factor = splat(sign);
  addTileRow(tile, factor, c00, c01);
  addTileRow(tile + stride, factor, c10, c11);
  addTileRow(tile + 2 * stride, factor, c20, c21);
  addTileRow(tile + 3 * stride, factor, c30, c31);
}

function addTileRow(row: usize, factor: v128, left: v128, right: v128): void {
  v128.store(row, madd(v128.load(row), factor, left));
  v128.store(row, madd(v128.load(row, 16), factor, right), 16);
}

/**
 * Packs the columns of the next `depth` rows whose weight is not 0, each row times the root of its weight. `stride` is
 * even. Returns how many rows it has passed.
 */
export function packColumns(panels: usize, matrix: usize, stride: i32, depth: i32, weights: usize): i32 {
  const width = bytes(stride);
  const panelSize = (<usize>depth) << 5;
  let i = 0;
  for (let k = 0; k < depth; i++, matrix += width) {
    const weight = load<f64>(weights + bytes(i));
    if (weight == 0) continue;
    const root = splat(sqrt(weight));
    let target = panels + ((<usize>k) << 5);
    k++;
    let j: usize = 0;
    for (; j + 32 <= width; j += 32, target += panelSize) {
      v128.store(target, mul(root, v128.load(matrix + j)));
      v128.store(target, mul(root, v128.load(matrix + j, 16)), 16);
    }
    if (j < width) {
      v128.store(target, mul(root, v128.load(matrix + j)));
      v128.store(target, splat(0), 16);
    }
  }
  return i;
}

/** Packs the first `depth` entries of each row, entry k times scales[k]. With `scales` 0, nothing is scaled. */
export function packRows(panels: usize, matrix: usize, stride: i32, rows: i32, depth: i32, scales: usize): void {
  const panelSize = (<usize>depth) << 5;
  if (rows & 3) memory.fill(panels + <usize>(rows >> 2) * panelSize, 0, panelSize);
  for (let i = 0; i < rows; i++, matrix += bytes(stride)) {
    const target = panels + <usize>(i >> 2) * panelSize + bytes(i & 3);
    for (let k: usize = 0; k < bytes(depth); k += 8)
      store<f64>(target + (k << 2), load<f64>(matrix + k) * (scales ? load<f64>(scales + k) : 1));
  }
}

/** Adds the packed vectors' inner products to panel i of the lower triangle of `out`, which is four of its rows. */
export function addPanelGram(out: usize, stride: i32, panels: usize, i: usize, depth: i32): void {
  const panelSize = (<usize>depth) << 5;
  const width = bytes(stride);
  for (let j: usize = 0; j <= i; j++)
    addTile(out + (i << 2) * width + (j << 5), width, panels + i * panelSize, panels + j * panelSize, depth, 1);
}
