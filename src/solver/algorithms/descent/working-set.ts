// The rows and weights that primal-dual steps still move. Every other λ rests at a bound. Under a norm that is made of
// `sums`, every other weight rests at 0 or is tied to the level that most weights share. On text, a hundredth of the
// matrix is left.

import type { Separable } from "../../../catalogue/types.js";
import { dot, largestMagnitude } from "../../../linalg/arrays.js";
import { upperQuantile } from "../../../linalg/order.js";
import type { Problem } from "../../../problem/problem.js";
import { separableOf } from "../../../problem/problem.js";

/** A row or a weight rests, is near enough to a kink to be taken along, or must move. */
export const [RESTS, NEAR, MOVES] = [0, 1, 2];
/** The rows that are taken for each that must move, and besides. */
const [ROWS_PER_MOVING, SPARE_ROWS] = [1.25, 100];
/** The share of its range by which each moving λ may yet change. */
const DRIFT = 0.05;
const ROUNDING = 1e-9;

/** w and λ on the whole problem, with the gradient Mᵀλ, and the arguments z that the last step of λ saw. */
export interface Iterate {
  readonly w: Float64Array;
  readonly dual: Float64Array;
  readonly gradient: Float64Array;
  readonly z: Float64Array;
}

export function statesOfRows(problem: Problem, { dual, z }: Iterate): Uint8Array {
  const { p } = problem;
  const { slopes, kinks } = (separableOf(problem) as Separable).loss;
  const [low, high, kink] = [slopes[0], slopes[1], Number(kinks?.[0])];
  const [states, closeness] = [new Uint8Array(p.length), new Float64Array(p.length)];
  let moving = 0;
  for (let i = 0; i < p.length; i++) {
    const rests = Math.abs(dual[i] / p[i] - (z[i] > kink ? high : low)) <= ROUNDING * (high - low);
    states[i] = rests ? RESTS : MOVES;
    closeness[i] = rests ? -Math.abs(z[i] - kink) : 0;
    moving += +!rests;
  }
  const edge = upperQuantile(closeness, undefined, Math.min(p.length, ROWS_PER_MOVING * moving + SPARE_ROWS));
  for (let i = 0; i < p.length; i++) if (closeness[i] >= edge) states[i] ||= NEAR;
  return states;
}

/** The magnitude that the tied weights share. */
export function levelOf({ regularizer }: Problem, w: Float64Array): number {
  const { top = 0, count = 0 } = regularizer.only?.norm.sums ?? {};
  return top > 0 && count < w.length ? upperQuantile(w.map(Math.abs), undefined, count) : 0;
}

/** A weight is 0 while its gradient is below one threshold, tied up to a second, and free at either. */
export function statesOfWeights(problem: Problem, { w, gradient }: Iterate, rows: Uint8Array): Uint8Array {
  const { regularizer, columnNorms, p } = problem;
  const states = new Uint8Array(w.length);
  const norm = regularizer.only?.norm;
  if (!norm?.sums) return states.fill(MOVES);
  const [low, high] = (separableOf(problem) as Separable).loss.slopes;
  // The dual norm of the gradient would be set by the very weights that are missing.
  const price = regularizer.only?.slope ?? (Math.max(0, -dot(gradient, w) / norm.value(w)) || 0);
  const [first, second] = [price * norm.sums.all, price * (norm.sums.all + norm.sums.top)];
  const level = levelOf(problem, w);
  const slack = ROUNDING * (level || largestMagnitude(w));
  const drift =
    DRIFT * (high - low) * Math.sqrt(p.reduce((total, mass, i) => total + (rows[i] ? mass : 0), 0) / p.length);
  let tied = 0;
  for (let j = 0; j < w.length; j++) {
    const [size, reach] = [Math.abs(gradient[j]), drift * columnNorms[j]];
    const resting = size > first ? -Math.sign(gradient[j]) * level : 0;
    // A weight that no λ acts on may lie anywhere up to the level.
    const isIdle = size === 0 && first === 0;
    const isOff = isIdle ? Math.abs(w[j]) > level + slack : Math.abs(w[j] - resting) > slack;
    if (isOff || size > second) states[j] = MOVES;
    else if (!isIdle && (Math.abs(size - first) < reach || size > second - reach)) states[j] = NEAR;
    else tied += +(resting !== 0);
  }
  // Idle weights are left out of the norm only if tied ones fill its count.
  for (let j = 0; tied < norm.sums.count && j < w.length; j++) if (gradient[j] === 0 && w[j] !== 0) states[j] ||= NEAR;
  return states;
}
