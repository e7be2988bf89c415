// Passes for the proximal maps of norms, on vectors that are padded to an even length with a zero.
import { exp, log } from "./elementary";
import { add, bytes, div, madd, mul, splat, sub, total, totals } from "./lanes";
import { Pooling } from "./pooling";

/** Takes `cut` off each magnitude. */
export function softThreshold(x: usize, count: i32, cut: f64): void {
  for (let i: usize = 0, end = bytes(count); i < end; i += 16) {
    const value = v128.load(x + i);
    v128.store(x + i, withSignOf(value, f64x2.pmax(sub(f64x2.abs(value), splat(cut)), splat(0))));
  }
}

function withSignOf(value: v128, size: v128): v128 {
  // Adding 0 turns −0 into 0.
  return add(v128.bitselect(value, size, splat(-0.0)), splat(0));
}

/**
 * Takes rate·cut off each magnitude, and up to rate·width more off the part above `level`. An entry then lies below the
 * level, is pooled at it, or is above it. Counting copies, `sums` gets the results' magnitudes and their parts above the
 * level; the number and the rates of those above; the number, metric and metric·excess of those pooled; and the rates
 * of all that are above 0 and not pooled.
 */
export function poolMagnitudes(pooling: Pooling, x: usize, cut: f64, level: f64, width: f64): void {
  const zero = splat(0);
  const copiesAt = pooling.copies;
  const ratesAt = pooling.rates;
  const metricAt = pooling.metric;
  const result = pooling.result;
  let sizes = zero;
  let surplus = zero;
  let above = zero;
  let aboveRates = zero;
  let pooled = zero;
  let pooledMetric = zero;
  let pooledExcess = zero;
  let freeRates = zero;
  for (let i: usize = 0, end = bytes(pooling.count); i < end; i += 16) {
    const value = v128.load(x + i);
    const copies = v128.load(copiesAt + i);
    const rate = v128.load(ratesAt + i);
    const left = f64x2.pmax(sub(f64x2.abs(value), mul(rate, splat(cut))), zero);
    const excess = sub(left, splat(level));
    const beyond = f64x2.pmax(sub(excess, mul(rate, splat(width))), zero);
    const isAbove = f64x2.gt(beyond, zero);
    const isPooled = v128.andnot(f64x2.gt(excess, zero), isAbove);
    const size = add(f64x2.pmin(left, splat(level)), beyond);
    const metric = v128.and(v128.load(metricAt + i), isPooled);
    const rates = mul(copies, rate);
    v128.store(result + i, withSignOf(value, size));
    sizes = madd(sizes, copies, size);
    surplus = madd(surplus, copies, beyond);
    above = add(above, v128.and(copies, isAbove));
    aboveRates = add(aboveRates, v128.and(rates, isAbove));
    pooled = add(pooled, v128.and(copies, isPooled));
    pooledMetric = add(pooledMetric, metric);
    pooledExcess = madd(pooledExcess, metric, excess);
    freeRates = add(freeRates, v128.and(rates, v128.andnot(f64x2.gt(left, zero), isPooled)));
  }
  v128.store(pooling.sums, totals(sizes, surplus));
  v128.store(pooling.sums, totals(above, aboveRates), 16);
  v128.store(pooling.sums, totals(pooled, pooledMetric), 32);
  v128.store(pooling.sums, totals(pooledExcess, freeRates), 48);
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
