import { ONLY_CONVEX } from "../../catalogue/families.js";
import { Affine } from "../../catalogue/form/affine.js";
import type { Link, Risk, Separable } from "../../catalogue/types.js";
import { dot, gather, range, scaled, sum } from "../../linalg/arrays.js";

export interface TangentRisk extends Risk {
  /** The best c, or 0 if there is none. */
  shiftAt(losses: Float64Array): number;
}

/**
 * c + Σ masses·v(L − c) + Σ slopes·(L − c) + constant, at the best c if the risk is oce and else at c = 0. The rows of
 * the first sum begin at `first`, and those of the second follow them.
 */
export function tangentRisk(
  { loss, oce }: Separable,
  first: number,
  masses: Float64Array,
  slopes: Float64Array,
  constant: number,
): TangentRisk {
  const middle = first + masses.length;

  const price = 1 - sum(slopes);
  const mass = sum(masses);

  /** Where the curved rows' slopes add up to the price of c or, if they cannot, where their mean is 1. */
  function shiftAt(losses: Float64Array): number {
    if (!oce || mass === 0) return 0;
    const at = (slope: number) =>
      Number(loss.bestShift?.(losses.subarray(first, middle), scaled(masses, 1 / mass), slope));
    const best = at(price / mass);
    return Number.isFinite(best) ? best : at(1);
  }

  return {
    traits: ONLY_CONVEX,
    shiftAt,
    value(losses) {
      const c = shiftAt(losses);
      return (
        price * c +
        loss.mean(losses.subarray(first, middle), masses, c) +
        dot(slopes, losses.subarray(middle)) +
        constant
      );
    },
    epigraph(form, losses) {
      const shift = oce ? form.variable() : Affine.of(0);
      const linear = losses
        .restrictTo(range(middle, middle + slopes.length))
        .sum(slopes)
        .plus(shift, price)
        .plus(constant);
      if (masses.length === 0) return linear;
      return linear.plus(loss.epigraph(form, losses.restrictTo(range(first, middle)).minus(shift)).sum(masses));
    },
  };
}

/** The link, but for the rows that `outputs` gives a place: their loss is that argument. No block holds both kinds. */
export const withLinearRows = (link: Link, outputs: Int32Array, count: number): Link => ({
  nonnegative: false,
  homogeneous: false,
  polyhedral: false,
  values: (z) => link.values(z).map((value, i) => (outputs[i] < 0 ? value : z[i * count + outputs[i]])),
  epigraph(form, z) {
    const own = gather(outputs, z[0].block?.indices ?? range(0, outputs.length));
    if (own[0] < 0) return link.epigraph(form, z);
    return Affine.combination(
      z,
      z.map((_, k) => Float64Array.from(own, (output) => +(output === k))),
    );
  },
  sql: link.sql,
});
