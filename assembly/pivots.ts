// The active-set method's passes over its kinks.
import { bytes, div, first, get, madd, mul, put, second, splat, total } from "./lanes";
import { combine } from "./vectors";

/** The step at which each residual reaches 0, or ∞ unless sign·rate > least, which says that it is on its way there. */
export function stepsToKinks(out: usize, residuals: usize, rates: usize, signs: usize, least: f64, count: i32): void {
  const end = bytes(count);
  for (let i: usize = 0; i < end; i += 16) {
    const rate = v128.load(rates + i);
    const nearing = f64x2.gt(mul(rate, v128.load(signs + i)), splat(least));
    const step = f64x2.pmax(splat(0), f64x2.neg(div(v128.load(residuals + i), rate)));
    put(out + i, v128.bitselect(step, splat(Infinity), nearing), i + 8 == end);
  }
}

function leastOf(values: usize, count: i32): f64 {
  const end = bytes(count);
  let even = splat(Infinity);
  let odd = even;
  let i: usize = 0;
  for (; i + 32 <= end; i += 32) {
    even = f64x2.pmin(even, v128.load(values + i));
    odd = f64x2.pmin(odd, v128.load(values + i, 16));
  }
  for (; i < end; i += 16) even = f64x2.pmin(even, get(values + i, i + 8 == end));
  even = f64x2.pmin(even, odd);
  return min(first(even), second(even));
}

/** The first place of the least value; there must be one. */
function placeOfLeast(values: usize, count: i32): i32 {
  const end = bytes(count);
  const least = splat(leastOf(values, count));
  let i: usize = 0;
  for (; i + 16 < end && !v128.any_true(f64x2.eq(v128.load(values + i), least)); ) i += 16;
  return <i32>(i >> 3) + (load<f64>(values + i) == first(least) ? 0 : 1);
}

const GROUP = 32;

/** Writes the least value of each group, so that `takeLeast` need not look at all values. */
export function findGroupMinima(minima: usize, values: usize, count: i32): void {
  for (let from = 0; from < count; from += GROUP, minima += 8)
    store<f64>(minima, leastOf(values + bytes(from), min(GROUP, count - from)));
}

/** The place of the least value, which is then set to ∞; −1 if all are ∞. */
export function takeLeast(minima: usize, values: usize, count: i32): i32 {
  const group = placeOfLeast(minima, (count + GROUP - 1) / GROUP);
  const members = values + bytes(GROUP * group);
  const size = min(GROUP, count - GROUP * group);
  const place = placeOfLeast(members, size);
  const isFound = load<f64>(members + bytes(place)) < Infinity;
  store<f64>(members + bytes(place), Infinity);
  store<f64>(minima + bytes(group), leastOf(members, size));
  return isFound ? GROUP * group + place : -1;
}

/** A −= u·vᵀ, for a row-major A. */
export function subtractOuter(matrix: usize, u: usize, v: usize, rows: i32, stride: i32): void {
  for (let i = 0; i < rows; i++, matrix += bytes(stride)) {
    const factor = load<f64>(u + bytes(i));
    if (factor != 0) combine(matrix, 1, matrix, -factor, v, stride);
  }
}

/** Σ weights·v² */
export function weightedSquares(v: usize, weights: usize, evenCount: i32): f64 {
  let sum = splat(0);
  for (let i: usize = 0; i < bytes(evenCount); i += 16)
    sum = madd(sum, v128.load(v + i), mul(v128.load(v + i), v128.load(weights + i)));
  return total(sum);
}
