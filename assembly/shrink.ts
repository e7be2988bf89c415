// Passes for the proximal maps of norms, on vectors that are padded to an even length with a zero.
import { exp, log } from "./elementary";
import { add, bytes, div, madd, mul, splat, sub, total } from "./lanes";

/** `out` gets Σ(|x| − level)₊ and the number of its positive terms. */
export function excessOver(out: usize, x: usize, count: i32, level: f64): void {
  let sum = splat(0);
  let terms = i64x2.splat(0);
  for (let i: usize = 0, end = bytes(count); i < end; i += 16) {
    const excess = sub(f64x2.abs(v128.load(x + i)), splat(level));
    const positive = f64x2.gt(excess, splat(0));
    sum = add(sum, v128.and(excess, positive));
    terms = i64x2.sub(terms, positive);
  }
  store<f64>(out, total(sum));
  store<f64>(out, <f64>(i64x2.extract_lane(terms, 0) + i64x2.extract_lane(terms, 1)), 8);
}

/**
 * Takes `cut` off each magnitude, and up to `width` more off the part above `level`, which is at least `cut`. With
 * `complement`, x becomes what would have been taken off.
 */
export function shrinkMagnitudes(x: usize, count: i32, cut: f64, level: f64, width: f64, complement: bool): void {
  for (let i: usize = 0, end = bytes(count); i < end; i += 16) {
    const value = v128.load(x + i);
    const size = f64x2.abs(value);
    const capped = f64x2.pmax(f64x2.pmin(size, splat(level)), sub(size, splat(width)));
    const left = f64x2.pmax(sub(capped, splat(cut)), splat(0));
    // Adding 0 turns −0 into 0.
    v128.store(x + i, add(v128.or(complement ? sub(size, left) : left, v128.xor(value, size)), splat(0)));
  }
}

/**
 * Solves |w| + exp(logFactor)·|w|^(power − 1) = |x| for each w, which takes the sign of x. `out` gets Σ|w|^power, and
 * how fast that sum over `power` falls with logFactor.
 */
export function shrinkByPower(out: usize, w: usize, x: usize, count: i32, power: f64, logFactor: f64): void {
  const rate = splat(power - 1);
  const one = splat(1);
  let sum = splat(0);
  let fall = sum;
  for (let i: usize = 0, end = bytes(count); i < end; i += 16) {
    const value = v128.load(x + i);
    const size = f64x2.abs(value);
    const logSize = log(f64x2.pmax(size, splat(1e-300)));
    // The shares of |x| are exp(s) and exp(offset + rate·s). Newton's method falls to the s where they add up to 1.
    const offset = sub(madd(splat(logFactor), rate, logSize), logSize);
    let s = f64x2.pmin(splat(0), div(f64x2.neg(offset), rate));
    let taken = one;
    let slope = one;
    for (let round = 0; round < 50; round++) {
      const kept = exp(s);
      taken = exp(madd(offset, rate, s));
      slope = madd(kept, rate, taken);
      const change = div(sub(add(kept, taken), one), slope);
      s = sub(s, change);
      if (v128.all_true<i64>(f64x2.lt(mul(change, add(rate, one)), splat(1e-7)))) break;
    }
    // What is too small to matter becomes 0, since subnormal numbers are slow.
    const logWeight = add(logSize, s);
    const live = f64x2.gt(logWeight, splat(-230));
    const term = v128.and(exp(f64x2.pmax(mul(splat(power), logWeight), splat(-600))), live);
    v128.store(w + i, v128.and(v128.or(exp(logWeight), v128.xor(value, size)), live));
    sum = add(sum, term);
    fall = madd(fall, term, div(taken, slope));
  }
  store<f64>(out, total(sum));
  store<f64>(out, total(fall), 8);
}
