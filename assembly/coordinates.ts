// Sweeps of coordinate descent, in random order, since a fixed one is very slow on columns with a common component.
import { DualSweep } from "./dual-sweep";
import { bytes } from "./lanes";
import { PrimalSweep } from "./primal-sweep";
import { addRow, at, rowDot } from "./rows";
import { indexAt, sparseAddRow, sparseDot } from "./sparse";

/** Rows are visited in runs of neighbours, which the processor fetches ahead. */
const RUN = 32;
/** Each step goes a little past the minimum along its coordinate. */
const RELAXATION = 1.3;

/** Orders the runs that cover `count` places, by the seed alone. Returns the places in them, which may be a few more. */
function shuffleRuns(order: usize, count: i32, seed: i32): i32 {
  const runs = (count + RUN - 1) / RUN;
  let state = <u64>seed;
  for (let k: usize = 0; k < <usize>runs; k++) {
    state = state * 6364136223846793005 + 1442695040888963407;
    const other = <usize>(((state >> 32) * <u64>(k + 1)) >> 32);
    store<u32>(order + (k << 2), indexAt(order, other));
    store<u32>(order + (other << 2), k);
  }
  return runs * RUN;
}

function placeOf(order: usize, visit: i32): usize {
  return indexAt(order, visit / RUN) * RUN + (visit % RUN);
}

/**
 * Raises the dual objective along the λ of the first `count` listed rows, keeping w = −Mᵀλ/weight. A change of λ moves
 * its own class's offset by −`own` times as much, and the other's by −`other`. Rows whose gradient holds them at a bound
 * by more than `margin` leave the list. Returns its new length.
 */
export function sweepDual(
  problem: DualSweep,
  count: i32,
  seed: i32,
  weight: f64,
  own: f64,
  other: f64,
  margin: f64,
): i32 {
  const matrix = problem.matrix;
  const list = problem.list;
  const runs = problem.runs;
  const p = problem.p;
  const dual = problem.dual;
  const w = problem.w;
  const offsets = problem.offsets;
  const low = problem.low;
  const high = problem.high;
  const stiffness = problem.stiffness;
  const inverseWeight = 1 / weight;
  let largest: f64 = 0;
  let gap: f64 = 0;
  for (let visit = 0, visits = shuffleRuns(runs, count, seed); visit < visits; visit++) {
    const k = placeOf(runs, visit);
    if (k >= <usize>count) continue;
    const i = indexAt(list, k);
    const side = (<usize>(at(problem.signs, i) < 0)) << 3;
    const mass = at(p, i);
    const old = at(dual, i);
    const gradient =
      rowDot(matrix, i, w) +
      load<f64>(offsets + side) +
      at(problem.shifts, i) -
      stiffness * (old / mass - problem.centre);
    const room = (gradient > 0 ? high : low) * mass - old;
    if (room == 0 && abs(gradient) > margin) store<i32>(list + (k << 2), -1);
    if (room == 0 || gradient == 0) continue;
    largest = max(largest, abs(gradient));
    gap +=
      gradient *
      (stiffness > 0 && abs(gradient * mass) < abs(room) * stiffness ? (gradient * mass) / (2 * stiffness) : room);
    const free = old + gradient / ((at(problem.squares, i) * inverseWeight) / RELAXATION + stiffness / mass + own);
    const next = max(low * mass, min(free, high * mass));
    store<f64>(dual + (i << 3), next);
    addRow(w, (old - next) * inverseWeight, matrix, i);
    store<f64>(offsets + side, load<f64>(offsets + side) - own * (next - old));
    store<f64>(offsets + (side ^ 8), load<f64>(offsets + (side ^ 8)) - other * (next - old));
  }
  store<f64>(problem.out, largest);
  store<f64>(problem.out, gap, 8);
  let kept: usize = 0;
  for (let k: usize = 0; k < <usize>count; k++) {
    const i = load<i32>(list + (k << 2));
    store<i32>(list + (kept << 2), i);
    kept += <usize>(i >= 0);
  }
  return <i32>kept;
}

/** Lowers the model along each weight. Returns the sum of curvature × move². */
export function sweepPrimal(model: PrimalSweep, count: i32, seed: i32): f64 {
  const starts = model.starts;
  const indices = model.indices;
  const values = model.values;
  const order = model.order;
  const links = model.links;
  const image = model.image;
  const target = model.target;
  const intercept = model.intercept;
  const lasso = model.lasso;
  const ridge = model.ridge;
  let energy: f64 = 0;
  for (let visit = 0, visits = shuffleRuns(order, count, seed); visit < visits; visit++) {
    const k = placeOf(order, visit);
    if (k >= <usize>count) continue;
    const from = indexAt(starts, k);
    const to = indexAt(starts, k + 1);
    const old = at(target, k);
    const product = inline.always(sparseDot(image, indices, values, from, to));
    const curvature = at(model.diagonal, k) / RELAXATION;
    const correlation = curvature * old - (at(model.slopes, k) + product + at(links, k) * at(intercept, 0));
    const next =
      abs(correlation) <= lasso || at(model.signs, k) * correlation < 0
        ? 0
        : (correlation - copysign(lasso, correlation)) / (curvature + ridge);
    const move = next - old;
    if (move == 0) continue;
    store<f64>(target + (k << 3), next);
    store<f64>(intercept, at(intercept, 0) - move * at(links, k) * at(intercept, 1));
    energy += (curvature + ridge) * move * move;
    inline.always(sparseAddRow(image, move, indices, values, from, to));
  }
  return energy;
}

/**
 * Copies the listed rows of a sparse matrix, with each entry times its column's scale, and without those that become 0.
 * `squares` gets the squared length of each copy. Both matrices are given as in rows.ts.
 */
export function copyScaledRows(
  out: usize,
  squares: usize,
  matrix: usize,
  list: usize,
  count: i32,
  scales: usize,
): void {
  const outStarts = indexAt(out, 0);
  const outIndices = indexAt(out, 1);
  const outValues = indexAt(out, 2);
  const starts = indexAt(matrix, 0);
  const indices = indexAt(matrix, 1);
  const values = indexAt(matrix, 2);

  let size: usize = 0;
  store<u32>(outStarts, 0);
  for (let k = 0; k < count; k++) {
    const row = indexAt(list, k);
    let square: f64 = 0;
    for (let e = indexAt(starts, row), end = indexAt(starts, row + 1); e < end; e++) {
      const index = indexAt(indices, e);
      const entry = at(values, e) * at(scales, index);
      store<u32>(outIndices + (size << 2), index);
      store<f64>(outValues + (size << 3), entry);
      size += <usize>(reinterpret<u64>(entry) << 1 != 0);
      square += entry * entry;
    }
    store<u32>(outStarts + ((<usize>k) << 2), size, 4);
    store<f64>(squares + bytes(k), square);
  }
}
