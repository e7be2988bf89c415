import { largest } from "../../linalg/arrays.js";
import { upperQuantile } from "../../linalg/order.js";
import { defineSet, oneOf, positive } from "../entry.js";
import type { Affine } from "../form/affine.js";
import type { Form } from "../form/form.js";
import { quadraticLoss } from "../scalar/quadratic.js";
import { smoothLargest, smoothSum, smoothTail } from "../smooth/combinators.js";
import type { SmoothConjugate } from "../smooth/divergence.js";
import { divergenceSupport, smoothDivergence } from "../smooth/divergence.js";
import type { ConstraintSpec } from "../spec.js";
import type { UncertaintySet } from "../types.js";
import { buildConstraints, constrained, constraints } from "./constrained.js";
import { supportAround } from "./neighbourhood.js";

type Support = (form: Form, z: Affine, p: Float64Array, radius: number) => Affine;

/** σ(z) = min over θ and η ≥ 0 of θ + η·radius + E η·φ*((z − θ)/η). `perspective` bounds the last term. */
const byConjugate =
  (perspective: (form: Form, excess: Affine, price: Affine, bound: Affine) => Affine): Support =>
  (form, z, p, radius) => {
    const [offset, price] = [form.variable(), form.variable()];
    return offset.plus(price, radius).plus(perspective(form, z.minus(offset), price, form.variable(z.block)).sum(p));
  };

const SUPPORTS = {
  /** φ*(u) = exp(u) − 1 */
  kl: byConjugate((form, excess, price, bound) => {
    form.cone(0, bound, price, excess);
    return bound.minus(price);
  }),
  /** φ*(u) = 1/(1 − u) − 1 */
  hellinger: byConjugate((form, excess, price, bound) => {
    form.cone(1 / 2, bound, price.minus(excess), price);
    form.require(price);
    return bound.minus(price);
  }),
  /** φ*(u) = −ln(1 − u) */
  burg: byConjugate((form, excess, price, bound) => {
    form.cone(0, price.minus(excess), price, bound.times(-1));
    return bound;
  }),
  /** φ*(u) = (1 + u/2)₊² − 1 */
  chi2: byConjugate((form, excess, price, bound) => {
    form.cone(1 / 2, bound, price, price.plus(excess, 1 / 2));
    return bound.minus(price);
  }),
  /** The ball of the l1 norm. */
  totalVariation(form, z, p, radius) {
    const u = form.variable(z.block);
    return supportAround(form, z, p, u, form.upperBound(u, u.times(-1)).times(radius));
  },
} satisfies Record<string, Support>;

const CONJUGATES: Record<Exclude<keyof typeof SUPPORTS, "totalVariation">, SmoothConjugate> = {
  kl: { family: 0, slope: Math.log },
  hellinger: { family: 1, slope: (s) => 1 - 1 / Math.sqrt(s) },
  burg: { family: 2, slope: (s) => 1 - 1 / s },
  chi2: { family: 3, slope: (s) => 2 * (s - 1) },
};

/** The adversary moves a mass of half the radius from the least losses to the largest one. */
function totalVariation(radius: number): Pick<UncertaintySet, "value" | "smoothed"> {
  if (radius >= 2) return { value: largest, smoothed: smoothLargest };
  const [moved, kept] = [radius / 2, 1 - radius / 2];
  const excess = quadraticLoss([0, 1]);
  return {
    value(z, p) {
      const cut = upperQuantile(z, p, kept);
      return moved * largest(z) + kept * cut + excess.mean(z, p, cut);
    },
    smoothed: smoothSum([smoothLargest, smoothTail(kept)], Float64Array.of(moved, kept)),
  };
}

const byNewton = (conjugate: SmoothConjugate, radius: number): Pick<UncertaintySet, "value" | "smoothed"> => ({
  value: (z, p) => divergenceSupport(conjugate, radius, z, p),
  smoothed: smoothDivergence(conjugate, radius),
});

const NAMES = Object.keys(SUPPORTS) as (keyof typeof SUPPORTS)[];

/** The π with Σ p_i·φ(π_i/p_i) ≤ radius. Neither `totalVariation` nor `hellinger` has a factor ½. */
export const divergence = defineSet({
  type: "divergence",
  fields: { phi: oneOf(NAMES), radius: positive, constraints },
  build: (phi: keyof typeof SUPPORTS, radius: number, list?: readonly ConstraintSpec[]) => ({
    phi,
    radius,
    ...buildConstraints(list),
  }),
  make({ phi, radius, ...fields }, context) {
    const support: UncertaintySet["support"] = (form, z, p) => SUPPORTS[phi](form, z, p, radius);
    const direct = phi === "totalVariation" ? totalVariation(radius) : byNewton(CONJUGATES[phi], radius);
    return constrained(
      { polyhedral: phi === "totalVariation", distributional: true, support, ...direct },
      fields.constraints,
      context,
    );
  },
});
