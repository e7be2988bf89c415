// SMO's inner loop. Minimises ½uᵀQu + Σ φ_i(u_i) over a box by moving two variables of one group at a time, which keeps each group's
// sum. Q and the gradient are in single precision: the caller scales both to about 1, and checks the outcome in double.
import { bytes } from "./lanes";
import { PairProblem } from "./pair-problem";

/** Added to the gradient of a variable that cannot move. It is finite, since an index is kept in the low bits. */
const BLOCKED: f32 = 1e30;
/** The low bits of a float that hold its place in a block of 256. Choosing a pair needs none of them. */
const PLACE_BITS = 255;
const BLOCK: usize = 1024;
/** A step goes this far past the minimum along its pair, which takes about a quarter fewer steps. */
const OVER_RELAXATION = 1.4;

let matrix: usize;
let rowBytes: usize;
let gradient: usize;
let curvature: usize;
let riseMask: usize;
let fallMask: usize;
let values: usize;
let lows: usize;
let highs: usize;
let softness: usize;
/** The byte offset of the variable that the last search found. */
let found: usize;
/** The violation that the last update left. */
let lastViolation: f32;

function greatest(lanes: v128): f32 {
  const half = f32x4.pmax(lanes, v128.shuffle<f32>(lanes, lanes, 2, 3, 0, 1));
  return max(f32x4.extract_lane(half, 0), f32x4.extract_lane(half, 1));
}

function tagged(lanes: v128, places: v128, mask: v128): v128 {
  return v128.or(v128.and(lanes, mask), places);
}

/** Notes the best of a block if it beats `best`, and returns the better one. */
function better(best: f32, lanes: v128, block: usize): f32 {
  const top = greatest(lanes);
  if (!(top > best)) return best;
  found = block + ((<usize>(reinterpret<i32>(top) & PLACE_BITS)) << 2);
  return top;
}

/** gradient += step·(rising − falling) on a range; finds the variable there whose rise most violates the KKT conditions. */
function update(from: usize, to: usize, step: f32, rising: usize, falling: usize): void {
  const factor = f32x4.splat(step);
  const mask = i32x4.splat(~PLACE_BITS);
  const four = i32x4.splat(4);
  const slopes = gradient;
  const rises = riseMask;
  const falls = fallMask;
  let best = -BLOCKED;
  let highest = f32x4.splat(-BLOCKED);
  for (let block = from; block < to; block += BLOCK) {
    let places = i32x4(0, 1, 2, 3);
    let tops = f32x4.splat(-BLOCKED);
    for (let k = block, end = min(to, block + BLOCK); k < end; k += 16) {
      const change = f32x4.mul(factor, f32x4.sub(v128.load(rising + k), v128.load(falling + k)));
      const slope = f32x4.add(v128.load(slopes + k), change);
      v128.store(slopes + k, slope);
      tops = f32x4.pmax(tops, tagged(f32x4.sub(v128.load(rises + k), slope), places, mask));
      highest = f32x4.pmax(highest, f32x4.add(v128.load(falls + k), slope));
      places = i32x4.add(places, four);
    }
    best = better(best, tops, block);
  }
  lastViolation = best + greatest(highest);
}

/** Finds the variable whose fall gains most beside the rise of variable i, to second order. False if none gains. */
function findPartner(from: usize, to: usize, i: usize, row: usize): bool {
  const mine = v128.load32_splat(gradient + i);
  const myCurvature = v128.load32_splat(curvature + i);
  const flat = f32x4.splat(1e-7);
  const zero = f32x4.splat(0);
  const mask = i32x4.splat(~PLACE_BITS);
  const four = i32x4.splat(4);
  const slopes = gradient;
  const curvatures = curvature;
  const falls = fallMask;
  let best: f32 = 1e-37;
  for (let block = from; block < to; block += BLOCK) {
    let places = i32x4(0, 1, 2, 3);
    let tops = zero;
    for (let k = block, end = min(to, block + BLOCK); k < end; k += 16) {
      const gain = f32x4.pmax(f32x4.add(f32x4.sub(v128.load(slopes + k), mine), v128.load(falls + k)), zero);
      const cross = v128.load(row + k);
      const pairCurvature = f32x4.sub(f32x4.add(myCurvature, v128.load(curvatures + k)), f32x4.add(cross, cross));
      // As integers, the tagged zeros are not slow subnormal numbers.
      tops = i32x4.max_s(tops, tagged(f32x4.div(f32x4.mul(gain, gain), f32x4.pmax(pairCurvature, flat)), places, mask));
      places = i32x4.add(places, four);
    }
    best = better(best, tops, block);
  }
  return best > 1e-37;
}

/** The distances from u + move to the ends of its interval, each widened so that its logarithm is finite. */
function below(k: usize, move: f64): f64 {
  return max(load<f64>(values + 2 * k) - load<f64>(lows + 2 * k) + move, 0) + load<f64>(softness + 2 * k);
}
function above(k: usize, move: f64): f64 {
  return max(load<f64>(highs + 2 * k) - load<f64>(values + 2 * k) - move, 0) + load<f64>(softness + 2 * k);
}

/** How much a move adds to ln(below) − ln(above), the slope of an entropy. An end at infinity adds nothing. */
function entropySlope(k: usize, move: f64): f64 {
  const lower = below(k, 0) < Infinity ? below(k, move) / below(k, 0) : 1;
  return Math.log(above(k, 0) < Infinity ? (lower * above(k, 0)) / above(k, move) : lower);
}

function entropyCurvature(k: usize, move: f64): f64 {
  return 1 / below(k, move) + 1 / above(k, move);
}

/** Where the slope along the pair has nearly vanished, by Newton's method inside a bracket. */
function entropyStep(i: usize, j: usize, gain: f64, pairCurvature: f64, room: f64, entropy: f64): f64 {
  let low: f64 = 0;
  let high = min(room, gain / pairCurvature);
  let step = high;
  for (let round = 0; round < 40; round++) {
    const slope = pairCurvature * step - gain + entropy * (entropySlope(i, step) - entropySlope(j, -step));
    if (abs(slope) < 0.02 * gain || (slope < 0 && round == 0)) return step;
    if (slope < 0) low = step;
    else high = step;
    if (round == 0) step = 0;
    const change = round == 0 ? gain : -slope;
    const next = step + change / (pairCurvature + entropy * (entropyCurvature(i, step) + entropyCurvature(j, -step)));
    step = next > low && next < high ? next : high - 0.2 * (high - low);
  }
  return low;
}

function refresh(k: usize, entropy: f64): void {
  const value = load<f64>(values + 2 * k);
  store<f32>(riseMask + k, value < load<f64>(highs + 2 * k) ? 0 : -BLOCKED);
  store<f32>(fallMask + k, value > load<f64>(lows + 2 * k) ? 0 : -BLOCKED);
  // Near an end an entropy flattens so fast that its true curvature would hide a good step.
  const own = entropy > 0 ? min(entropy * entropyCurvature(k, 0), 16) : 0;
  store<f32>(curvature + k, load<f32>(matrix + (k >> 2) * rowBytes + k) + <f32>own);
}

function move(k: usize, step: f64, end: f64, entropy: f64): void {
  if (entropy > 0) store<f32>(gradient + k, load<f32>(gradient + k) + <f32>(entropy * entropySlope(k, step)));
  const value = load<f64>(values + 2 * k);
  store<f64>(values + 2 * k, abs(step) >= abs(end - value) ? end : value + step);
  refresh(k, entropy);
}

/**
 * Takes up to `limit` steps, and returns the violation that is left, or 0 if no step can reduce it. The groups are
 * the variables before and after `split`; it and `size` are multiples of four.
 */
export function movePairs(problem: PairProblem, size: i32, split: i32, entropy: f64, target: f64, limit: i32): f64 {
  matrix = problem.matrix;
  rowBytes = bytes(problem.stride) >> 1;
  gradient = problem.gradient;
  curvature = problem.curvature;
  riseMask = problem.riseMask;
  fallMask = problem.fallMask;
  values = problem.values;
  lows = problem.lows;
  highs = problem.highs;
  softness = problem.softness;
  const width = bytes(size) >> 1;
  const middle = bytes(split) >> 1;
  for (let k: usize = 0; k < width; k += 4) refresh(k, entropy);

  let step: f64 = 0;
  let rising = matrix;
  let falling = matrix;
  let violation: f64 = 0;
  for (let taken = 0; ; taken++) {
    update(0, middle, <f32>step, rising, falling);
    const firstViolation = lastViolation;
    const firstFound = found;
    update(middle, width, <f32>step, rising, falling);
    const inFirst = firstViolation >= lastViolation;
    violation = <f64>max(firstViolation, lastViolation);
    if (!(violation > target) || taken == limit) break;

    const i = inFirst ? firstFound : found;
    rising = matrix + (i >> 2) * rowBytes;
    if (!findPartner(inFirst ? 0 : middle, inFirst ? middle : width, i, rising)) return 0;
    const j = found;
    falling = matrix + (j >> 2) * rowBytes;
    const gain = <f64>load<f32>(gradient + j) - <f64>load<f32>(gradient + i);
    const pairCurvature = max(
      <f64>load<f32>(rising + i) + <f64>load<f32>(falling + j) - 2 * <f64>load<f32>(rising + j),
      1e-7,
    );
    const top = load<f64>(highs + 2 * i);
    const bottom = load<f64>(lows + 2 * j);
    const room = min(top - load<f64>(values + 2 * i), load<f64>(values + 2 * j) - bottom);
    step =
      entropy > 0
        ? entropyStep(i, j, gain, pairCurvature, room, entropy)
        : min((OVER_RELAXATION * gain) / pairCurvature, room);
    move(i, step, top, entropy);
    move(j, -step, bottom, entropy);
  }
  return violation;
}
