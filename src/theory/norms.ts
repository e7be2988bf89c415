// Norms as functions, and how close each is to the l2 norm.
import { Compiler } from "../catalogue/compile.js";
import type { NormSpec } from "../catalogue/spec.js";
import type { Norm } from "../catalogue/types.js";
import { describeValue, InputError } from "../errors.js";
import { checkedVector, unknownSample } from "./inputs.js";

function checkLength(d: number): void {
  if (!(Number.isInteger(d) && d >= 1 && d < 2 ** 31))
    throw new InputError(`the dimension is ${describeValue(d)}; give a whole number from 1 to 2³¹ − 1`);
}

export function normOn(norm: NormSpec, d: number): Norm {
  checkLength(d);
  return new Compiler(unknownSample(), d, "").norm(norm, "norm");
}

/** ‖x‖ */
export function normValue(norm: NormSpec, x: ArrayLike<number>): number {
  const vector = checkedVector(x, "x");
  return normOn(norm, vector.length).value(vector);
}

/** ‖x‖°, the largest x·z with ‖z‖ ≤ 1. */
export function dualNormValue(norm: NormSpec, x: ArrayLike<number>): number {
  const vector = checkedVector(x, "x");
  return normOn(norm, vector.length).dual().value(vector);
}

export interface Proximity {
  readonly low: number;
  readonly high: number;
  /** high/low, which is 1 for l2 and √d for l1 and linf. */
  readonly ratio: number;
}

/** The best constants with low·‖x‖₂ ≤ ‖x‖ ≤ high·‖x‖₂ for all x of length d: the paper's L and U. */
export function proximity(norm: NormSpec, d: number): Proximity {
  const [low, high] = normOn(norm, d).proximity();
  return { low, high, ratio: high / low };
}

/** α*, at which the CVaR norm and its dual are closest to l2. */
export function bestAlpha(d: number): number {
  checkLength(d);
  return 1 - 1 / Math.sqrt(d);
}

/** τ*, at which the deltoidal norm and its dual are closest to l2. */
export function bestTau(d: number): number {
  checkLength(d);
  // The ratio is smooth while its lower constant comes from k equal entries. So it is least inside such a piece or at
  // the end of one, and the best k lies next to √d.
  const candidates = [0];
  for (let k = Math.max(1, Math.floor(Math.sqrt(d)) - 1); k < Math.min(d, Math.sqrt(d) + 2); k++) {
    const root = Math.sqrt(k * (k + 1));
    candidates.push((d - k) / (d - 1), root / (root + 1));
  }
  const ratio = (tau: number) => proximity({ type: "deltoidal", tau }, d).ratio;
  return candidates.reduce((best, tau) => (ratio(tau) < ratio(best) ? tau : best));
}
