// Sweeps of coordinate descent. A matrix is three integers: the addresses of its starts, indices and values. A dense
// one has no starts, and its stride in place of the indices.
import { bytes } from "./lanes";
import { indexAt, sparseAddRow, sparseDot } from "./sparse";
import { combine, dot } from "./vectors";

function at(vector: usize, i: usize): f64 {
  return load<f64>(vector + (i << 3));
}

function rowDot(matrix: usize, i: usize, v: usize): f64 {
  const starts = indexAt(matrix, 0);
  const indices = indexAt(matrix, 1);
  const values = indexAt(matrix, 2);
  if (!starts) return dot(values + i * (indices << 3), v, <i32>indices);
  return inline.always(sparseDot(v, indices, values, indexAt(starts, i), indexAt(starts, i + 1)));
}

function addRow(out: usize, factor: f64, matrix: usize, i: usize): void {
  const starts = indexAt(matrix, 0);
  const indices = indexAt(matrix, 1);
  const values = indexAt(matrix, 2);
  if (!starts) combine(out, 1, out, factor, values + i * (indices << 3), <i32>indices);
  else inline.always(sparseAddRow(out, factor, indices, values, indexAt(starts, i), indexAt(starts, i + 1)));
}

/** Shuffles a list of integers; the same seed gives the same order. */
export function shuffle(list: usize, count: i32, seed: i32): void {
  let state = <u64>seed;
  for (let k = <usize>count; k > 1; k--) {
    state = state * 6364136223846793005 + 1442695040888963407;
    const other = <usize>(((state >> 32) * <u64>k) >> 32);
    const item = indexAt(list, other);
    store<u32>(list + (other << 2), indexAt(list, k - 1));
    store<u32>(list + ((k - 1) << 2), item);
  }
}

/**
 * Raises the dual objective along each listed row's λ, keeping w = −Mᵀλ/weight. `offsets` holds what b and c add to
 * the losses of the positive and of the negative class; a change of λ moves its own class's by −`own` times as much,
 * and the other's by −`other`. Rows that their loss holds at a bound by more than `margin` leave the list.
 * Returns the new length of the list; `out` gets the largest violation and the sum of the rows' duality gaps.
 */
export function sweepDual(
  out: usize,
  matrix: usize,
  list: usize,
  count: i32,
  y: usize,
  p: usize,
  squares: usize,
  dual: usize,
  w: usize,
  weight: f64,
  low: f64,
  high: f64,
  shift: f64,
  stiffness: f64,
  centre: f64,
  offsets: usize,
  own: f64,
  other: f64,
  margin: f64,
): i32 {
  const compliance = 1 / weight;
  let kept: usize = 0;
  let largest: f64 = 0;
  let gap: f64 = 0;
  for (let k: usize = 0; k < <usize>count; k++) {
    const i = indexAt(list, k);
    const side = (<usize>(at(y, i) < 0)) << 3;
    const mass = at(p, i);
    const old = at(dual, i);
    const rise = rowDot(matrix, i, w) + load<f64>(offsets + side) + shift - stiffness * (old / mass - centre);
    const room = (rise > 0 ? high : low) * mass - old;
    if (room == 0 && abs(rise) > margin) continue;
    store<u32>(list + (kept++ << 2), i);
    if (room == 0 || rise == 0) continue;
    largest = max(largest, abs(rise));
    gap += rise * (stiffness > 0 && abs(rise * mass) < abs(room) * stiffness ? (rise * mass) / (2 * stiffness) : room);
    const free = old + rise / (at(squares, i) * compliance + stiffness / mass + own);
    const next = max(low * mass, min(free, high * mass));
    store<f64>(dual + (i << 3), next);
    addRow(w, (old - next) * compliance, matrix, i);
    store<f64>(offsets + side, load<f64>(offsets + side) - own * (next - old));
    store<f64>(offsets + (side ^ 8), load<f64>(offsets + (side ^ 8)) - other * (next - old));
  }
  store<f64>(out, largest);
  store<f64>(out, gap, 8);
  return <i32>kept;
}

/**
 * Lowers g·d + (Md)ᵀD(Md)/2 + lasso·‖w + d‖₁ + ridge·‖w + d‖²/2 along each listed column, where `columns` is Mᵀ and
 * `target` is w + d. It keeps forces = D·M·d. The intercept follows at its best value: column j pulls it by links[j],
 * and `intercept` holds its change and the reciprocal of its curvature. Returns the sum of curvature × move².
 */
export function sweepPrimal(
  columns: usize,
  list: usize,
  count: i32,
  gradient: usize,
  diagonal: usize,
  links: usize,
  signs: usize,
  curvature: usize,
  forces: usize,
  target: usize,
  intercept: usize,
  lasso: f64,
  ridge: f64,
): f64 {
  const starts = indexAt(columns, 0);
  const indices = indexAt(columns, 1);
  const values = indexAt(columns, 2);
  let energy: f64 = 0;
  for (let k: usize = 0; k < <usize>count; k++) {
    const j = indexAt(list, k);
    const old = at(target, j);
    const slope = at(gradient, j) + rowDot(columns, j, forces) + at(links, j) * at(intercept, 0);
    const pull = at(diagonal, j) * old - slope;
    const next =
      abs(pull) <= lasso || at(signs, j) * pull < 0 ? 0 : (pull - copysign(lasso, pull)) / (at(diagonal, j) + ridge);
    const move = next - old;
    if (move == 0) continue;
    store<f64>(target + (j << 3), next);
    store<f64>(intercept, at(intercept, 0) - move * at(links, j) * at(intercept, 1));
    energy += (at(diagonal, j) + ridge) * move * move;
    for (let e = indexAt(starts, j), end = indexAt(starts, j + 1); e < end; e++) {
      const i = indexAt(indices, e);
      store<f64>(forces + (i << 3), at(forces, i) + move * at(values, e) * at(curvature, i));
    }
  }
  return energy;
}

/** For each listed row j of a sparse matrix, squares[j] = Σ weights·entry² and sums[j] = Σ factors·entry. */
export function listedMoments(
  matrix: usize,
  list: usize,
  count: i32,
  weights: usize,
  factors: usize,
  squares: usize,
  sums: usize,
): void {
  const starts = indexAt(matrix, 0);
  const indices = indexAt(matrix, 1);
  const values = indexAt(matrix, 2);
  for (let k = 0; k < count; k++) {
    const j = indexAt(list, k);
    let square: f64 = 0;
    for (let e = indexAt(starts, j), end = indexAt(starts, j + 1); e < end; e++)
      square += at(values, e) * at(values, e) * at(weights, indexAt(indices, e));
    store<f64>(squares + bytes(<i32>j), square);
    if (factors) store<f64>(sums + bytes(<i32>j), rowDot(matrix, j, factors));
  }
}

/** image = weights·(image + A·v), and out += Aᵀ·image, in one pass over the rows whose weight is not 0. */
export function addNormalProduct(out: usize, matrix: usize, rows: i32, weights: usize, v: usize, image: usize): void {
  for (let i: usize = 0; i < <usize>rows; i++) {
    let force = at(weights, i);
    if (force != 0) {
      force *= at(image, i) + rowDot(matrix, i, v);
      addRow(out, force, matrix, i);
    }
    store<f64>(image + (i << 3), force);
  }
}

/** out += Σ_k u[k]·(row list[k]) */
export function addListedRows(out: usize, matrix: usize, list: usize, count: i32, u: usize): void {
  for (let k: usize = 0; k < <usize>count; k++) if (at(u, k) != 0) addRow(out, at(u, k), matrix, indexAt(list, k));
}

/** out[k] = (row list[k])·v */
export function multiplyListed(out: usize, matrix: usize, list: usize, count: i32, v: usize): void {
  for (let k: usize = 0; k < <usize>count; k++) store<f64>(out + (k << 3), rowDot(matrix, indexAt(list, k), v));
}
