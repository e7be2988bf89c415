// Passes for the proximal maps of norms, on vectors that are padded to an even length with a zero.
import { add, bytes, splat, sub, total } from "./lanes";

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
