import { gather } from "../../../linalg/arrays.js";
import { type Steps, WORK_PER_STEP } from "../../../linalg/steps.js";
import { SLOW } from "../patience.js";
import type { DualPoint } from "./dual-point.js";

/**
 * Conjugate gradients on those of the given rows whose λ is strictly inside its box. A λ that reaches a bound stays
 * there. It ends when the residual has shrunk by `reduction`, their duality gap is `enough`, or bounds keep cutting the steps short. Returns the rounds.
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
  const { simd, top } = workspace;
  const { stiffness, centre } = state.shape;
  const [low, high] = state.separable.loss.slopes;
  const [own, other] = state.responses;
  const all = workspace.view(state.dual, matrix.rows);
  const free = rows.filter((i) => all[i] > low * problem.p[i] && all[i] < high * problem.p[i]);
  const count = free.length;
  const [dual, p] = [gather(all, free), gather(problem.p, free)];
  const sides = Uint8Array.from(free, (i) => +(state.signs[i] < 0));
  const inverses = gather(workspace.view(state.squares, matrix.rows), free).map(
    (square, k) => 1 / (square / weight + stiffness / p[k] + own),
  );
  const list = workspace.storeIntegers(free);
  const [directionAt, productAt, change] = [
    workspace.vector(count),
    workspace.vector(count),
    workspace.vector(matrix.cols),
  ];
  const [direction, product] = [workspace.view(directionAt, count), workspace.view(productAt, count)];
  const offsets = workspace.view(state.offsets, 2);
  simd.multiplyListed(productAt, layout, list, count, state.w);
  const rises = product.map(
    (value, k) => value + offsets[sides[k]] + state.shifts[free[k]] - stiffness * (dual[k] / p[k] - centre),
  );

  const roundsPerStep = Math.ceil(WORK_PER_STEP / ((2 * SLOW * count * matrix.entries) / matrix.rows));
  const sums = new Float64Array(2);
  let round = 0;
  for (let first = 0, bend = Infinity, cuts = 0; round < rounds && cuts <= 4 + round / 2; round++) {
    // Hestenes and Stiefel's rule keeps the direction conjugate to the last one even after a step that was cut short.
    let energy = 0;
    let overlap = 0;
    let gap = 0;
    for (let k = 0; k < count; k++) {
      energy += inverses[k] * rises[k] * rises[k];
      if (inverses[k] > 0) gap += rises[k] * ((rises[k] > 0 ? high : low) * p[k] - dual[k]);
      overlap += inverses[k] * rises[k] * product[k];
    }
    first ||= energy;
    if (energy <= reduction ** 2 * first || gap <= enough) break;
    const memory = Math.max(0, -overlap / bend);
    let slope = 0;
    sums.fill(0);
    for (let k = 0; k < count; k++) {
      direction[k] = inverses[k] > 0 ? inverses[k] * rises[k] + memory * direction[k] : 0;
      slope += direction[k] * rises[k];
      sums[sides[k]] += direction[k];
    }
    simd.clear(change, matrix.cols);
    simd.addListedRows(change, layout, list, count, directionAt);
    simd.multiplyListed(productAt, layout, list, count, change);
    const moves = [own * sums[0] + other * sums[1], own * sums[1] + other * sums[0]];
    let longest = Infinity;
    let blocking = -1;
    bend = 0;
    for (let k = 0; k < count; k++) {
      product[k] = product[k] / weight + moves[sides[k]] + (stiffness * direction[k]) / p[k];
      bend += product[k] * direction[k];
      const room = ((direction[k] > 0 ? high : low) * p[k] - dual[k]) / direction[k];
      if (direction[k] !== 0 && room < longest) {
        longest = room;
        blocking = k;
      }
    }
    const step = Math.min(slope / bend, longest);
    if (!(step >= 0 && step < Infinity)) break;
    for (let k = 0; k < count; k++) {
      dual[k] += step * direction[k];
      rises[k] -= step * product[k];
    }
    simd.combine(state.w, 1, state.w, -step / weight, change, matrix.cols);
    for (const side of [0, 1]) offsets[side] -= step * moves[side];
    if (step === longest) {
      dual[blocking] = (direction[blocking] > 0 ? high : low) * p[blocking];
      inverses[blocking] = 0;
      cuts++;
    }
    if ((round + 1) % roundsPerStep === 0) yield;
  }
  for (let k = 0; k < count; k++)
    workspace.f64[state.dual / 8 + free[k]] = Math.max(low * p[k], Math.min(high * p[k], dual[k]));
  workspace.top = top;
  return round;
}
