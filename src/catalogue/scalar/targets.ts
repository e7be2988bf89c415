import type { ScalarLoss } from "../types.js";

/** v*(t_i) of each row, worked out once for a list of targets. */
const targetConjugates = new WeakMap<Float64Array, Float64Array>();
export function conjugatesAt(loss: ScalarLoss, targets: Float64Array): Float64Array {
  let conjugates = targetConjugates.get(targets);
  if (!conjugates) {
    conjugates = new Float64Array(targets.length);
    for (let i = 0; i < targets.length; i++) conjugates[i] = loss.conjugate(targets[i]);
    targetConjugates.set(targets, conjugates);
  }
  return conjugates;
}
