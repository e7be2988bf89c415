// Turns a tile of inner products (see kernel-tiles.ts) into kernel values, in place.
import { add, div, madd, mul, splat, sub } from "./lanes";
import { indexAt } from "./sparse";

/** Turns each product into twice·product − (sizes[ids[i]] + the size of its lane). */
export function distanceTile(tile: usize, ids: usize, count: i32, twice: f64, sizes: usize, lanes: usize): void {
  const scale = splat(twice);
  const s0 = v128.load(lanes);
  const s1 = v128.load(lanes, 16);
  const s2 = v128.load(lanes, 32);
  const s3 = v128.load(lanes, 48);
  for (let i = 0; i < count; i++, tile += 64) {
    const size = v128.load64_splat(sizes + (indexAt(ids, i) << 3));
    v128.store(tile, sub(mul(scale, v128.load(tile)), add(size, s0)));
    v128.store(tile, sub(mul(scale, v128.load(tile, 16)), add(size, s1)), 16);
    v128.store(tile, sub(mul(scale, v128.load(tile, 32)), add(size, s2)), 32);
    v128.store(tile, sub(mul(scale, v128.load(tile, 48)), add(size, s3)), 48);
  }
}

/** Raises 2 to each entry, none far above 0. `constants` holds POWER_CONSTANTS of src/linalg/kernel/shape.ts. */
export function powerOfTwoTile(tile: usize, count: i32, constants: usize): void {
  const least = v128.load64_splat(constants);
  const rounder = v128.load64_splat(constants, 8);
  const c0 = v128.load64_splat(constants, 16);
  const c1 = v128.load64_splat(constants, 24);
  const c2 = v128.load64_splat(constants, 32);
  const c3 = v128.load64_splat(constants, 40);
  const c4 = v128.load64_splat(constants, 48);
  for (const end = tile + ((<usize>count) << 6); tile < end; tile += 16) {
    const exponent = f64x2.pmax(v128.load(tile), least);
    const whole = add(exponent, rounder);
    const r = sub(exponent, sub(whole, rounder));
    const square = mul(r, r);
    const even = madd(c0, square, madd(c2, square, c4));
    const odd = mul(r, madd(c1, square, add(c3, square)));
    v128.store(tile, mul(div(add(even, odd), sub(even, odd)), i64x2.shl(whole, 52)));
  }
}

/** Turns each product into (gamma·product + offset)^degree. */
export function polynomialTile(tile: usize, count: i32, gamma: f64, offset: f64, degree: i32): void {
  const scale = splat(gamma);
  const shift = splat(offset);
  for (const end = tile + ((<usize>count) << 6); tile < end; tile += 16) {
    const base = madd(shift, scale, v128.load(tile));
    let power = base;
    for (let bit = 30 - clz(degree); bit >= 0; bit--) {
      power = mul(power, power);
      if ((degree >> bit) & 1) power = mul(power, base);
    }
    v128.store(tile, power);
  }
}
