// Linear and bilinear interpolation between nodes, and its transposes. A term is five integers: the bins and the
// fractions of its last axis, that axis's number of nodes, and the bins and fractions of its first axis, or zeros for a
// curve. Row i lies fractions[i] of the way from node bins[i] to the next. Nodes are numbered along the last axis
// first, and every table of them is followed by one spare line and one spare node.
import { add, bytes, first, madd, mul, second, splat, sub } from "./lanes";
import { multiplyElements } from "./vectors";

function field(term: usize, index: usize): usize {
  return <usize>load<u32>(term + 4 * index);
}

/** Here and below, `i` is the row's number times 8. */
function binAt(bins: usize, i: usize): usize {
  return <usize>load<u16>(bins + (i >> 2));
}

/** (1 − fraction, fraction) */
function ends(fraction: usize): v128 {
  return madd(f64x2(1, 0), v128.load64_splat(fraction), f64x2(-1, 1));
}

function between(address: usize, step: usize, fraction: v128): v128 {
  return madd(v128.load(address), fraction, sub(v128.load(address + step), v128.load(address)));
}

function accumulate(address: usize, pair: v128): void {
  v128.store(address, add(v128.load(address), pair));
}

/** Rows pass in runs of this many. The addresses of their cells are found first, eight at a time. */
const RUN = 512;
const cells = memory.data(4 * RUN, 16);

/** For the rows from `from` on, the address of the first corner in a table at `base` with 2^shift bytes a node. */
function findCells(term: usize, base: v128, shift: i32, from: i32, count: i32): void {
  const bins = field(term, 0) + ((<usize>from) << 1);
  const firstBins = field(term, 3) + ((<usize>from) << 1);
  // As pairs of 16 bits: 1, and the nodes of a line.
  const steps = i32x4.splat(1 + ((<i32>field(term, 2)) << 16));
  const end = (<usize>count) << 1;
  if (field(term, 3))
    for (let i: usize = 0; i < end; i += 16) {
      const along = v128.load(bins + i);
      const across = v128.load(firstBins + i);
      const low = i32x4.dot_i16x8_s(v128.shuffle<u16>(along, across, 0, 8, 1, 9, 2, 10, 3, 11), steps);
      const high = i32x4.dot_i16x8_s(v128.shuffle<u16>(along, across, 4, 12, 5, 13, 6, 14, 7, 15), steps);
      v128.store(i << 1, i32x4.add(base, i32x4.shl(low, shift)), cells);
      v128.store(i << 1, i32x4.add(base, i32x4.shl(high, shift)), cells + 16);
    }
  else
    for (let i: usize = 0; i < end; i += 16) {
      v128.store(i << 1, i32x4.add(base, i32x4.shl(v128.load16x4_u(bins + i), shift)), cells);
      v128.store(i << 1, i32x4.add(base, i32x4.shl(v128.load16x4_u(bins + i, 8), shift)), cells + 16);
    }
}

function firsts(a: v128, b: v128): v128 {
  return v128.shuffle<f64>(a, b, 0, 2);
}

function seconds(a: v128, b: v128): v128 {
  return v128.shuffle<f64>(a, b, 1, 3);
}

/** The values of two rows, each a fraction of the way between the two ends that are given for it. */
function along(one: v128, other: v128, fractions: v128): v128 {
  const left = firsts(one, other);
  return madd(left, fractions, sub(seconds(one, other), left));
}

/** out += H·nodes, on the rows `from` to `to` − 1. */
export function addInterpolation(out: usize, term: usize, nodes: usize, from: i32, to: i32): void {
  const line = field(term, 2) << 3;
  for (; from < to; from += RUN) {
    const count = min(RUN, to - from);
    findCells(term, i32x4.splat(<i32>nodes), 3, from, count);
    const sums = out + bytes(from);
    const fractions = field(term, 1) + bytes(from);
    const across = field(term, 4) + bytes(from);
    const end = bytes(count & ~1);
    if (field(term, 3))
      for (let i: usize = 0; i < end; i += 16) {
        const one = between(load<u32>(i >> 1, cells), line, v128.load64_splat(across + i));
        const other = between(load<u32>(i >> 1, cells + 4), line, v128.load64_splat(across + i, 8));
        accumulate(sums + i, along(one, other, v128.load(fractions + i)));
      }
    else
      for (let i: usize = 0; i < end; i += 16) {
        const one = v128.load(load<u32>(i >> 1, cells));
        accumulate(sums + i, along(one, v128.load(load<u32>(i >> 1, cells + 4)), v128.load(fractions + i)));
      }
    if (count & 1) {
      const cell = <usize>load<u32>(end >> 1, cells);
      const edge = field(term, 3) ? between(cell, line, v128.load64_splat(across + end)) : v128.load(cell);
      store<f64>(sums + end, load<f64>(sums + end) + first(along(edge, edge, v128.load64_splat(fractions + end))));
    }
  }
}

/**
 * nodes = Hᵀ·u, on the rows `from` to `to` − 1. `moments` is room for eight numbers a node. Each cell first sums u, u·f,
 * and for a surface both times the other fraction, since overlapping stores straight into `nodes` would stall the
 * processor. Neighbouring rows take turns among copies of a cell, or each would wait for the last where most share one.
 */
export function histogram(nodes: usize, size: i32, moments: usize, term: usize, u: usize, from: i32, to: i32): void {
  const isSurface = field(term, 3) != 0;
  memory.fill(moments, 0, 8 * bytes(size));
  for (; from < to; from += RUN) {
    const count = min(RUN, to - from);
    findCells(term, i32x4.splat(<i32>moments), 6, from, count);
    const own = u + bytes(from);
    const fractions = field(term, 1) + bytes(from);
    const across = field(term, 4) + bytes(from);
    const end = bytes(count & ~3);
    if (isSurface)
      for (let i: usize = 0; i < end; i += 16) {
        const plain = v128.load(own + i);
        const moved = mul(plain, v128.load(fractions + i));
        const one = <usize>load<u32>(i >> 1, cells);
        const other = <usize>load<u32>(i >> 1, cells + 4);
        const mine = firsts(plain, moved);
        const theirs = seconds(plain, moved);
        v128.store(one, add(v128.load(one), mine));
        v128.store(one, madd(v128.load(one, 16), mine, v128.load64_splat(across + i)), 16);
        v128.store(other, add(v128.load(other, 32), theirs), 32);
        v128.store(other, madd(v128.load(other, 48), theirs, v128.load64_splat(across + i, 8)), 48);
      }
    else
      for (let i: usize = 0; i < end; i += 32) {
        let plain = v128.load(own + i);
        let moved = mul(plain, v128.load(fractions + i));
        let cell = <usize>load<u32>(i >> 1, cells);
        v128.store(cell, add(v128.load(cell), firsts(plain, moved)));
        cell = load<u32>(i >> 1, cells + 4);
        v128.store(cell, add(v128.load(cell, 16), seconds(plain, moved)), 16);
        plain = v128.load(own + i, 16);
        moved = mul(plain, v128.load(fractions + i, 16));
        cell = load<u32>(i >> 1, cells + 8);
        v128.store(cell, add(v128.load(cell, 32), firsts(plain, moved)), 32);
        cell = load<u32>(i >> 1, cells + 12);
        v128.store(cell, add(v128.load(cell, 48), seconds(plain, moved)), 48);
      }
    for (let i = end; i < bytes(count); i += 8) {
      const cell = <usize>load<u32>(i >> 1, cells);
      const pair = f64x2(load<f64>(own + i), load<f64>(own + i) * load<f64>(fractions + i));
      accumulate(cell, pair);
      if (isSurface) accumulate(cell + 16, mul(pair, v128.load64_splat(across + i)));
    }
  }
  const line = field(term, 2);
  let before: f64 = 0;
  for (let k: usize = 0; k < <usize>size; k++) {
    const far = bothCopies(moments + (k << 6) + 16);
    let sums = isSurface ? sub(bothCopies(moments + (k << 6)), far) : add(bothCopies(moments + (k << 6)), far);
    if (isSurface && k >= line) sums = add(sums, bothCopies(moments + ((k - line) << 6) + 16));
    store<f64>(nodes + (k << 3), first(sums) - second(sums) + before);
    before = second(sums);
  }
}

function bothCopies(address: usize): v128 {
  return add(v128.load(address), v128.load(address, 32));
}

/** A line of `out` for each row of a with each row of b: their product, entry by entry. Neither has padding. */
export function multiplyRowPairs(out: usize, stride: i32, a: usize, aRows: i32, b: usize, bRows: i32, cols: i32): void {
  for (let i = 0; i < aRows; i++)
    for (let k = 0; k < bRows; k++, out += bytes(stride))
      multiplyElements(out, a + bytes(i * cols), b + bytes(k * cols), cols);
}

/** Adds row list[r] of H·basis to line r of `out`. */
export function addBasisRows(
  out: usize,
  outStride: i32,
  term: usize,
  basis: usize,
  stride: i32,
  list: usize,
  count: i32,
): void {
  const next = bytes(stride);
  const line = field(term, 2) * next;
  const firstBins = field(term, 3);
  for (let r: usize = 0; r < <usize>count; r++, out += bytes(outStride)) {
    const i = bytes(load<i32>(list + (r << 2)));
    const along = v128.load64_splat(field(term, 1) + i);
    const near = basis + binAt(field(term, 0), i) * next + (firstBins ? binAt(firstBins, i) * line : 0);
    if (firstBins) {
      const across = v128.load64_splat(field(term, 4) + i);
      for (let j: usize = 0; j < next; j += 16) {
        const value = between(near + j, next, along);
        accumulate(out + j, madd(value, across, sub(between(near + line + j, next, along), value)));
      }
    } else for (let j: usize = 0; j < next; j += 16) accumulate(out + j, between(near + j, next, along));
  }
}

/** Adds `factor` times the two or four weights of a row to a line of a table. `far` is 0 for a curve. */
function addCorners(address: usize, far: usize, factor: v128, nearWeights: v128, farWeights: v128): void {
  accumulate(address, mul(factor, nearWeights));
  if (far) accumulate(address + far, mul(factor, farWeights));
}

/**
 * table += Bᵀ·diag(weights)·H on the listed rows, with a line of `stride` entries for each column of B. B is the H of
 * the term `other`, or else has the `layout` of a dense or sparse matrix.
 */
export function addCrossHistogram(
  table: usize,
  stride: i32,
  other: usize,
  layout: usize,
  term: usize,
  weights: usize,
  list: usize,
  count: i32,
): void {
  const step = bytes(stride);
  const bins = field(term, 0);
  const fractions = field(term, 1);
  const firstBins = field(term, 3);
  const far = firstBins ? field(term, 2) << 3 : 0;
  for (let r: usize = 0; r < <usize>count; r++) {
    const i = bytes(load<i32>(list + (r << 2)));
    let place = table + (binAt(bins, i) << 3);
    let nearWeights = mul(v128.load64_splat(weights + i), ends(fractions + i));
    let farWeights = splat(0);
    if (far) {
      place += binAt(firstBins, i) * far;
      farWeights = mul(nearWeights, v128.load64_splat(field(term, 4) + i));
      nearWeights = sub(nearWeights, farWeights);
    }
    if (other) {
      place += binAt(field(other, 0), i) * step;
      let right = v128.load64_splat(field(other, 1) + i);
      let left = sub(splat(1), right);
      if (field(other, 3)) {
        const line = field(other, 2) * step;
        const across = v128.load64_splat(field(other, 4) + i);
        place += binAt(field(other, 3), i) * line;
        addCorners(place + line, far, mul(left, across), nearWeights, farWeights);
        addCorners(place + line + step, far, mul(right, across), nearWeights, farWeights);
        left = sub(left, mul(left, across));
        right = sub(right, mul(right, across));
      }
      addCorners(place, far, left, nearWeights, farWeights);
      addCorners(place + step, far, right, nearWeights, farWeights);
    } else {
      const start = firstEntry(layout, i >> 3);
      for (let k = start, end = firstEntry(layout, (i >> 3) + 1); k < end; k++) {
        const value = v128.load64_splat(field(layout, 2) + (k << 3));
        addCorners(place + columnOf(layout, k, start) * step, far, value, nearWeights, farWeights);
      }
    }
  }
}

function firstEntry(layout: usize, row: usize): usize {
  return field(layout, 0) ? field(field(layout, 0), row) : row * field(layout, 1);
}

function columnOf(layout: usize, entry: usize, start: usize): usize {
  return field(layout, 0) ? field(field(layout, 1), entry) : entry - start;
}

/** out[j] += Σ_i weights[i]·A[i, j]², for a dense or sparse A. */
export function addColumnSquares(out: usize, layout: usize, rows: i32, weights: usize): void {
  const values = field(layout, 2);
  for (let row: usize = 0; row < <usize>rows; row++) {
    const weight = v128.load64_splat(weights + (row << 3));
    const start = firstEntry(layout, row);
    const end = firstEntry(layout, row + 1);
    if (field(layout, 0))
      for (let k = start; k < end; k++) {
        const sum = out + (field(field(layout, 1), k) << 3);
        const value = load<f64>(values + (k << 3));
        store<f64>(sum, load<f64>(sum) + first(weight) * value * value);
      }
    else
      for (let k = start; k < end; k += 2) {
        const pair = v128.load(values + (k << 3));
        accumulate(out + ((k - start) << 3), mul(weight, mul(pair, pair)));
      }
  }
}

/** Adds row list[r] of a dense or sparse matrix to line r of `out`. */
export function addPlainRows(out: usize, outStride: i32, layout: usize, list: usize, count: i32): void {
  for (let r: usize = 0; r < <usize>count; r++, out += bytes(outStride)) {
    const start = firstEntry(layout, field(list, r));
    for (let k = start, end = firstEntry(layout, field(list, r) + 1); k < end; k++) {
      const entry = out + (columnOf(layout, k, start) << 3);
      store<f64>(entry, load<f64>(entry) + load<f64>(field(layout, 2) + (k << 3)));
    }
  }
}
