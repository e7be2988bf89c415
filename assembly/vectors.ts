import { add, bytes, first, get, madd, mul, put, second, splat, sub, total } from "./lanes";

export function dot(a: usize, b: usize, count: i32): f64 {
  const end = bytes(count);
  let s0 = splat(0);
  let s1 = s0;
  let i: usize = 0;
  for (; i + 32 <= end; i += 32) {
    s0 = madd(s0, v128.load(a + i), v128.load(b + i));
    s1 = madd(s1, v128.load(a + i, 16), v128.load(b + i, 16));
  }
  let sum = total(add(s0, s1));
  for (; i < end; i += 8) sum += load<f64>(a + i) * load<f64>(b + i);
  return sum;
}

/** Σ |a|·|b| */
export function absoluteDot(a: usize, b: usize, count: i32): f64 {
  const end = bytes(count);
  let sum = splat(0);
  let i: usize = 0;
  for (; i + 16 <= end; i += 16) sum = add(sum, f64x2.abs(mul(v128.load(a + i), v128.load(b + i))));
  return total(sum) + (i < end ? abs(load<f64>(a + i) * load<f64>(b + i)) : 0);
}

/** out = α·a + β·b */
export function combine(out: usize, alpha: f64, a: usize, beta: f64, b: usize, count: i32): void {
  const end = bytes(count);
  const left = splat(alpha);
  const right = splat(beta);
  let i: usize = 0;
  for (; i + 16 <= end; i += 16) v128.store(out + i, madd(mul(left, v128.load(a + i)), right, v128.load(b + i)));
  if (i < end) store<f64>(out + i, alpha * load<f64>(a + i) + beta * load<f64>(b + i));
}

/** out = α·a */
export function scale(out: usize, alpha: f64, a: usize, count: i32): void {
  const end = bytes(count);
  for (let i: usize = 0; i < end; i += 16) put(out + i, mul(splat(alpha), v128.load(a + i)), i + 8 == end);
}

/** out = a·b, element by element. */
export function multiplyElements(out: usize, a: usize, b: usize, count: i32): void {
  const end = bytes(count);
  for (let i: usize = 0; i < end; i += 16) put(out + i, mul(v128.load(a + i), v128.load(b + i)), i + 8 == end);
}

export function copy(out: usize, a: usize, count: i32): void {
  memory.copy(out, a, bytes(count));
}

export function clear(out: usize, count: i32): void {
  memory.fill(out, 0, bytes(count));
}

export function largestMagnitude(a: usize, count: i32): f64 {
  const end = bytes(count);
  let largest = splat(0);
  for (let i: usize = 0; i < end; i += 16) largest = f64x2.pmax(largest, f64x2.abs(get(a + i, i + 8 == end)));
  return max(first(largest), second(largest));
}

/** out += a·b, element by element. */
export function addProducts(out: usize, a: usize, b: usize, count: i32): void {
  const end = bytes(count);
  for (let i: usize = 0; i < end; i += 16)
    put(out + i, madd(v128.load(out + i), v128.load(a + i), v128.load(b + i)), i + 8 == end);
}

/** out = α·from − a·b, element by element. */
export function subtractProducts(out: usize, alpha: f64, from: usize, a: usize, b: usize, count: i32): void {
  const end = bytes(count);
  for (let i: usize = 0; i < end; i += 16)
    put(out + i, sub(mul(splat(alpha), v128.load(from + i)), mul(v128.load(a + i), v128.load(b + i))), i + 8 == end);
}

export function sumOfMagnitudes(a: usize, count: i32): f64 {
  const end = bytes(count);
  let sum = splat(0);
  let i: usize = 0;
  for (; i + 16 <= end; i += 16) sum = add(sum, f64x2.abs(v128.load(a + i)));
  return total(sum) + (i < end ? abs(load<f64>(a + i)) : 0);
}

/** out = √(a₊), element by element. Returns its sum. */
export function roots(out: usize, a: usize, count: i32): f64 {
  const end = bytes(count);
  for (let i: usize = 0; i < end; i += 16)
    put(out + i, f64x2.sqrt(f64x2.pmax(splat(0), get(a + i, i + 8 == end))), i + 8 == end);
  return sumOfMagnitudes(out, count);
}

/** Copies `count` doubles, which lie the given numbers of doubles apart. */
export function copyStrided(out: usize, outStep: i32, a: usize, step: i32, count: i32): void {
  for (let i = 0; i < count; i++, out += bytes(outStep), a += bytes(step)) store<f64>(out, load<f64>(a));
}
