// Linear and bilinear interpolation between nodes, and its transposes. A term is five integers: the bins and the
// fractions of its last axis, that axis's number of nodes, and the bins and fractions of its first axis, or zeros for a
// curve. Row i lies fractions[i] of the way from node bins[i] to the next. Nodes are numbered along the last axis
// first, and every table of them is followed by one spare line and one spare node.
import { add, bytes, first, madd, mul, second, splat, sub } from "./lanes";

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

/** out += H·nodes, on the rows `from` to `to` − 1. */
export function addInterpolation(out: usize, term: usize, nodes: usize, from: i32, to: i32): void {
  const bins = field(term, 0);
  const fractions = field(term, 1);
  const line = field(term, 2) << 3;
  const firstBins = field(term, 3);
  const firstFractions = field(term, 4);
  const end = bytes(to);
  if (firstBins)
    for (let i = bytes(from); i < end; i += 8) {
      const node = nodes + binAt(firstBins, i) * line + (binAt(bins, i) << 3);
      const edge = between(node, line, v128.load64_splat(firstFractions + i));
      store<f64>(out + i, load<f64>(out + i) + first(edge) + load<f64>(fractions + i) * (second(edge) - first(edge)));
    }
  else
    for (let i = bytes(from); i < end; i += 8) {
      const node = nodes + (binAt(bins, i) << 3);
      const left = load<f64>(node);
      store<f64>(out + i, load<f64>(out + i) + left + load<f64>(fractions + i) * (load<f64>(node, 8) - left));
    }
}

/**
 * nodes = Hᵀ·u, on the rows `from` to `to` − 1. `corners` is room for eight numbers a node, where the sums are first
 * kept by bin, since overlapping stores straight into `nodes` would stall the processor. Neighbouring rows take turns
 * among copies of a bin, or each would wait for the last where most rows share one.
 */
export function histogram(nodes: usize, size: i32, corners: usize, term: usize, u: usize, from: i32, to: i32): void {
  const bins = field(term, 0);
  const fractions = field(term, 1);
  const width = field(term, 2);
  const firstBins = field(term, 3);
  const firstFractions = field(term, 4);
  const end = bytes(to);
  memory.fill(corners, 0, 8 * bytes(size));
  if (firstBins)
    for (let i = bytes(from); i < end; i += 8) {
      const bin = corners + ((binAt(firstBins, i) * width + binAt(bins, i)) << 6) + ((i & 8) << 2);
      const both = mul(v128.load64_splat(u + i), ends(fractions + i));
      const far = mul(both, v128.load64_splat(firstFractions + i));
      accumulate(bin, sub(both, far));
      accumulate(bin + 16, far);
    }
  else
    for (let i = bytes(from); i < end; i += 8)
      accumulate(corners + (binAt(bins, i) << 6) + ((i & 24) << 1), mul(v128.load64_splat(u + i), ends(fractions + i)));
  let before = splat(0);
  for (let k: usize = 0; k < <usize>size; k++) {
    let sums = bothCopies(corners + (k << 6));
    if (!firstBins) sums = add(sums, bothCopies(corners + (k << 6) + 16));
    else if (k >= width) sums = add(sums, bothCopies(corners + ((k - width) << 6) + 16));
    store<f64>(nodes + (k << 3), first(sums) + second(before));
    before = sums;
  }
}

function bothCopies(address: usize): v128 {
  return add(v128.load(address), v128.load(address, 32));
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
