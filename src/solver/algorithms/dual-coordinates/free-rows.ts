import { gather } from "../../../linalg/arrays.js";
import { type Steps, WORK_PER_STEP } from "../../../linalg/steps.js";
import { Vector } from "../../../linalg/vector.js";
import { SLOW } from "../patience.js";
import type { DualPoint } from "./dual-point.js";

/**
 * Conjugate gradients on those of the given rows whose λ is strictly inside its box. A λ that reaches a bound stays
 * there. It ends when the residual has shrunk by `reduction`, their duality gap is `enough`, or bounds keep cutting the
 * steps short. Returns the rounds.
 */
export function* solveFreeRows(
  state: DualPoint,
  rows: Int32Array,
  reduction: number,
  rounds: number,
  enough: number,
): Steps<number> {
  const { problem, layout, weight } = state;
  const { workspace, matrix } = problem;
  const { simd } = workspace;
  const { stiffness, centre } = state.shape;
  const [low, high] = state.separable.loss.slopes;
  const [own, other] = state.responses;
  const all = state.dual.values;
  const free = rows.filter((i) => all[i] > low * problem.p[i] && all[i] < high * problem.p[i]);
  const count = free.length;
  const [dual, p] = [gather(all, free), gather(problem.p, free)];
  const sides = Uint8Array.from(free, (i) => +(state.signs[i] < 0));
  const inverses = gather(state.squares.values, free).map(
    (square, k) => 1 / (square / weight + stiffness / p[k] + own),
  );
  const list = workspace.storeIntegers(free);
  const [directions, products] = Vector.several(workspace, 2, count);
  const change = Vector.zeros(workspace, matrix.cols);
  const [direction, product, offsets] = [directions.values, products.values, state.offsets.values];
  const multiplyFreeRows = (v: Vector) => simd.multiplyListed(products.address, layout, list, count, v.address);
  multiplyFreeRows(state.w);
  const gradient = product.map(
    (value, k) => value + offsets[sides[k]] + state.shifts[free[k]] - stiffness * (dual[k] / p[k] - centre),
  );

  const roundsPerStep = Math.ceil(WORK_PER_STEP / ((2 * SLOW * count * matrix.entries) / matrix.rows));
  const sums = new Float64Array(2);
  let round = 0;
  for (let first = 0, curvature = Infinity, cuts = 0; round < rounds && cuts <= 4 + round / 2; round++) {
    // Hestenes and Stiefel's rule keeps the direction conjugate to the last one even after a step that was cut short.
    let energy = 0;
    let overlap = 0;
    let gap = 0;
    for (let k = 0; k < count; k++) {
      energy += inverses[k] * gradient[k] * gradient[k];
      if (inverses[k] > 0) gap += gradient[k] * ((gradient[k] > 0 ? high : low) * p[k] - dual[k]);
      overlap += inverses[k] * gradient[k] * product[k];
    }
    first ||= energy;
    if (energy <= reduction ** 2 * first || gap <= enough) break;
    const beta = Math.max(0, -overlap / curvature);
    let slope = 0;
    sums.fill(0);
    for (let k = 0; k < count; k++) {
      direction[k] = inverses[k] > 0 ? inverses[k] * gradient[k] + beta * direction[k] : 0;
      slope += direction[k] * gradient[k];
      sums[sides[k]] += direction[k];
    }
    simd.addListedRows(change.fill(0).address, layout, list, count, directions.address);
    multiplyFreeRows(change);
    const moves = [own * sums[0] + other * sums[1], own * sums[1] + other * sums[0]];
    let longest = Infinity;
    let blocking = -1;
    curvature = 0;
    for (let k = 0; k < count; k++) {
      product[k] = product[k] / weight + moves[sides[k]] + (stiffness * direction[k]) / p[k];
      curvature += product[k] * direction[k];
      const room = ((direction[k] > 0 ? high : low) * p[k] - dual[k]) / direction[k];
      if (direction[k] !== 0 && room < longest) {
        longest = room;
        blocking = k;
      }
    }
    const step = Math.min(slope / curvature, longest);
    if (!(step >= 0 && step < Infinity)) break;
    for (let k = 0; k < count; k++) {
      dual[k] += step * direction[k];
      gradient[k] -= step * product[k];
    }
    state.w.add(-step / weight, change);
    for (const side of [0, 1]) offsets[side] -= step * moves[side];
    if (step === longest) {
      dual[blocking] = (direction[blocking] > 0 ? high : low) * p[blocking];
      inverses[blocking] = 0;
      cuts++;
    }
    if ((round + 1) % roundsPerStep === 0) yield;
  }
  for (let k = 0; k < count; k++) state.dual.set(free[k], Math.max(low * p[k], Math.min(high * p[k], dual[k])));
  return round;
}
