// Loops over the columns of a ridge fit, each with its curvature h and its ridge λ.
import { log1p } from "./elementary";
import { add, bytes, div, mul, splat, sub, total } from "./lanes";

/** out = 1/a where a is positive, and else 0, on an even `count` of entries. */
export function reciprocals(out: usize, a: usize, count: i32): void {
  for (let i: usize = 0, end = bytes(count); i < end; i += 16)
    v128.store(out + i, v128.and(div(splat(1), v128.load(a + i)), f64x2.gt(v128.load(a + i), splat(0))));
}

/** out = max(out, a·b), on an even `count` of entries. */
export function raiseToProducts(out: usize, a: usize, b: usize, count: i32): void {
  for (let i: usize = 0, end = bytes(count); i < end; i += 16)
    v128.store(out + i, f64x2.pmax(v128.load(out + i), mul(v128.load(a + i), v128.load(b + i))));
}

/** Σ squares/(h + λ) − outputs·ln(1 + h/λ). Vectors of odd length end in a 0. */
export function evidenceGain(squares: usize, curvatures: usize, ridge: f64, outputs: f64, count: i32): f64 {
  let sum = splat(0);
  for (let i: usize = 0, end = bytes(count); i < end; i += 16) {
    const h = v128.load(curvatures + i);
    const fit = div(v128.load(squares + i), add(h, splat(ridge)));
    sum = add(sum, sub(fit, mul(splat(outputs), log1p(div(h, splat(ridge))))));
  }
  return total(sum);
}

/** out = ±√a, with the signs of a linear congruential generator's top bit (Numerical Recipes). */
export function signedRoots(out: usize, a: usize, seed: i32, count: i32): void {
  let state = <u32>seed;
  for (let i: usize = 0, end = bytes(count); i < end; i += 8) {
    state = state * 1664525 + 1013904223;
    store<f64>(out + i, copysign(sqrt(load<f64>(a + i)), <f64>(<i32>state)));
  }
}

/** out[k] = a[places[k]] */
export function gatherEntries(out: usize, a: usize, places: usize, count: i32): void {
  for (let i: usize = 0, end = bytes(count); i < end; i += 8)
    store<f64>(out + i, load<f64>(a + bytes(load<i32>(places + (i >> 1)))));
}

/** out[places[k]] = a[k] */
export function scatterEntries(out: usize, a: usize, places: usize, count: i32): void {
  for (let i: usize = 0, end = bytes(count); i < end; i += 8)
    store<f64>(out + bytes(load<i32>(places + (i >> 1))), load<f64>(a + i));
}
