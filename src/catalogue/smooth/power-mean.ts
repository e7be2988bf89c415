import { powerMean } from "../../linalg/arrays.js";
import { Vector } from "../../linalg/vector.js";
import type { SmoothRiskMaker } from "./types.js";

/** (E a^power + ε^power)^(1/power), with a = |L| or L₊, for a power above 1. ε rounds the tip at 0. */
export const smoothPowerMean =
  (power: number, twoSided: boolean): SmoothRiskMaker =>
  ({ workspace, p, width }) => {
    const [gradient, curvature] = Vector.several(workspace, 2, p.length);
    let [rounding, exact, value] = [0.1 * width, 0, 0];
    const gap = () => exact - value * (exact / value) ** power;
    return {
      gradient,
      curvature,
      evaluate(losses) {
        const [own, slopes, curvatures] = [losses.values, gradient.values, curvature.values];
        exact = powerMean(twoSided ? own.map(Math.abs) : own, p, power);
        value = powerMean(Float64Array.of(exact, rounding), undefined, power);
        for (let i = 0; i < own.length; i++) {
          const share = (twoSided ? Math.abs(own[i]) : Math.max(own[i], 0)) / value;
          const slope = power === 2 ? share : share ** (power - 1);
          slopes[i] = p[i] * Math.sign(own[i]) * slope;
          curvatures[i] = (p[i] * (power - 1) * (share > 0 ? slope / Math.max(share, 1e-8) : +twoSided)) / value;
        }
        return value;
      },
      hessianProduct: (v, out) =>
        void out.multiply(curvature, v).add(((1 - power) * gradient.dot(v)) / value, gradient),
      conjugate: () => 0,
      error: () => ({ proximal: gap(), gap: gap() }),
      recentre(factor, enough) {
        // Away from the tip, no rounding is needed.
        rounding = exact > rounding ? 1e-9 * exact : rounding / (gap() > enough ? Math.max(2, factor) : 1);
      },
    };
  };
