// A tile is a list of rows of eight doubles. So is a strip: eight vectors interleaved, one row for each coordinate.
// Every inner product is summed in the order of its coordinates, so dense and sparse rows give the same bits.
import { add, bytes, get, madd, mul, splat, total, totals } from "./lanes";
import { indexAt } from "./sparse";

/** This much of a strip stays in the first-level cache. */
const STRIP_ROWS = 272;

function storeEight(row: usize, a: v128, b: v128, c: v128, d: v128): void {
  v128.store(row, a);
  v128.store(row, b, 16);
  v128.store(row, c, 32);
  v128.store(row, d, 48);
}

/**
 * Row i of the tile = (vector ids[i] of a matrix)·strip; with `ids` 0, vector i. Vectors lie `stride` bytes apart and
 * their entries `step` bytes. The tile needs room for an even number of rows.
 */
export function denseTile(
  tile: usize,
  matrix: usize,
  stride: usize,
  step: usize,
  ids: usize,
  count: i32,
  strip: usize,
  depth: i32,
): void {
  for (let k = 0; k == 0 || k < depth; k += STRIP_ROWS) {
    const part = strip + ((<usize>k) << 6);
    const end = strip + ((<usize>min(depth, k + STRIP_ROWS)) << 6);
    addDenseTile(tile, matrix + <usize>k * step, stride, step, ids, count, part, end, k > 0);
  }
}

function addDenseTile(
  tile: usize,
  matrix: usize,
  stride: usize,
  step: usize,
  ids: usize,
  count: i32,
  strip: usize,
  end: usize,
  adding: bool,
): void {
  for (let i = 0; i < count; i += 2, tile += 128) {
    const next = min(i + 1, count - 1);
    let upper = matrix + (ids ? indexAt(ids, i) : <usize>i) * stride;
    let lower = matrix + (ids ? indexAt(ids, next) : <usize>next) * stride;
    let a0 = splat(0);
    let a1 = a0;
    let a2 = a0;
    let a3 = a0;
    let b0 = a0;
    let b1 = a0;
    let b2 = a0;
    let b3 = a0;
    if (adding) {
      a0 = v128.load(tile, 0);
      a1 = v128.load(tile, 16);
      a2 = v128.load(tile, 32);
      a3 = v128.load(tile, 48);
      b0 = v128.load(tile, 64);
      b1 = v128.load(tile, 80);
      b2 = v128.load(tile, 96);
      b3 = v128.load(tile, 112);
    }
    for (let row = strip; row < end; row += 64, upper += step, lower += step) {
      const a = v128.load64_splat(upper);
      const b = v128.load64_splat(lower);
      let pair = v128.load(row);
      a0 = madd(a0, a, pair);
      b0 = madd(b0, b, pair);
      pair = v128.load(row, 16);
      a1 = madd(a1, a, pair);
      b1 = madd(b1, b, pair);
      pair = v128.load(row, 32);
      a2 = madd(a2, a, pair);
      b2 = madd(b2, b, pair);
      pair = v128.load(row, 48);
      a3 = madd(a3, a, pair);
      b3 = madd(b3, b, pair);
    }
    storeEight(tile, a0, a1, a2, a3);
    storeEight(tile + 64, b0, b1, b2, b3);
  }
}

/** Two lanes' sums, each of which lies in two halves, as doubles. */
function halvesAdded(sums: v128, scale: v128): v128 {
  const whole = i32x4.add(v128.shuffle<i32>(sums, sums, 0, 2, 0, 2), v128.shuffle<i32>(sums, sums, 1, 3, 1, 3));
  return mul(scale, f64x2.convert_low_i32x4_s(whole));
}

function addDots(sums: v128, a: v128, b: v128): v128 {
  return i32x4.add(sums, i32x4.dot_i16x8_s(a, b));
}

/** `denseTile` times `factor`, where four 16-bit integers stand in the place of each double of the matrix and the strip. */
export function integerTile(
  tile: usize,
  matrix: usize,
  ids: usize,
  count: i32,
  strip: usize,
  depth: i32,
  factor: f64,
): void {
  const end = strip + ((<usize>depth) << 6);
  const scale = splat(factor);
  for (let i = 0; i < count; i += 2, tile += 128) {
    let upper = matrix + indexAt(ids, i) * bytes(depth);
    let lower = matrix + indexAt(ids, min(i + 1, count - 1)) * bytes(depth);
    let a0 = i32x4.splat(0);
    let a1 = a0;
    let a2 = a0;
    let a3 = a0;
    let b0 = a0;
    let b1 = a0;
    let b2 = a0;
    let b3 = a0;
    for (let row = strip; row < end; row += 64, upper += 8, lower += 8) {
      const a = v128.load64_splat(upper);
      const b = v128.load64_splat(lower);
      let pair = v128.load(row);
      a0 = addDots(a0, a, pair);
      b0 = addDots(b0, b, pair);
      pair = v128.load(row, 16);
      a1 = addDots(a1, a, pair);
      b1 = addDots(b1, b, pair);
      pair = v128.load(row, 32);
      a2 = addDots(a2, a, pair);
      b2 = addDots(b2, b, pair);
      pair = v128.load(row, 48);
      a3 = addDots(a3, a, pair);
      b3 = addDots(b3, b, pair);
    }
    storeEight(tile, halvesAdded(a0, scale), halvesAdded(a1, scale), halvesAdded(a2, scale), halvesAdded(a3, scale));
    storeEight(
      tile + 64,
      halvesAdded(b0, scale),
      halvesAdded(b1, scale),
      halvesAdded(b2, scale),
      halvesAdded(b3, scale),
    );
  }
}

/** The same for sparse vectors. `extents` holds where each begins and ends; an entry is a double and a strip offset. */
export function sparseTile(tile: usize, extents: usize, ids: usize, count: i32, strip: usize): void {
  for (let i = 0; i < count; i++, tile += 64) {
    const extent = extents + (indexAt(ids, i) << 3);
    let a0 = splat(0);
    let a1 = a0;
    let a2 = a0;
    let a3 = a0;
    for (let entry = indexAt(extent, 0), end = indexAt(extent, 1); entry < end; entry += 12) {
      const value = v128.load64_splat(entry);
      const row = strip + <usize>load<u32>(entry, 8);
      a0 = madd(a0, value, v128.load(row));
      a1 = madd(a1, value, v128.load(row, 16));
      a2 = madd(a2, value, v128.load(row, 32));
      a3 = madd(a3, value, v128.load(row, 48));
    }
    storeEight(tile, a0, a1, a2, a3);
  }
}

/** Copies a vector, whose entries lie `step` bytes apart, into one lane of a strip. */
export function packLane(lane: usize, vector: usize, step: usize, depth: i32): void {
  for (let k = 0; k < depth; k++, lane += 64, vector += step) store<u64>(lane, load<u64>(vector));
}

/** Writes a sparse vector, times 1 or 0, into one lane of a strip. */
export function scatterLane(lane: usize, extent: usize, factor: f64): void {
  for (let entry = indexAt(extent, 0), end = indexAt(extent, 1); entry < end; entry += 12)
    store<f64>(lane + <usize>load<u32>(entry, 8), factor * load<f64>(entry));
}

/** Writes each lane of a tile into its vector, from entry `from` on. */
export function unpackTile(vectors: usize, lanes: i32, from: i32, tile: usize, count: i32): void {
  for (let lane = 0; lane < lanes; lane++) {
    let vector = indexAt(vectors, lane) + bytes(from);
    let entry = tile + bytes(lane);
    for (let i = 1; i < count; i += 2, entry += 128, vector += 16)
      v128.store(vector, v128.load64_lane(entry + 64, v128.load64_zero(entry), 1));
    if (count & 1) store<f64>(vector, load<f64>(entry));
  }
}

/** Writes each lane of a tile into its vector, at the given places. */
export function scatterTile(vectors: usize, lanes: i32, places: usize, tile: usize, count: i32): void {
  for (let lane = 0; lane < lanes; lane++) {
    const vector = indexAt(vectors, lane);
    for (let i = 0; i < count; i++)
      store<f64>(vector + (indexAt(places, i) << 3), load<f64>(tile + bytes(8 * i + lane)));
  }
}

/** Copies entry rows[k] of each source into entry places[i] of target k, where i is the source's number. */
export function mirrorColumns(
  targets: usize,
  rows: usize,
  count: i32,
  sources: usize,
  places: usize,
  known: i32,
): void {
  for (let first = 0; first < known; first += 8)
    for (let k = 0; k < count; k++) {
      const target = indexAt(targets, k);
      const row = indexAt(rows, k) << 3;
      for (let i = first; i < min(known, first + 8); i++)
        store<f64>(target + (indexAt(places, i) << 3), load<f64>(indexAt(sources, i) + row));
    }
}

/** Adds `factor` times the first `width` lanes of a tile to rows that lie `stride` bytes apart. */
export function addTileToRows(out: usize, stride: usize, tile: usize, count: i32, width: i32, factor: f64): void {
  const scale = splat(factor);
  const end = bytes(width);
  for (let i = 0; i < count; i++, out += stride, tile += 64) {
    let j: usize = 0;
    for (; j + 16 <= end; j += 16) v128.store(out + j, madd(v128.load(out + j), scale, v128.load(tile + j)));
    if (j < end) store<f64>(out + j, load<f64>(out + j) + factor * load<f64>(tile + j));
  }
}

/** out += tile·(eight weights) */
export function addTileProduct(out: usize, tile: usize, count: i32, weights: usize): void {
  const w0 = v128.load(weights);
  const w1 = v128.load(weights, 16);
  const w2 = v128.load(weights, 32);
  const w3 = v128.load(weights, 48);
  for (let i = 0; i < count; i++, out += 8, tile += 64) {
    const left = madd(mul(w0, v128.load(tile)), w1, v128.load(tile, 16));
    const right = madd(mul(w2, v128.load(tile, 32)), w3, v128.load(tile, 48));
    store<f64>(out, load<f64>(out) + total(add(left, right)));
  }
}

/** out += Σ weights[j]·(the vector at columns[j]), over a multiple of four columns, on an even range of entries. */
export function addColumns(out: usize, from: i32, to: i32, columns: usize, weights: usize, count: i32): void {
  const end = bytes(to);
  for (let j = 0; j < count; j += 4, weights += 32) {
    const a = indexAt(columns, j);
    const b = indexAt(columns, j + 1);
    const c = indexAt(columns, j + 2);
    const d = indexAt(columns, j + 3);
    const wa = v128.load64_splat(weights);
    const wb = v128.load64_splat(weights, 8);
    const wc = v128.load64_splat(weights, 16);
    const wd = v128.load64_splat(weights, 24);
    for (let i = bytes(from); i < end; i += 16) {
      const left = madd(mul(wa, v128.load(a + i)), wb, v128.load(b + i));
      const right = madd(mul(wc, v128.load(c + i)), wd, v128.load(d + i));
      v128.store(out + i, add(v128.load(out + i), add(left, right)));
    }
  }
}

/**
 * Adds to `out` the part of A·weights that comes from the `width` columns from `first` on, at most four, and from their
 * mirror image. A is symmetric, and is read only on and below that diagonal block.
 */
export function addSymmetricPanel(out: usize, size: i32, columns: usize, weights: usize, first: i32, width: i32): void {
  for (let j = first; j < first + width; j++)
    for (let i = first; i < first + width; i++)
      store<f64>(
        out + bytes(i),
        load<f64>(out + bytes(i)) + load<f64>(weights + bytes(j)) * load<f64>(indexAt(columns, j) + bytes(i)),
      );
  if (first + width == size) return;
  const a = indexAt(columns, first);
  const b = indexAt(columns, first + 1);
  const c = indexAt(columns, first + 2);
  const d = indexAt(columns, first + 3);
  const own = weights + bytes(first);
  const wa = v128.load64_splat(own);
  const wb = v128.load64_splat(own, 8);
  const wc = v128.load64_splat(own, 16);
  const wd = v128.load64_splat(own, 24);
  let sa = splat(0);
  let sb = sa;
  let sc = sa;
  let sd = sa;
  for (let i = bytes(first + 4), end = bytes(size); i < end; i += 16) {
    // The weights end in zeros, so a last entry that is read twice counts once.
    const single = i + 8 == end;
    const weight = v128.load(weights + i);
    let entry = get(a + i, single);
    let sum = madd(v128.load(out + i), wa, entry);
    sa = madd(sa, weight, entry);
    entry = get(b + i, single);
    sum = madd(sum, wb, entry);
    sb = madd(sb, weight, entry);
    entry = get(c + i, single);
    sum = madd(sum, wc, entry);
    sc = madd(sc, weight, entry);
    entry = get(d + i, single);
    v128.store(out + i, madd(sum, wd, entry));
    sd = madd(sd, weight, entry);
  }
  out += bytes(first);
  v128.store(out, add(v128.load(out), totals(sa, sb)));
  v128.store(out, add(v128.load(out, 16), totals(sc, sd)), 16);
}
