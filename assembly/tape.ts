// Runs a recorded list of vector passes. src/conic/tape.ts writes them and describes the encoding.
import { add, bytes, div, mul, put, splat, total } from "./lanes";

enum Operation {
  Assign,
  Add,
  Reduce,
  Invert,
  Gather,
  Scatter,
}

const INSTRUCTION_SIZE: usize = 64;
const bases = memory.data(32, 4);

/** An operand is a byte offset, with the number of its base in the low three bits. */
function resolve(at: usize): usize {
  const operand = load<u32>(at);
  return load<u32>(bases + ((operand & 7) << 2)) + (operand & ~7);
}

function product(factors: i32, scale: v128, a: usize, b: usize, c: usize, i: usize): v128 {
  let result = scale;
  if (factors > 0) result = mul(result, v128.load(a + i));
  if (factors > 1) result = mul(result, v128.load(b + i));
  if (factors > 2) result = mul(result, v128.load(c + i));
  return result;
}

/** out (+)= first product (+ second product). The counts of factors are constants once this is inlined. */
function pass(at: usize, adding: bool, first: i32, second: i32, k0: v128, k1: v128): void {
  const end = bytes(load<i32>(at, 4));
  const out = resolve(at + 8);
  const a0 = resolve(at + 20);
  const b0 = first > 1 ? resolve(at + 24) : 0;
  const c0 = first > 2 ? resolve(at + 28) : 0;
  const a1 = second > 0 ? resolve(at + 36) : 0;
  const b1 = second > 1 ? resolve(at + 40) : 0;
  const c1 = second > 2 ? resolve(at + 44) : 0;
  for (let i: usize = 0; i < end; i += 16) {
    let value = product(first, k0, a0, b0, c0, i);
    if (second >= 0) value = add(value, product(second, k1, a1, b1, c1, i));
    if (adding) value = add(value, v128.load(out + i));
    put(out + i, value, i + 8 == end);
  }
}

function passWith(at: usize, adding: bool, first: i32, second: i32, k0: v128, k1: v128): void {
  if (second < 0) pass(at, adding, first, -1, k0, k1);
  else if (second == 0 || first == 0) pass(at, adding, first, 0, k0, k1);
  else if (second == 1 || first == 1) pass(at, adding, first, 1, k0, k1);
  else if (second == 2 || first == 2) pass(at, adding, first, 2, k0, k1);
  else pass(at, adding, first, 3, k0, k1);
}

function anyPass(at: usize, adding: bool, first: i32, second: i32, k0: v128, k1: v128): void {
  if (first == 0) passWith(at, adding, 0, second, k0, k1);
  else if (first == 1) passWith(at, adding, 1, second, k0, k1);
  else if (first == 2) passWith(at, adding, 2, second, k0, k1);
  else passWith(at, adding, 3, second, k0, k1);
}

function sumOf(at: usize, factors: i32, zero: v128): f64 {
  const end = bytes(load<i32>(at, 4));
  const a = resolve(at + 20);
  const b = resolve(at + 24);
  const c = resolve(at + 28);
  let even = zero;
  let odd = zero;
  let i: usize = 0;
  for (; i + 32 <= end; i += 32) {
    even = add(even, product(factors - 1, v128.load(a + i), b, c, 0, i));
    odd = add(odd, product(factors - 1, v128.load(a + i, 16), b, c, 0, i + 16));
  }
  let sum = total(add(even, odd));
  for (; i < end; i += 8) sum += f64x2.extract_lane(product(factors - 1, v128.load(a + i), b, c, 0, i), 0);
  return sum;
}

function reduce(at: usize, factors: i32): f64 {
  if (factors == 0) return <f64>load<i32>(at, 4);
  if (factors == 1) return sumOf(at, 1, splat(0));
  return factors == 2 ? sumOf(at, 2, splat(0)) : sumOf(at, 3, splat(0));
}

function move(at: usize, operation: i32): void {
  const end = bytes(load<i32>(at, 4));
  const out = resolve(at + 8);
  const source = resolve(at + 20);
  if (operation == Operation.Invert) {
    for (let i: usize = 0; i < end; i += 16) put(out + i, div(splat(1), v128.load(source + i)), i + 8 == end);
    return;
  }
  const indices = resolve(at + 24);
  for (let i: usize = 0; i < end; i += 8) {
    const place = bytes(load<i32>(indices + (i >> 1)));
    if (operation == Operation.Gather) store<f64>(out + i, load<f64>(source + place));
    else store<f64>(out + place, load<f64>(out + place) + load<f64>(source + i));
  }
}

function execute(at: usize): void {
  const operation = <i32>load<u8>(at);
  const first = <i32>load<i8>(at, 1);
  const second = <i32>load<i8>(at, 2);
  const k0 = load<f64>(at, 48) * load<f64>(resolve(at + 16));
  const k1 = load<f64>(at, 56) * load<f64>(resolve(at + 32));
  if (operation == Operation.Assign) anyPass(at, false, first, second, splat(k0), splat(k1));
  else if (operation == Operation.Add) anyPass(at, true, first, second, splat(k0), splat(k1));
  else if (operation == Operation.Reduce) {
    const out = resolve(at + 8);
    store<f64>(out, load<f64>(out) + k0 * reduce(at, first));
  } else move(at, operation);
}

const one = memory.data<f64>([1]);

/** Base 0 is address 0, bases 1 to 5 are the arguments, and base 7 is a cell that holds 1. */
export function runTape(
  tape: usize,
  count: i32,
  base1: usize,
  base2: usize,
  base3: usize,
  base4: usize,
  base5: usize,
): void {
  store<usize>(bases, base1, 4);
  store<usize>(bases, base2, 8);
  store<usize>(bases, base3, 12);
  store<usize>(bases, base4, 16);
  store<usize>(bases, base5, 20);
  store<usize>(bases, one, 28);
  for (let k = 0; k < count; k++) execute(tape + <usize>k * INSTRUCTION_SIZE);
}
