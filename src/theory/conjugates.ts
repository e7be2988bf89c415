// Conjugates at a point that may lie a little outside their domain, as any solver's multipliers do.
import { margin } from "../catalogue/losses/margin.js";

import { linf } from "../catalogue/norms/index.js";
import type { Objective } from "../catalogue/objective.js";
import { mean } from "../catalogue/risks/index.js";
import type { Spec } from "../catalogue/spec.js";
import { ball } from "../catalogue/terms/index.js";
import type { Risk, Separable } from "../catalogue/types.js";
import { INNER_ACCURACY } from "../conic/minimise.js";
import { largestMagnitude, scaled, sum, sumOfMagnitudes } from "../linalg/arrays.js";
import { increasingOrder } from "../linalg/order.js";
import type { DenseRows } from "../linalg/rows.js";
import { solve } from "../solver/solve.js";
import { conjugateInBox } from "./inner-solves.js";
import { withinSigns } from "./rows.js";

export interface Conjugate {
  /** The value at a nearby point of the domain. */
  readonly value: number;
  /** The relative distance to that point. */
  readonly violation: number;
  /** What an inner solve leaves uncertain in the value. */
  readonly error?: number;
}

export const share = (part: number, whole: number) => (part === 0 ? 0 : Math.abs(part) / whole);

/** `reach` is the size of the losses at which λ may be a subgradient. `span` is that of `conjugateInBox`. */
export function conjugateOfRisk(
  risk: Risk,
  dual: Float64Array,
  p: Float64Array,
  reach = 0,
  span?: () => DenseRows,
): Conjugate {
  if (risk.improper) return { value: 0, violation: Infinity };
  if (risk.separable) return ofSeparable(risk.separable, dual, p);
  // The inner solves are exact to about 1e-11, which must not count as much beside a λ of 0.
  const size = sumOfMagnitudes(dual) + 1e-4;
  if (risk.distortion) return { value: 0, violation: excessOver(risk.distortion, dual, p) / size };
  if (risk.traits.homogeneous) return { value: 0, violation: share(conjugateInBox(risk, dual, p, 1, span), size) };
  // Once a box holds the maximiser, the supremum over it grows with the radius by the l1 distance from λ to the domain.
  for (let round = 1, radius = 2 * reach + 10; ; round++, radius *= 100) {
    const near = conjugateInBox(risk, dual, p, radius, span);
    const growth = conjugateInBox(risk, dual, p, 2 * radius, span) - near;
    const violation = share(growth / radius, size);
    if (violation <= 1e-7 || round === 3)
      return { value: near - growth, violation, error: 4 * INNER_ACCURACY * radius * size };
  }
}

/** F*(λ) = E v*(λ/p), or with targets t, E v*(λ/p + t) − v*(t). */
function ofSeparable({ loss, oce, targets }: Separable, dual: Float64Array, p: Float64Array) {
  const [low, high] = loss.slopes;
  let value = 0;
  let outside = oce ? Math.abs(sum(dual) - 1) : 0;
  for (let i = 0; i < p.length; i++) {
    const given = dual[i] / p[i] + (targets?.[i] ?? 0);
    const density = Math.max(low, Math.min(high, given));
    value += p[i] * (loss.conjugate(density) - (targets ? loss.conjugate(targets[i]) : 0));
    outside += p[i] * Math.abs(given - density);
  }
  return { value, violation: share(outside, sumOfMagnitudes(dual)) };
}

/** The most that λ gives any set of rows beyond the set's limit. The worst set holds the largest densities. */
function excessOver(limit: (mass: number) => number, dual: Float64Array, p: Float64Array): number {
  let [mass, given, excess] = [0, 0, 0];
  for (const i of increasingOrder(dual.map((value, i) => -value / p[i]))) {
    mass += p[i];
    given += dual[i];
    excess = Math.max(excess, given - limit(mass));
  }
  return Math.max(excess, limit(1) - given);
}

/** γ*(u) for u = Gλ. Noise counts as a penalty of Σλ = `mass` times its size. `magnitudes` are Σ_i |λ_i·x_ij|. */
export function conjugateOfRegularizer(
  spec: Spec,
  { regularizer, noise }: Objective,
  u: Float64Array,
  mass: number,
  magnitudes: Float64Array,
) {
  const { terms, signs } = regularizer;
  const free = withinSigns(u, signs);
  if (largestMagnitude(u) === 0) return { value: 0, violation: 0 };
  if (!noise && terms.length === 0)
    return { value: 0, violation: largestMagnitude(free.map((value, j) => share(value, magnitudes[j]))) };
  if (!noise && terms.length === 1 && !terms[0].norm.opaque) {
    const [{ norm, slope, conjugate }] = terms;
    const length = norm.dual().value(free);
    return slope
      ? { value: 0, violation: Math.max(0, length / slope - 1) }
      : { value: conjugate(length), violation: 0 };
  }
  // On the rows u and −u the mean loss is −u·w, so the optimum is −γ*(u). Penalties alone are probed in a box.
  const timesMass = (size: number | ArrayLike<number>) =>
    typeof size === "number" ? size * Math.max(0, mass) : scaled(Float64Array.from(size), Math.max(0, mass));
  const bounded = regularizer.confines;
  const inner = {
    ...spec,
    loss: margin(),
    risk: mean(),
    intercept: false,
    regularizer: [...(spec.regularizer ?? []), ...(bounded ? [] : [ball(linf())])],
    noise: spec.noise && { ...spec.noise, size: timesMass(spec.noise.size) },
  };
  const gain = -solve({ x: [u, scaled(u, -1)], y: [1, -1] }, inner, { tolerance: 1e-10 }).objective;
  return bounded ? { value: gain, violation: 0 } : { value: 0, violation: share(gain, sumOfMagnitudes(u)) };
}
