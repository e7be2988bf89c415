// Short names for two-lane arithmetic. Addresses are in bytes; a vector of odd length ends in a `single` lane.

export function splat(value: f64): v128 {
  return f64x2.splat(value);
}
export function add(a: v128, b: v128): v128 {
  return f64x2.add(a, b);
}
export function sub(a: v128, b: v128): v128 {
  return f64x2.sub(a, b);
}
export function mul(a: v128, b: v128): v128 {
  return f64x2.mul(a, b);
}
export function div(a: v128, b: v128): v128 {
  return f64x2.div(a, b);
}
/** sum + a·b */
export function madd(sum: v128, a: v128, b: v128): v128 {
  return f64x2.add(sum, f64x2.mul(a, b));
}
export function first(pair: v128): f64 {
  return f64x2.extract_lane(pair, 0);
}
export function second(pair: v128): f64 {
  return f64x2.extract_lane(pair, 1);
}
export function total(pair: v128): f64 {
  return first(pair) + second(pair);
}
/** The totals of two pairs, as one pair. */
export function totals(a: v128, b: v128): v128 {
  return add(v128.shuffle<f64>(a, b, 0, 2), v128.shuffle<f64>(a, b, 1, 3));
}
/** The size in bytes of `count` doubles. */
export function bytes(count: i32): usize {
  return (<usize>count) << 3;
}
/** Two doubles, or the last one twice. */
export function get(address: usize, single: bool): v128 {
  return single ? v128.load64_splat(address) : v128.load(address);
}
export function put(address: usize, pair: v128, single: bool): void {
  if (single) v128.store64_lane(address, pair, 0);
  else v128.store(address, pair);
}
