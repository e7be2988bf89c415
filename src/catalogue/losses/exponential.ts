import { largest } from "../../linalg/arrays.js";
import type { Loss } from "../types.js";

/** s·ln s, continued to 0. */
export const entropyTerm = (s: number) => (s > 0 ? s * Math.log(s) : 0);

/** v(z) = (exp(rate·z) − offset)/rate */
export function exponentialLoss(rate: number, offset: 0 | 1): Loss {
  const exp = offset ? Math.expm1 : Math.exp;
  const mean = (losses: Float64Array, p: Float64Array, shift: number) => {
    let sum = 0;
    for (let i = 0; i < losses.length; i++) sum += p[i] * exp(rate * (losses[i] - shift));
    return sum / rate;
  };
  return {
    shape: { family: "exponential", rate, offset },
    slopes: [0, Infinity],
    mean,
    slope: (z) => Math.exp(rate * z),
    conjugate: (s) => (entropyTerm(s) - s + offset) / rate,
    bestShift(losses, p) {
      // Measured from the largest loss, no exponential overflows.
      const top = largest(losses);
      let sum = 0;
      for (let i = 0; i < losses.length; i++) sum += p[i] * Math.exp(rate * (losses[i] - top));
      return top + Math.log(sum) / rate;
    },
    epigraph(form, z) {
      const power = form.variable(z.block);
      form.cone(0, power, 1, z.times(rate));
      return power.minus(offset).times(1 / rate);
    },
  };
}
