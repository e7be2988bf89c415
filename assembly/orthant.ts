// The interior point method's passes over linear rows: slacks s > 0 with multipliers z > 0.
import { Centring } from "./centring";
import { bytes, div, first, get, madd, mul, put, second, splat, sub } from "./lanes";

/** H = z/s */
export function orthantScale(h: usize, s: usize, z: usize, count: i32): void {
  const end = bytes(count);
  for (let i: usize = 0; i < end; i += 16) put(h + i, div(v128.load(z + i), v128.load(s + i)), i + 8 == end);
}

/** out = (target·weights − correction·ds·dz)/s − z */
export function orthantCentre(step: Centring, count: i32): void {
  const out = step.out;
  const s = step.s;
  const z = step.z;
  const ds = step.ds;
  const dz = step.dz;
  const weights = step.weights;
  const target = step.target;
  const correction = step.correction;
  const end = bytes(count);
  for (let i: usize = 0; i < end; i += 16) {
    const crossed = mul(v128.load(ds + i), v128.load(dz + i));
    const wanted = madd(mul(splat(target), v128.load(weights + i)), splat(-correction), crossed);
    put(out + i, sub(div(wanted, v128.load(s + i)), v128.load(z + i)), i + 8 == end);
  }
}

/** The longest step up to `limit` that keeps v + step·dv ≥ 0. */
export function orthantStep(v: usize, dv: usize, limit: f64, count: i32): f64 {
  const end = bytes(count);
  let step = limit;
  for (let i: usize = 0; i < end; i += 16) {
    const value = get(v + i, i + 8 == end);
    const change = get(dv + i, i + 8 == end);
    if (i64x2.all_true(f64x2.ge(madd(value, splat(step), change), splat(0)))) continue;
    const rate = div(change, value);
    step = min(step, -1 / min(first(rate), second(rate)));
  }
  return step;
}

/** Sets dz to 0 unless z + dz ≥ 0. */
export function orthantDropExits(z: usize, dz: usize, count: i32): void {
  const end = bytes(count);
  for (let i: usize = 0; i < end; i += 16) {
    const change = v128.load(dz + i);
    put(dz + i, v128.and(change, f64x2.ge(v128.load(z + i), f64x2.neg(change))), i + 8 == end);
  }
}
