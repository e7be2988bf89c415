// The polyhedral norms that are a sum of kinks, found from their values alone.
import type { Norm } from "../../../catalogue/types.js";

/** ‖w‖ = each·Σ|w_j| + top·(the minimum over t of count·t + Σ(|w_j| − t)₊) */
export interface NormKinks {
  readonly each: number;
  readonly top: number;
  readonly count: number;
}

let last: { key: string; kinks?: NormKinks } | undefined;

/** Undefined for a norm of another shape. A path or a leave-one-out asks for the same norm again and again. */
export function normKinks(norm: Norm, length: number): NormKinks | undefined {
  if (!norm.polyhedral || norm.opaque) return undefined;
  const key = `${norm.key} ${length}`;
  if (norm.key === undefined || last?.key !== key) last = { key, kinks: measure(norm, length) };
  return last.kinks;
}

function measure(norm: Norm, length: number): NormKinks | undefined {
  const ofOnes = (count: number) => norm.value(new Float64Array(length).fill(1, 0, count));
  const [first, all] = [ofOnes(1), ofOnes(length)];
  const rounded = (value: number) => (value > 1e-12 * all ? value : 0);
  const each = rounded(all - ofOnes(length - 1));
  const top = rounded(first - each);
  const count = top > 0 ? (all - each * length) / top : 0;
  // A convex function that agrees with this one at the edges of the sorted cone and at one inner point is this one.
  const weightAt = (k: number) => each + top * Math.max(0, Math.min(1, count - k));
  const inner = new Float64Array(length).map((_, k) => length - k);
  const agrees = (value: number, expected: number) => Math.abs(value - expected) <= 1e-11 * expected;
  for (let k = 0, total = 0; k < length; k++) {
    total += weightAt(k);
    if (!agrees(ofOnes(k + 1), total)) return undefined;
  }
  const expected = inner.reduce((total, entry, k) => total + entry * weightAt(k), 0);
  return agrees(norm.value(inner), expected) ? { each, top, count } : undefined;
}
