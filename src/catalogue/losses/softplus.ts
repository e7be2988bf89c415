import type { Loss } from "../types.js";
import { entropyTerm } from "./exponential.js";

/** v(z) = ln(1 + exp(rate·z)) */
export const softplusLoss = (rate: number): Loss => ({
  shape: { family: "softplus", rate },
  slopes: [0, rate],
  mean(losses, p, shift) {
    let sum = 0;
    for (let i = 0; i < losses.length; i++) {
      const z = rate * (losses[i] - shift);
      sum += p[i] * (Math.max(z, 0) + Math.log1p(Math.exp(-Math.abs(z))));
    }
    return sum;
  },
  slope: (z) => rate / (1 + Math.exp(-rate * z)),
  conjugate: (s) => entropyTerm(s / rate) + entropyTerm(1 - s / rate),
  epigraph(form, z) {
    // exp(−bound) + exp(rate·z − bound) ≤ 1
    const [bound, share] = [form.variable(z.block), form.variable(z.block)];
    form.cone(0, share, 1, bound.times(-1));
    form.cone(0, share.times(-1).plus(1), 1, z.times(rate).minus(bound));
    return bound;
  },
});
