// The risks of pairs that one sort evaluates, as functions of the rows' margins.

import { largestMagnitude, plusScaled, scaled } from "../../linalg/arrays.js";
import { Vector } from "../../linalg/vector.js";
import { smoothOverShift } from "../smooth/combinators.js";
import type { SmoothRiskMaker } from "../smooth/types.js";
import type { PairClass, Risk, Separable } from "../types.js";
import { PairSweep, type Ramp, type Totals } from "./sweep.js";

/** A kink is never rounded over less than this share of the first width. */
const NARROWEST = 1e-13;

/** Undefined unless the risk is a mean of a hinge or of its square, or a CVaR. */
export function sortedRisk(
  { loss, oce }: Separable,
  classes: readonly PairClass[],
): Required<Pick<Risk, "value" | "subgradient" | "smoothed">> | undefined {
  const { quadratic, slopes } = loss;
  if (quadratic?.centre !== 0 || slopes[0] !== 0 || (oce && quadratic.stiffness > 0)) return undefined;
  const ramp = { ...quadratic, high: slopes[1] };
  const sweep = new PairSweep(classes);
  const at = (z: Float64Array, c: number) => sweep.evaluate(z, { ...ramp, shift: ramp.shift - c });
  const gradientOf = (z: Float64Array) => sweep.differentiate(new Float64Array(z.length));
  if (!oce)
    return {
      value: (z) => at(z, 0).value,
      subgradient(z) {
        at(z, 0);
        return gradientOf(z);
      },
      smoothed: smoothRamp(ramp, classes),
    };

  /** The c on either side of the value at risk, by bisection. */
  function bracket(z: Float64Array): [number, number] {
    const reach = 3 * largestMagnitude(z) + 1e-3 * Math.abs(ramp.shift) || 1e-300;
    let [low, high] = [ramp.shift - reach, ramp.shift + reach];
    for (let round = 0; round < 54; round++) {
      const middle = (low + high) / 2;
      if (at(z, middle).slope > 1) low = middle;
      else high = middle;
    }
    return [low, high];
  }
  return {
    value(z) {
      const [, c] = bracket(z);
      return c + at(z, c).value;
    },
    // The pairs that tie at the value at risk share the mass that is left.
    subgradient(z) {
      const [more, less] = bracket(z).map((c) => ({ mass: at(z, c).slope, gradient: gradientOf(z) }));
      const share = more.mass > less.mass ? (1 - less.mass) / (more.mass - less.mass) : 0;
      return plusScaled(scaled(less.gradient, 1 - share), share, more.gradient);
    },
    // Lowering both margins by c lowers a pair's loss by 2c.
    smoothed: smoothOverShift(smoothRamp(ramp, classes), 2),
  };
}

/** Multipliers cannot be kept for each pair, so a kink is rounded ever less instead (Nesterov, 2005). */
const smoothRamp =
  (given: Ramp, classes: readonly PairClass[]): SmoothRiskMaker =>
  ({ workspace, p, width }) => {
    const sweep = new PairSweep(classes);
    const [gradient, curvature] = Vector.several(workspace, 2, p.length);
    const isKinked = given.stiffness === 0;
    let stiffness = isKinked ? width / given.high : given.stiffness;
    let totals: Totals = { value: 0, slope: 0, conjugate: 0, gap: 0 };
    return {
      gradient,
      curvature,
      evaluate(z) {
        totals = sweep.evaluate(z.values, { ...given, stiffness });
        sweep.differentiate(gradient.values, curvature.values);
        return totals.value;
      },
      hessianProduct: (v, out) => sweep.hessianProduct(v.values, out.values),
      conjugate: () => (isKinked ? -given.shift * totals.slope : totals.conjugate),
      error: () => ({ proximal: 0, gap: isKinked ? totals.gap : 0 }),
      recentre(factor) {
        if (isKinked) stiffness = Math.max(stiffness / Math.max(2, factor), (NARROWEST * width) / given.high);
      },
    };
  };
