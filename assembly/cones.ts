// The interior point method's passes over cones u, v ≥ 0, t ≤ g(u, v), with g = u^a·v^(1 − a), or v·ln(u/v) if a = 0.
// The barrier is −ln ψ − ln u − ln v with ψ = g − t, and the scaling H = WᵀW is that of Dahl and Andersen (2022).
// A vector of `count` cones holds all u, then all v, then all t. The state holds W by rows, then g_u, g_v, 1/ψ and ρ.
import { Centring } from "./centring";
import { exp, log, log1p } from "./elementary";
import { add, bytes, div, get, madd, mul, put, splat, sub } from "./lanes";

function reciprocal(x: v128): v128 {
  return div(splat(1), x);
}
function times(x: v128, factor: f64): v128 {
  return mul(x, splat(factor));
}
function dot3(a0: v128, a1: v128, a2: v128, b0: v128, b1: v128, b2: v128): v128 {
  return madd(madd(mul(a0, b0), a1, b1), a2, b2);
}
function isPositive(x: v128): v128 {
  return f64x2.gt(x, splat(0));
}

/** g/v as a function of u/v. */
function profile(a: f64, ratio: v128): v128 {
  if (a == 0.5) return f64x2.sqrt(ratio);
  const logarithm = log(ratio);
  return a == 0 ? logarithm : exp(times(logarithm, a));
}

function slopeInU(a: f64, v: v128, height: v128, overU: v128): v128 {
  return mul(a == 0 ? v : times(mul(v, height), a), overU);
}
function slopeInV(a: f64, height: v128): v128 {
  return a == 0 ? sub(height, splat(1)) : times(height, 1 - a);
}

/** Positive exactly inside the dual cone, given z₁/q and z₂/q with q = −z₃. */
function dualMargin(a: f64, r0: v128, r1: v128): v128 {
  if (a == 0.5) return sub(f64x2.sqrt(mul(r0, r1)), splat(0.5));
  if (a == 0) return add(add(r1, splat(1)), log(r0));
  return madd(times(log(times(r0, 1 / a)), a), splat(1 - a), log(times(r1, 1 / (1 - a))));
}

/** Solves e + ln(1 + e) = d, or a·ln(1 + e/a) + (1 − a)·ln(1 + e/(1 − a)) = d. For a = ½ the margin is e itself. */
function shadowParameter(a: f64, d: v128): v128 {
  if (a == 0.5) return d;
  let e =
    a == 0
      ? mul(d, div(add(d, splat(4)), add(d, splat(8))))
      : f64x2.pmax(times(d, 0.5), sub(times(exp(d), 0.5), splat(1)));
  for (let round = 0; round < 30; round++) {
    let step: v128;
    if (a == 0) step = div(mul(sub(sub(d, e), log1p(e)), add(e, splat(1))), add(e, splat(2)));
    else {
      const value = madd(times(log1p(times(e, 1 / a)), a), splat(1 - a), log1p(times(e, 1 / (1 - a))));
      step = div(sub(d, value), add(div(splat(a), add(e, splat(a))), div(splat(1 - a), add(e, splat(1 - a)))));
    }
    e = add(e, step);
    if (!v128.any_true(f64x2.gt(f64x2.abs(step), times(e, 1e-4)))) break;
  }
  return e;
}

export function coneScale(state: usize, s: usize, z: usize, a: f64, count: i32): void {
  const n = bytes(count);
  for (let i: usize = 0; i < n; i += 16) {
    const last = i + 8 == n;
    const u = get(s + i, last);
    const v = get(s + n + i, last);
    const overU = reciprocal(u);
    const overV = reciprocal(v);
    const height = profile(a, mul(u, overV));
    const g = mul(v, height);
    const psi = sub(g, get(s + 2 * n + i, last));
    const overPsi = reciprocal(psi);
    const gu = slopeInU(a, v, height, overU);
    const gv = slopeInV(a, height);
    const rho = mul(a == 0 ? v : times(g, a * (1 - a)), overPsi);
    put(state + 9 * n + i, gu, last);
    put(state + 10 * n + i, gv, last);
    put(state + 11 * n + i, overPsi, last);
    put(state + 12 * n + i, rho, last);

    // In coordinates J where the barrier's Hessian is the identity, s is (√2, 0, 1) and z is y.
    const z0 = get(z + i, last);
    const z1 = get(z + n + i, last);
    const q = f64x2.neg(get(z + 2 * n + i, last));
    const root = f64x2.sqrt(add(rho, splat(0.5)));
    const left = mul(u, sub(z0, mul(q, gu)));
    const right = mul(v, sub(z1, mul(q, gv)));
    const y0 = times(add(left, right), Math.SQRT1_2);
    const y1 = div(sub(left, right), add(root, root));
    const y2 = mul(q, psi);
    const k = times(madd(y2, y0, splat(Math.SQRT2)), 1.0 / 3);

    // o is the primal shadow of z; its last entry follows from o·y = 3.
    const overQ = reciprocal(q);
    const overE = reciprocal(shadowParameter(a, dualMargin(a, mul(z0, overQ), mul(z1, overQ))));
    const shadowU = mul(overU, div(madd(splat(1), overE, splat(a == 0 ? 1 : a)), z0));
    const shadowV = mul(overV, a == 0 ? mul(overQ, overE) : div(madd(splat(1), overE, splat(1 - a)), z1));
    const o0 = times(add(shadowU, shadowV), Math.SQRT1_2);
    const o1 = mul(root, sub(shadowU, shadowV));
    const o2 = mul(sub(splat(3), madd(mul(o0, y0), o1, y1)), mul(overQ, overPsi));

    const d0 = sub(y0, times(k, Math.SQRT2));
    const d2 = sub(y2, k);
    const curvature = f64x2.neg(mul(k, dot3(o0, o1, o2, d0, y1, d2)));
    const offCentre = f64x2.gt(curvature, times(k, 1e-6));
    // On the central path the second and third rows of W may be any that complete the first.
    const c0 = v128.bitselect(f64x2.neg(o1), splat(1), offCentre);
    const c1 = v128.and(sub(o0, times(o2, Math.SQRT2)), offCentre);
    const c2 = times(c0, -Math.SQRT2);
    const first = reciprocal(f64x2.sqrt(times(k, 3)));
    const second = f64x2.sqrt(v128.bitselect(reciprocal(curvature), k, offCentre));
    const third = f64x2.sqrt(div(k, dot3(c0, c1, c2, c0, c1, c2)));

    for (let row: usize = 0; row < 3; row++) {
      const size = row == 0 ? first : row == 1 ? second : third;
      const w0 = row == 0 ? y0 : row == 1 ? v128.and(d0, offCentre) : c0;
      const w1 = row == 0 ? y1 : row == 1 ? v128.bitselect(y1, splat(1), offCentre) : c1;
      const w2 = row == 0 ? y2 : row == 1 ? v128.and(d2, offCentre) : c2;
      const even = times(w0, Math.SQRT1_2);
      const odd = mul(w1, root);
      const normal = mul(w2, overPsi);
      const target = state + 3 * row * n + i;
      put(target, mul(size, madd(mul(add(even, odd), overU), normal, gu)), last);
      put(target + n, mul(size, madd(mul(sub(even, odd), overV), normal, gv)), last);
      put(target + 2 * n, f64x2.neg(mul(size, normal)), last);
    }
  }
}

/** out = keep·from − H·x */
export function coneSubtractScaled(out: usize, keep: f64, from: usize, state: usize, x: usize, count: i32): void {
  const n = bytes(count);
  for (let i: usize = 0; i < n; i += 16) {
    const x0 = v128.load(x + i);
    const x1 = v128.load(x + n + i);
    const x2 = v128.load(x + 2 * n + i);
    let h0 = splat(0);
    let h1 = h0;
    let h2 = h0;
    for (let row = state + i, end = row + 9 * n; row < end; row += 3 * n) {
      const w0 = v128.load(row);
      const w1 = v128.load(row + n);
      const w2 = v128.load(row + 2 * n);
      const along = dot3(w0, w1, w2, x0, x1, x2);
      h0 = madd(h0, along, w0);
      h1 = madd(h1, along, w1);
      h2 = madd(h2, along, w2);
    }
    const last = i + 8 == n;
    put(out + i, sub(times(v128.load(from + i), keep), h0), last);
    put(out + n + i, sub(times(v128.load(from + n + i), keep), h1), last);
    put(out + 2 * n + i, sub(times(v128.load(from + 2 * n + i), keep), h2), last);
  }
}

/** out = target·weights·(minus the barrier's gradient) − correction·(its third-order term along ds and dz) − z */
export function coneCentre(step: Centring, offset: i32, state: usize, a: f64, count: i32): void {
  const out = step.out + bytes(offset);
  const s = step.s + bytes(offset);
  const z = step.z + bytes(offset);
  const ds = step.ds + bytes(offset);
  const dz = step.dz + bytes(offset);
  const weights = step.weights + bytes(offset);
  const target = step.target;
  const correction = step.correction;
  const n = bytes(count);
  for (let i: usize = 0; i < n; i += 16) {
    const u = v128.load(s + i);
    const v = v128.load(s + n + i);
    const gu = v128.load(state + 9 * n + i);
    const gv = v128.load(state + 10 * n + i);
    const overPsi = v128.load(state + 11 * n + i);
    const rho = v128.load(state + 12 * n + i);
    const overU = reciprocal(u);
    const overV = reciprocal(v);

    const du = v128.load(ds + i);
    const dv = v128.load(ds + n + i);
    const u0 = mul(du, overU);
    const u1 = mul(dv, overV);
    const u2 = mul(overPsi, sub(madd(mul(gu, du), gv, dv), v128.load(ds + 2 * n + i)));
    const dq = v128.load(dz + 2 * n + i);
    const left = mul(u, madd(v128.load(dz + i), dq, gu));
    const right = mul(v, madd(v128.load(dz + n + i), dq, gv));
    const skewS = sub(u0, u1);
    const skewZ = div(sub(left, right), madd(splat(1), rho, splat(2)));
    const v0 = times(add(add(left, right), skewZ), 0.5);
    const v1 = sub(v0, skewZ);
    const v2 = f64x2.neg(div(dq, overPsi));
    const mixed = madd(mul(skewZ, u2), skewS, v2);
    const skew = mul(skewS, skewZ);
    const half = times(rho, 0.5);
    const c0 = madd(mul(u0, v0), half, add(mixed, dot3(skew, skewZ, skewS, splat(-a), u0, v0)));
    const c1 = sub(mul(u1, v1), mul(half, add(mixed, dot3(skew, skewZ, skewS, splat(1 - a), u1, v1))));
    const c2 = madd(mul(u2, v2), half, skew);

    const wanted = times(v128.load(weights + i), target);
    const normal = mul(overPsi, sub(wanted, times(c2, correction)));
    const last = i + 8 == n;
    put(out + i, sub(madd(mul(normal, gu), overU, sub(wanted, times(c0, correction))), v128.load(z + i)), last);
    put(out + n + i, sub(madd(mul(normal, gv), overV, sub(wanted, times(c1, correction))), v128.load(z + n + i)), last);
    put(out + 2 * n + i, f64x2.neg(add(normal, v128.load(z + 2 * n + i))), last);
  }
}

/** Whether x + step·dx is inside the cone, or its dual, for the pair at the given addresses. */
function isInside(x: usize, dx: usize, step: f64, n: usize, last: bool, dual: bool, a: f64): v128 {
  const x0 = madd(get(x, last), splat(step), get(dx, last));
  const x1 = madd(get(x + n, last), splat(step), get(dx + n, last));
  const x2 = madd(get(x + 2 * n, last), splat(step), get(dx + 2 * n, last));
  const signs = a == 0 && dual ? isPositive(x0) : v128.and(isPositive(x0), isPositive(x1));
  if (!dual) return v128.and(signs, f64x2.gt(mul(x1, profile(a, div(x0, x1))), x2));
  const overQ = div(splat(-1), x2);
  return v128.and(v128.and(signs, isPositive(overQ)), isPositive(dualMargin(a, mul(x0, overQ), mul(x1, overQ))));
}

/** Shrinks `step` until x + step·dx is inside the cones, or their duals. By convexity one sweep is enough. */
export function coneStep(x: usize, dx: usize, step: f64, dual: bool, a: f64, count: i32): f64 {
  const n = bytes(count);
  for (let i: usize = 0; i < n; ) {
    if (i64x2.all_true(isInside(x + i, dx + i, step, n, i + 8 == n, dual, a))) i += 16;
    else if (step > 1e-7) step *= 0.8;
    else return 0;
  }
  return step;
}

/** Sets dz to 0 unless z + dz is inside the dual cone. */
export function coneDropExits(z: usize, dz: usize, a: f64, count: i32): void {
  const n = bytes(count);
  for (let i: usize = 0; i < n; i += 16) {
    const inside = isInside(z + i, dz + i, 1, n, i + 8 == n, true, a);
    for (let at = dz + i; at < dz + 3 * n; at += n) put(at, v128.and(v128.load(at), inside), i + 8 == n);
  }
}

/** Given u and v, sets t = g − v, and z to the point of the central path at `level`. */
export function coneStart(s: usize, z: usize, weights: usize, level: f64, a: f64, count: i32): void {
  const n = bytes(count);
  for (let i: usize = 0; i < n; i += 16) {
    const last = i + 8 == n;
    const u = get(s + i, last);
    const v = get(s + n + i, last);
    const height = profile(a, div(u, v));
    const weight = div(times(get(weights + i, last), level), v);
    put(s + 2 * n + i, sub(mul(v, height), v), last);
    put(z + i, mul(weight, add(slopeInU(a, v, height, reciprocal(u)), div(v, u))), last);
    put(z + n + i, mul(weight, add(slopeInV(a, height), splat(1))), last);
    put(z + 2 * n + i, f64x2.neg(weight), last);
  }
}
