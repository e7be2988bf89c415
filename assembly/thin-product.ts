// out += A·B for a B of few columns, in double or single precision. The sums are kept in doubles.
import { add, bytes } from "./lanes";

/** The rows of B that are used at a time, and stay in the first-level cache. */
const DEPTH = 96;

/** Row-major `out` and B with `width` columns, and an A whose rows lie `stride` bytes apart and their entries `step` bytes. */
@unmanaged
export class ThinProduct {
  out!: usize;
  a!: usize;
  stride!: usize;
  step!: usize;
  b!: usize;
  depth!: i32;
  width!: i32;
}

/** Adds a pair at the given place, as far as it lies within a row of `width` bytes. */
function addPair(row: usize, place: usize, width: usize, pair: v128): void {
  if (place + 16 <= width) v128.store(row + place, add(v128.load(row + place), pair));
  else if (place < width) v128.store64_lane(row + place, add(v128.load64_zero(row + place), pair), 0);
}

function addLanes<T>(row: usize, place: usize, width: usize, left: v128, right: v128): void {
  if (sizeof<T>() == 8) {
    addPair(row, place, width, left);
    addPair(row, place + 16, width, right);
  } else {
    addPair(row, place, width, f64x2.promote_low_f32x4(left));
    addPair(row, place + 16, width, f64x2.promote_low_f32x4(v128.shuffle<f64>(left, left, 1, 1)));
    addPair(row, place + 32, width, f64x2.promote_low_f32x4(right));
    addPair(row, place + 48, width, f64x2.promote_low_f32x4(v128.shuffle<f64>(right, right, 1, 1)));
  }
}

function addTimes<T>(sum: v128, a: v128, b: v128): v128 {
  return v128.add<T>(sum, v128.mul<T>(a, b));
}

/** Four rows by two vectors of lanes stay in registers. Lanes past the last column read the next row, and are dropped. */
function addRows<T>(product: ThinProduct, from: i32, to: i32): void {
  const step = product.step;
  const width = bytes(product.width);
  const line = <usize>product.width * sizeof<T>();
  for (let k = 0; k < product.depth; k += DEPTH)
    for (let i = from; i < to; i += 4) {
      const second = i + 1 < to ? product.stride : 0;
      const third = i + 2 < to ? second + second : 0;
      const fourth = i + 3 < to ? second + third : 0;
      const first = product.a + <usize>i * product.stride + <usize>k * step;
      const end = first + <usize>min(DEPTH, product.depth - k) * step;
      const out = product.out + <usize>i * width;
      for (let lane: usize = 0; lane < line; lane += 32) {
        let c00 = f64x2.splat(0);
        let c01 = c00;
        let c10 = c00;
        let c11 = c00;
        let c20 = c00;
        let c21 = c00;
        let c30 = c00;
        let c31 = c00;
        for (let a = first, b = product.b + <usize>k * line + lane; a != end; a += step, b += line) {
          const left = v128.load(b);
          const right = v128.load(b, 16);
          let entry = v128.load_splat<T>(a);
          c00 = addTimes<T>(c00, entry, left);
          c01 = addTimes<T>(c01, entry, right);
          entry = v128.load_splat<T>(a + second);
          c10 = addTimes<T>(c10, entry, left);
          c11 = addTimes<T>(c11, entry, right);
          entry = v128.load_splat<T>(a + third);
          c20 = addTimes<T>(c20, entry, left);
          c21 = addTimes<T>(c21, entry, right);
          entry = v128.load_splat<T>(a + fourth);
          c30 = addTimes<T>(c30, entry, left);
          c31 = addTimes<T>(c31, entry, right);
        }
        const place = lane * (8 / sizeof<T>());
        addLanes<T>(out, place, width, c00, c01);
        if (i + 1 < to) addLanes<T>(out + width, place, width, c10, c11);
        if (i + 2 < to) addLanes<T>(out + 2 * width, place, width, c20, c21);
        if (i + 3 < to) addLanes<T>(out + 3 * width, place, width, c30, c31);
      }
    }
}

/** On the rows `from` to `to` − 1 of A. */
export function addThinProduct(product: ThinProduct, isSingle: bool, from: i32, to: i32): void {
  if (isSingle) addRows<f32>(product, from, to);
  else addRows<f64>(product, from, to);
}

/**
 * Writes factor·a in single precision, for an even count, where that is at most about 1. Adding and taking away 2⁻¹⁰ drops
 * what is so small that its products would be subnormal numbers, which are slow.
 */
export function toSingles(out: usize, factor: f64, a: usize, count: i32): void {
  const scale = f64x2.splat(factor);
  const shift = f64x2.splat(1.0 / 1024);
  for (const end = a + bytes(count); a < end; a += 16, out += 8)
    v128.store64_lane(out, f32x4.demote_f64x2_zero(f64x2.sub(add(f64x2.mul(scale, v128.load(a)), shift), shift)), 0);
}
