// The conjugates φ* of the smooth divergences, on vectors that are padded to an even length with rows of probability 0.
import { exp, log } from "./elementary";
import { add, bytes, div, madd, mul, splat, sub, total } from "./lanes";
import { Reweighting } from "./reweighting";

const KULLBACK_LEIBLER = 0;
const HELLINGER = 1;
const BURG = 2;
const CHI_SQUARED = 3;

/** |x|^power, kept within the normal numbers. */
function magnitudeTo(x: v128, power: f64): v128 {
  const exponent = mul(splat(power), log(f64x2.pmax(f64x2.abs(x), splat(1e-100))));
  return exp(f64x2.pmin(f64x2.pmax(exponent, splat(-200)), splat(200)));
}

/**
 * With u = (L − top)/price − level: weights = p·φ*′(u), curvatures = p·φ*″(u) and arguments = u. `sums` gets
 * E φ*, E φ*′, E u·φ*′, E φ*″, E u·φ*″ and E u²·φ*″. Under a distance, a row's weight is p + unit·scale·ζ ≥ 0, at the
 * cost unit·|ζ|^power/power.
 */
export function reweight(rows: Reweighting, top: f64, price: f64, level: f64): void {
  const family = rows.family;
  const rate = splat(1 / price);
  const zero = splat(0);
  const one = splat(1);
  let conjugates = zero;
  let mass = zero;
  let moment = zero;
  let stiffness = zero;
  let first = zero;
  let second = zero;
  for (let i: usize = 0, end = bytes(rows.count); i < end; i += 16) {
    const u = sub(mul(f64x2.pmin(sub(v128.load(rows.losses + i), splat(top)), zero), rate), splat(level));
    let p = v128.load(rows.p + i);
    let value: v128;
    let density: v128;
    let curvature: v128;
    if (family == KULLBACK_LEIBLER) {
      // Far below this, products would be subnormal numbers, which are slow.
      density = exp(f64x2.pmax(u, splat(-200)));
      value = sub(density, one);
      curvature = density;
    } else if (family == HELLINGER) {
      const root = div(one, sub(one, u));
      value = mul(u, root);
      density = mul(root, root);
      curvature = mul(add(root, root), density);
    } else if (family == BURG) {
      density = div(one, sub(one, u));
      value = log(density);
      curvature = mul(density, density);
    } else if (family == CHI_SQUARED) {
      density = f64x2.pmax(madd(one, u, splat(0.5)), zero);
      value = sub(mul(density, density), one);
      curvature = v128.and(splat(0.5), f64x2.gt(density, zero));
    } else {
      const power = rows.power;
      const scale = v128.load(rows.scales + i);
      const reach = mul(splat(rows.unit), scale);
      const x = mul(scale, u);
      const least = f64x2.neg(div(p, f64x2.pmax(reach, splat(1e-300))));
      let move = x;
      curvature = mul(reach, scale);
      if (power != 2) {
        const size = magnitudeTo(x, 1 / (power - 1));
        move = v128.bitselect(x, size, splat(-0.0));
        // Above the power 2, the curvature at x = 0 would be infinite.
        curvature = div(mul(curvature, size), mul(splat(power - 1), f64x2.pmax(f64x2.abs(x), splat(1e-6))));
      }
      const isKept = f64x2.gt(move, least);
      move = f64x2.pmax(move, least);
      density = v128.and(madd(p, reach, move), isKept);
      curvature = v128.and(curvature, isKept);
      value = madd(mul(density, u), splat(-rows.unit / power), power == 2 ? mul(move, move) : magnitudeTo(move, power));
      p = one;
    }
    density = mul(p, density);
    curvature = mul(p, curvature);
    v128.store(rows.weights + i, density);
    v128.store(rows.curvatures + i, curvature);
    v128.store(rows.arguments + i, u);
    conjugates = madd(conjugates, p, value);
    mass = add(mass, density);
    moment = madd(moment, density, u);
    stiffness = add(stiffness, curvature);
    first = madd(first, curvature, u);
    second = madd(second, mul(curvature, u), u);
  }
  store<f64>(rows.sums, total(conjugates));
  store<f64>(rows.sums, total(mass), 8);
  store<f64>(rows.sums, total(moment), 16);
  store<f64>(rows.sums, total(stiffness), 24);
  store<f64>(rows.sums, total(first), 32);
  store<f64>(rows.sums, total(second), 40);
}
