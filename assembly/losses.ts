// The three families of scalar losses, on vectors that are padded to an even length with rows of probability 0.
import { DualBox } from "./dual-box";
import { exp, log, log1p } from "./elementary";
import { add, bytes, div, get, madd, mul, put, splat, sub, total } from "./lanes";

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
  // The logistic loss takes the odds against a row. Both kinds stay far enough below overflow for the sums to be finite.
  const factor = family == EXPONENTIAL ? rate : f64x2.neg(rate);
  const least = splat(family == EXPONENTIAL ? -Infinity : -300);
  if (family != QUADRATIC)
    for (let i: usize = 0, end = bytes(count); i < end; i += 16) {
      const z = madd(v128.load(losses + i), splat(step), v128.load(image + i));
      v128.store(dual + i, exp(clip(mul(factor, z), least, splat(300))));
    }
  let first = splat(0);
  let second = first;
  for (let i: usize = 0, end = bytes(count); i < end; i += 16) {
    const change = v128.load(image + i);
    let slope: v128;
    let weight: v128;
    if (family == QUADRATIC) {
      const z = madd(v128.load(losses + i), splat(step), change);
      const free = madd(v128.load(centres + i), rate, add(z, shift));
      slope = clip(free, low, high);
      weight = v128.and(rate, f64x2.eq(free, slope));
    } else if (family == EXPONENTIAL) {
      slope = v128.load(dual + i);
      weight = mul(rate, slope);
    } else {
      const odds = v128.load(dual + i);
      slope = div(rate, add(splat(1), odds));
      weight = mul(mul(slope, odds), slope);
    }
    slope = mul(slope, v128.load(p + i));
    weight = mul(weight, v128.load(p + i));
    v128.store(dual + i, slope);
    v128.store(curvature + i, weight);
    first = madd(first, slope, change);
    second = madd(second, mul(weight, change), change);
  }
  store<f64>(out, total(first));
  store<f64>(out, total(second), 8);
}

/** E v(losses). `values`, which is not `losses`, gets v of each row. */
export function lossMean(loss: usize, centres: usize, p: usize, losses: usize, values: usize, count: i32): f64 {
  const family = <i32>load<f64>(loss);
  const rate = parameter(loss, 1);
  const shift = parameter(loss, 2);
  const halfStiffness = div(splat(0.5), rate);
  if (family != QUADRATIC)
    for (let i: usize = 0, end = bytes(count); i < end; i += 16) {
      const scaled = mul(rate, v128.load(losses + i));
      v128.store(
        values + i,
        exp(family == EXPONENTIAL ? scaled : f64x2.pmax(f64x2.neg(f64x2.abs(scaled)), splat(-300))),
      );
    }
  let sum = splat(0);
  for (let i: usize = 0, end = bytes(count); i < end; i += 16) {
    const z = v128.load(losses + i);
    let value: v128;
    if (family == QUADRATIC) {
      const centre = v128.load(centres + i);
      const slope = clip(madd(centre, rate, add(z, shift)), parameter(loss, 3), parameter(loss, 4));
      value = sub(mul(slope, add(z, shift)), mul(halfStiffness, mul(sub(slope, centre), sub(slope, centre))));
    } else if (family == EXPONENTIAL) value = div(sub(v128.load(values + i), shift), rate);
    else value = add(f64x2.pmax(mul(rate, z), splat(0)), log1p(v128.load(values + i)));
    v128.store(values + i, value);
    sum = madd(sum, v128.load(p + i), value);
  }
  return total(sum);
}

/** E s·ln s at s = shift + scale·(dual/p + targets), where an s that is not positive adds 0. `targets` may be 0, for none. */
export function entropyMean(shift: f64, scale: f64, p: usize, dual: usize, targets: usize, count: i32): f64 {
  let sum = splat(0);
  for (let i: usize = 0, end = bytes(count); i < end; i += 16) {
    const mass = v128.load(p + i);
    const slope = add(div(v128.load(dual + i), mass), targets ? v128.load(targets + i) : splat(0));
    const s = madd(splat(shift), splat(scale), slope);
    const term = mul(mul(mass, f64x2.pmax(s, splat(0))), log(f64x2.pmax(s, splat(1e-300))));
    sum = add(sum, v128.and(term, f64x2.gt(mass, splat(0))));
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

/**
 * Adds weights·change to `dual`. Returns Fenchel's gap between that and the slopes, to second order in their difference.
 */
export function stepDual(dual: usize, weights: usize, change: usize, slopes: usize, curvature: usize, count: i32): f64 {
  let sum = splat(0);
  for (let i: usize = 0, end = bytes(count); i < end; i += 16) {
    const last = i + 8 == end;
    const next = madd(v128.load(dual + i), v128.load(weights + i), v128.load(change + i));
    const error = sub(next, v128.load(slopes + i));
    const counts = v128.and(f64x2.ne(error, splat(0)), last ? i64x2(-1, 0) : i64x2(-1, -1));
    put(dual + i, next, last);
    sum = add(sum, v128.and(div(mul(error, error), v128.load(curvature + i)), counts));
  }
  return total(sum) / 2;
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
  const end = bytes(count);
  let negated = i64x2.splat(0);
  let i: usize = 0;
  for (; i + 16 <= end; i += 16) negated = i64x2.add(negated, f64x2.ne(v128.load(a + i), splat(0)));
  return (
    <i32>(i < end && load<f64>(a + i) != 0) - <i32>(i64x2.extract_lane(negated, 0) + i64x2.extract_lane(negated, 1))
  );
}

/** Clips each λ to its range and adds its part's share of its room: towards the end with the part's sign, or for 0 the nearer. */
export function clipAndShift(
  box: DualBox,
  count: i32,
  firstShare: f64,
  secondShare: f64,
  firstSign: f64,
  secondSign: f64,
): void {
  const zero = splat(0);
  const low = splat(box.low);
  const high = splat(box.high);
  let firstSum = zero;
  let secondSum = zero;
  let firstLost = zero;
  let secondLost = zero;
  let firstRoom = zero;
  let secondRoom = zero;
  let size = zero;
  for (let i: usize = 0, end = bytes(count); i < end; i += 16) {
    const last = i + 8 == end;
    const isSecond = box.signs ? f64x2.lt(v128.load(box.signs + i), zero) : zero;
    const target = box.targets ? v128.load(box.targets + i) : zero;
    const p = v128.load(box.p + i);
    const least = mul(sub(low, target), p);
    const most = mul(sub(high, target), p);
    const old = clip(get(box.dual + i, last), least, most);
    const sign = v128.bitselect(splat(secondSign), splat(firstSign), isSecond);
    const toLeast = v128.bitselect(splat(Infinity), sub(old, least), f64x2.gt(sign, zero));
    const bounded = f64x2.pmin(toLeast, v128.bitselect(splat(Infinity), sub(most, old), f64x2.lt(sign, zero)));
    const counts = last ? i64x2(-1, 0) : i64x2(-1, -1);
    const room = v128.and(v128.bitselect(bounded, p, f64x2.lt(bounded, splat(Infinity))), counts);
    const share = v128.bitselect(splat(secondShare), splat(firstShare), isSecond);
    const value = v128.and(clip(madd(old, share, room), least, most), counts);
    put(box.dual + i, value, last);
    // Kahan's compensation: the errors of adding many equal terms do not cancel.
    const first = sub(v128.andnot(value, isSecond), firstLost);
    const second = sub(v128.and(value, isSecond), secondLost);
    firstLost = sub(sub(add(firstSum, first), firstSum), first);
    secondLost = sub(sub(add(secondSum, second), secondSum), second);
    firstSum = add(firstSum, first);
    secondSum = add(secondSum, second);
    firstRoom = add(firstRoom, v128.andnot(room, isSecond));
    secondRoom = add(secondRoom, v128.and(room, isSecond));
    size = add(size, f64x2.abs(value));
  }
  store<f64>(box.out, total(firstSum) - total(firstLost));
  store<f64>(box.out, total(secondSum) - total(secondLost), 8);
  store<f64>(box.out, total(firstRoom), 16);
  store<f64>(box.out, total(secondRoom), 24);
  store<f64>(box.out, total(size), 32);
}
