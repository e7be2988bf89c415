// Two-lane exponentials and logarithms, accurate to a few units in the last place. Each is a long chain of dependent
// steps, so a loop that holds only one of them lets the processor overlap its rounds, and is nearly twice as quick.
import { add, div, madd, mul, splat, sub } from "./lanes";

// V8 builds a vector constant anew in each round of a loop, which takes longer than a load from these tables.
/** ln 2 in two parts; the first has so few bits that its product with an exponent is exact. */
const LN2 = memory.data<f64>([0.693145751953125, 1.4286068203094173e-6]);
/** Adding 1.5·2⁵² rounds a double to an integer, which then stands in its low bits. It is followed by log₂ e. */
const ROUNDER = memory.data<f64>([6755399441055744, Math.LOG2E]);
const EXP_RANGE = memory.data<f64>([-708, 709]);
/** 1/k! for k from 2 to 13. */
// biome-ignore format: one series
const EXP_SERIES = memory.data<f64>([
  1.0 / 2, 1.0 / 6, 1.0 / 24, 1.0 / 120, 1.0 / 720, 1.0 / 5040, 1.0 / 40320, 1.0 / 362880,
  1.0 / 3628800, 1.0 / 39916800, 1.0 / 479001600, 1.0 / 6227020800.0,
]);
/** 2/k for odd k from 3 to 21. */
// biome-ignore format: one series
const ATANH_SERIES = memory.data<f64>([
  2.0 / 3, 2.0 / 5, 2.0 / 7, 2.0 / 9, 2.0 / 11, 2.0 / 13, 2.0 / 15, 2.0 / 17, 2.0 / 19, 2.0 / 21,
]);

function entry(table: usize, k: usize): v128 {
  return v128.load64_splat(table + (k << 3));
}

/** table[k] + table[k + 1]·x */
function line(x: v128, table: usize, k: usize): v128 {
  return madd(entry(table, k), x, entry(table, k + 1));
}

/** The argument is clipped to [−708, 709], so the result is a positive, finite number. */
export function exp(argument: v128): v128 {
  const x = f64x2.pmin(f64x2.pmax(argument, entry(EXP_RANGE, 0)), entry(EXP_RANGE, 1));
  const shifted = line(x, ROUNDER, 0);
  const n = sub(shifted, entry(ROUNDER, 0));
  const r = sub(sub(x, mul(n, entry(LN2, 0))), mul(n, entry(LN2, 1)));
  // Taylor's series, in Estrin's order.
  const r2 = mul(r, r);
  const r4 = mul(r2, r2);
  const low = madd(line(r, EXP_SERIES, 0), r2, line(r, EXP_SERIES, 2));
  const middle = madd(line(r, EXP_SERIES, 4), r2, line(r, EXP_SERIES, 6));
  const high = madd(line(r, EXP_SERIES, 8), r2, line(r, EXP_SERIES, 10));
  const series = add(splat(1), madd(r, r2, madd(low, r4, madd(middle, r4, high))));
  return i64x2.add(series, i64x2.shl(shifted, 52));
}

/** For positive, normal arguments. */
export function log(x: v128): v128 {
  // x = 2ⁿ·m with m in [√½, √2).
  const biased = i64x2.shr_u(i64x2.add(x, i64x2.splat(0x3ff0000000000000 - 0x3fe6a09e667f3bcd)), 52);
  const power = i64x2.sub(biased, i64x2.splat(1023));
  const m = i64x2.sub(x, i64x2.shl(power, 52));
  const n = sub(i64x2.add(power, entry(ROUNDER, 0)), entry(ROUNDER, 0));
  // ln m = 2·atanh s
  const s = div(sub(m, splat(1)), add(m, splat(1)));
  const s2 = mul(s, s);
  const s4 = mul(s2, s2);
  const s8 = mul(s4, s4);
  const low = madd(line(s2, ATANH_SERIES, 0), s4, line(s2, ATANH_SERIES, 2));
  const middle = madd(line(s2, ATANH_SERIES, 4), s4, line(s2, ATANH_SERIES, 6));
  const series = madd(low, s8, madd(middle, s8, line(s2, ATANH_SERIES, 8)));
  const rest = madd(mul(n, entry(LN2, 1)), mul(s, s2), series);
  return madd(add(add(s, s), rest), n, entry(LN2, 0));
}

/** ln(1 + x), accurate for small x too. */
export function log1p(x: v128): v128 {
  const rounded = add(splat(1), x);
  return add(log(rounded), div(sub(x, sub(rounded, splat(1))), rounded));
}
