import { smallest } from "../../linalg/arrays.js";
import { defineSet, oneOf, positive } from "../entry.js";
import type { Affine } from "../form/affine.js";
import type { Form } from "../form/form.js";
import type { ConstraintSpec } from "../spec.js";
import type { UncertaintySet } from "../types.js";
import { buildConstraints, constrained, constraints } from "./constrained.js";
import { supportAround } from "./neighbourhood.js";
import { totalVariation, withinDivergence } from "./supports.js";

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

/** Each φ* by its number in assembly/divergence.ts, with φ′, the argument at which a row has a given density. */
const CONJUGATES = {
  kl: { family: 0, slope: Math.log },
  hellinger: { family: 1, slope: (s: number) => 1 - 1 / Math.sqrt(s) },
  burg: { family: 2, slope: (s: number) => 1 - 1 / s },
  chi2: { family: 3, slope: (s: number) => 2 * (s - 1) },
};

const byNewton = ({ family, slope }: (typeof CONJUGATES)["kl"], radius: number) =>
  withinDivergence((p) => ({
    family,
    radius,
    largestArgument: slope(Math.min(1e15, 1 / smallest(p))),
    leastArgument: slope(1e-6),
  }));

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
