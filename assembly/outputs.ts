// Loops over rows that have K numbers each, one row after the other.
import { exp, log } from "./elementary";
import { bytes, first, get, madd, mul, put, second, splat, sub } from "./lanes";
import { combine, scale, sumOfMagnitudes } from "./vectors";

function rowDot(a: usize, b: usize, width: usize): f64 {
  let sum = splat(0);
  let k: usize = 0;
  for (; k + 16 <= width; k += 16) sum = madd(sum, v128.load(a + k), v128.load(b + k));
  return first(sum) + second(sum) + (k < width ? load<f64>(a + k) * load<f64>(b + k) : 0);
}

/** Replaces each row of logits by its softmax. `sums` gets ln Σ exp of each row. */
export function softmaxRows(logits: usize, sums: usize, outputs: i32, rows: i32): void {
  const width = bytes(outputs);
  for (let i = 0, row = logits; i < rows; i++, row += width) {
    let tops = splat(-Infinity);
    for (let k: usize = 0; k < width; k += 16) tops = f64x2.pmax(tops, get(row + k, k + 8 == width));
    const top = splat(max(first(tops), second(tops)));
    // Far below this, products would be subnormal numbers, which are slow.
    for (let k: usize = 0; k < width; k += 16)
      put(row + k, f64x2.pmax(sub(v128.load(row + k), top), splat(-200)), k + 8 == width);
    store<f64>(sums + bytes(i), first(top));
  }
  for (let k: usize = 0, end = <usize>rows * width; k < end; k += 16)
    put(logits + k, exp(get(logits + k, k + 8 == end)), k + 8 == end);
  for (let i = 0, row = logits; i < rows; i++, row += width) {
    const total = sumOfMagnitudes(row, outputs);
    scale(row, 1 / total, row, outputs);
    store<f64>(sums + bytes(i), load<f64>(sums + bytes(i)) + first(log(splat(total))));
  }
}

/** With each row's weight q, curvature h and class y: gradient = q·(π − e_y), curvature = q·π·(1 − π) + h·(π − e_y)². */
export function softmaxBackward(
  gradient: usize,
  curvature: usize,
  shares: usize,
  classes: usize,
  weights: usize,
  curvatures: usize,
  outputs: i32,
  rows: i32,
): void {
  const width = bytes(outputs);
  for (let i = 0; i < rows; i++, gradient += width, curvature += width, shares += width) {
    const weight = v128.load64_splat(weights + bytes(i));
    const outer = v128.load64_splat(curvatures + bytes(i));
    for (let k: usize = 0; k < width; k += 16) {
      const share = v128.load(shares + k);
      const mass = mul(weight, share);
      put(gradient + k, mass, k + 8 == width);
      put(curvature + k, madd(mul(mass, sub(splat(1), share)), outer, mul(share, share)), k + 8 == width);
    }
    const own = bytes(load<i32>(classes + ((<usize>i) << 2)));
    const missing = 1 - load<f64>(shares + own);
    store<f64>(gradient + own, load<f64>(gradient + own) - first(weight));
    store<f64>(curvature + own, missing * (first(weight) * (1 - missing) + first(outer) * missing));
  }
}

/** out = (π − e_y)·v, for each row. */
export function softmaxForward(out: usize, shares: usize, classes: usize, v: usize, outputs: i32, rows: i32): void {
  const width = bytes(outputs);
  for (let i = 0; i < rows; i++, shares += width, v += width)
    store<f64>(out + bytes(i), rowDot(shares, v, width) - load<f64>(v + bytes(load<i32>(classes + ((<usize>i) << 2)))));
}

/** out = q·(diag π − ππᵀ)·v + r·(π − e_y), for each row. */
export function softmaxProduct(
  out: usize,
  shares: usize,
  classes: usize,
  weights: usize,
  r: usize,
  v: usize,
  outputs: i32,
  rows: i32,
): void {
  const width = bytes(outputs);
  for (let i = 0; i < rows; i++, out += width, shares += width, v += width) {
    const weight = load<f64>(weights + bytes(i));
    const change = load<f64>(r + bytes(i));
    const level = splat(change - weight * rowDot(shares, v, width));
    for (let k: usize = 0; k < width; k += 16)
      put(out + k, mul(v128.load(shares + k), madd(level, splat(weight), v128.load(v + k))), k + 8 == width);
    const own = out + bytes(load<i32>(classes + ((<usize>i) << 2)));
    store<f64>(own, load<f64>(own) - change);
  }
}

/** Row i of `out` += column[i]·b */
export function addOuter(out: usize, column: usize, b: usize, outputs: i32, rows: i32): void {
  const width = bytes(outputs);
  for (let i = 0; i < rows; i++, out += width) {
    const entry = v128.load64_splat(column + bytes(i));
    for (let k: usize = 0; k < width; k += 16)
      put(out + k, madd(v128.load(out + k), entry, v128.load(b + k)), k + 8 == width);
  }
}

/** out = Σ_i column[i]·(row i of u) */
export function sumRows(out: usize, column: usize, u: usize, outputs: i32, rows: i32): void {
  const width = bytes(outputs);
  memory.fill(out, 0, width);
  for (let i = 0; i < rows; i++, u += width) {
    const entry = v128.load64_splat(column + bytes(i));
    for (let k: usize = 0; k < width; k += 16)
      put(out + k, madd(v128.load(out + k), entry, v128.load(u + k)), k + 8 == width);
  }
}

/** Adds weight·a·aᵀ to a square block whose rows lie `stride` doubles apart. */
export function addScaledSquare(out: usize, stride: i32, weight: f64, a: usize, size: i32): void {
  for (let j = 0; j < size; j++, out += bytes(stride)) {
    const entry = load<f64>(a + bytes(j));
    if (entry != 0) combine(out, 1, out, weight * entry, a, size);
  }
}
