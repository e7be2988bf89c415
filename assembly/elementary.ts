// Two-lane exponentials and logarithms, accurate to a few units in the last place.
import { add, div, madd, mul, splat, sub } from "./lanes";

/** ln 2 in two parts; the first has so few bits that its product with an exponent is exact. */
const LN2_HIGH: f64 = 0.693145751953125;
const LN2_LOW: f64 = 1.4286068203094173e-6;
/** Adding 1.5·2⁵² rounds a double to an integer, which then stands in its low bits. */
const ROUNDER: f64 = 6755399441055744;

function line(x: v128, constant: f64, slope: f64): v128 {
  return madd(splat(constant), x, splat(slope));
}

/** The argument is clipped to [−708, 709], so the result is a positive, finite number. */
export function exp(argument: v128): v128 {
  const x = f64x2.pmin(f64x2.pmax(argument, splat(-708)), splat(709));
  const shifted = line(x, ROUNDER, Math.LOG2E);
  const n = sub(shifted, splat(ROUNDER));
  const r = sub(sub(x, mul(n, splat(LN2_HIGH))), mul(n, splat(LN2_LOW)));
  // Taylor's series to r¹³, in Estrin's order.
  const r2 = mul(r, r);
  const r4 = mul(r2, r2);
  const low = madd(line(r, 1.0 / 2, 1.0 / 6), r2, line(r, 1.0 / 24, 1.0 / 120));
  const middle = madd(line(r, 1.0 / 720, 1.0 / 5040), r2, line(r, 1.0 / 40320, 1.0 / 362880));
  const high = madd(line(r, 1.0 / 3628800, 1.0 / 39916800), r2, line(r, 1.0 / 479001600, 1.0 / 6227020800.0));
  const series = add(splat(1), madd(r, r2, madd(low, r4, madd(middle, r4, high))));
  return i64x2.add(series, i64x2.shl(shifted, 52));
}

/** For positive, normal arguments. */
export function log(x: v128): v128 {
  // x = 2ⁿ·m with m in [√½, √2).
  const biased = i64x2.shr_u(i64x2.add(x, i64x2.splat(0x3ff0000000000000 - 0x3fe6a09e667f3bcd)), 52);
  const m = i64x2.sub(x, i64x2.shl(i64x2.sub(biased, i64x2.splat(1023)), 52));
  const n = sub(i64x2.add(biased, splat(ROUNDER)), splat(ROUNDER + 1023));
  // ln m = 2·atanh s
  const s = div(sub(m, splat(1)), add(m, splat(1)));
  const s2 = mul(s, s);
  const s4 = mul(s2, s2);
  const s8 = mul(s4, s4);
  const low = madd(line(s2, 2.0 / 3, 2.0 / 5), s4, line(s2, 2.0 / 7, 2.0 / 9));
  const middle = madd(line(s2, 2.0 / 11, 2.0 / 13), s4, line(s2, 2.0 / 15, 2.0 / 17));
  const series = madd(low, s8, madd(middle, s8, line(s2, 2.0 / 19, 2.0 / 21)));
  const rest = madd(mul(n, splat(LN2_LOW)), mul(s, s2), series);
  return madd(add(add(s, s), rest), n, splat(LN2_HIGH));
}

/** ln(1 + x), accurate for small x too. */
export function log1p(x: v128): v128 {
  const rounded = add(splat(1), x);
  return add(log(rounded), div(sub(x, sub(rounded, splat(1))), rounded));
}
