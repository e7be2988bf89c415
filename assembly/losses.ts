// The three families of scalar losses, on vectors that are padded to an even length with rows of probability 0.
import { exp, log1p } from "./elementary";
import { add, bytes, div, madd, mul, splat, sub, total } from "./lanes";

const QUADRATIC = 0;
const EXPONENTIAL = 1;

/** A loss is five doubles: its family, then rate (or 1/stiffness), shift (or offset), and the extreme slopes. */
function parameter(loss: usize, index: i32): v128 {
  return v128.load64_splat(loss + bytes(index));
}

function clip(x: v128, low: v128, high: v128): v128 {
  return f64x2.pmin(f64x2.pmax(x, low), high);
}

/**
 * At z = losses + step·image, sets dual = p·v′(z) and curvature = p·v″(z). `out` gets the first two derivatives of
 * E v(z) by the step. A quadratic loss has a centre for each row.
 */
export function lossDerivatives(
  out: usize,
  loss: usize,
  centres: usize,
  p: usize,
  losses: usize,
  image: usize,
  step: f64,
  dual: usize,
  curvature: usize,
  count: i32,
): void {
  const family = <i32>load<f64>(loss);
  const rate = parameter(loss, 1);
  const shift = parameter(loss, 2);
  const low = parameter(loss, 3);
  const high = parameter(loss, 4);
  let first = splat(0);
  let second = first;
  for (let i: usize = 0, end = bytes(count); i < end; i += 16) {
    const change = v128.load(image + i);
    const z = madd(v128.load(losses + i), splat(step), change);
    let slope: v128;
    let bend: v128;
    if (family == QUADRATIC) {
      const free = madd(v128.load(centres + i), rate, add(z, shift));
      slope = clip(free, low, high);
      bend = v128.and(rate, f64x2.eq(free, slope));
    } else if (family == EXPONENTIAL) {
      // Far enough below overflow for the sums to stay finite.
      slope = exp(f64x2.pmin(mul(rate, z), splat(300)));
      bend = mul(rate, slope);
    } else {
      const odds = exp(clip(f64x2.neg(mul(rate, z)), splat(-300), splat(300)));
      slope = div(rate, add(splat(1), odds));
      bend = mul(mul(slope, odds), slope);
    }
    slope = mul(slope, v128.load(p + i));
    bend = mul(bend, v128.load(p + i));
    v128.store(dual + i, slope);
    v128.store(curvature + i, bend);
    first = madd(first, slope, change);
    second = madd(second, mul(bend, change), change);
  }
  store<f64>(out, total(first));
  store<f64>(out, total(second), 8);
}

/** E v(losses). Unless `values` is 0, it gets v of each row. */
export function lossMean(loss: usize, centres: usize, p: usize, losses: usize, values: usize, count: i32): f64 {
  const family = <i32>load<f64>(loss);
  const rate = parameter(loss, 1);
  const shift = parameter(loss, 2);
  const halfStiffness = div(splat(0.5), rate);
  let sum = splat(0);
  for (let i: usize = 0, end = bytes(count); i < end; i += 16) {
    const z = v128.load(losses + i);
    let value: v128;
    if (family == QUADRATIC) {
      const centre = v128.load(centres + i);
      const slope = clip(madd(centre, rate, add(z, shift)), parameter(loss, 3), parameter(loss, 4));
      value = sub(mul(slope, add(z, shift)), mul(halfStiffness, mul(sub(slope, centre), sub(slope, centre))));
    } else if (family == EXPONENTIAL) value = div(sub(exp(mul(rate, z)), shift), rate);
    else {
      const scaled = mul(rate, z);
      value = add(f64x2.pmax(scaled, splat(0)), log1p(exp(f64x2.pmax(f64x2.neg(f64x2.abs(scaled)), splat(-300)))));
    }
    if (values) v128.store(values + i, value);
    sum = madd(sum, v128.load(p + i), value);
  }
  return total(sum);
}

/** For a smoothed piecewise-linear loss, `out` gets its proximal term, and what Fenchel's inequality has to spare. */
export function smoothingError(out: usize, loss: usize, centres: usize, p: usize, losses: usize, count: i32): void {
  const rate = parameter(loss, 1);
  const shift = parameter(loss, 2);
  const low = parameter(loss, 3);
  const high = parameter(loss, 4);
  let squares = splat(0);
  let spare = squares;
  for (let i: usize = 0, end = bytes(count); i < end; i += 16) {
    const z = add(v128.load(losses + i), shift);
    const centre = v128.load(centres + i);
    const slope = clip(madd(centre, rate, z), low, high);
    squares = madd(squares, v128.load(p + i), mul(sub(slope, centre), sub(slope, centre)));
    spare = madd(spare, v128.load(p + i), f64x2.pmax(mul(sub(high, slope), z), mul(sub(low, slope), z)));
  }
  store<f64>(out, total(div(squares, rate)) / 2);
  store<f64>(out, total(spare), 8);
}

/** Keeps the weights above `threshold`, and samples the others in proportion to their size, each as `threshold`. */
export function thinWeights(out: usize, weights: usize, threshold: f64, count: i32): void {
  let owed = threshold / 2;
  for (let i: usize = 0, end = bytes(count); i < end; i += 8) {
    const weight = load<f64>(weights + i);
    if (weight < threshold) owed += weight;
    const taken = select<f64>(threshold, 0, owed >= threshold);
    owed -= taken;
    store<f64>(out + i, weight < threshold ? taken : weight);
  }
}

export function countNonzeros(a: usize, count: i32): i32 {
  let nonzeros = 0;
  for (let i: usize = 0, end = bytes(count); i < end; i += 8) nonzeros += <i32>(load<u64>(a + i) << 1 != 0);
  return nonzeros;
}
