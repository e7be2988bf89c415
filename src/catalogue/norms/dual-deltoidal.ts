import { defineNorm, fraction } from "../entry.js";
import { dualProximity, powerNorm } from "./power.js";
import { polyhedralMap } from "./proximal-maps.js";

/** The maximum over k of (the sum of the k largest |x_j|)/((1 − tau)·k + tau), the dual of the deltoidal norm. */
export const dualDeltoidal = defineNorm({
  type: "dualDeltoidal",
  fields: { tau: fraction },
  build: (tau: number) => ({ tau }),
  make({ tau }, context) {
    if (tau === 0 || tau === 1) return powerNorm(1 / tau, context.dimension);
    const dual = () => context.norm({ type: "deltoidal", tau }, "");
    return {
      key: `dualDeltoidal ${tau}`,
      polyhedral: true,
      proximalMap: polyhedralMap,
      proximity: () => dualProximity(dual()),
      dual,
      value(x) {
        let [total, best] = [0, 0];
        for (const [k, magnitude] of x.map(Math.abs).sort().reverse().entries()) {
          total += magnitude;
          best = Math.max(best, total / ((1 - tau) * k + 1));
        }
        return best;
      },
      epigraph(form, x) {
        const bound = form.variable();
        form.require(bound.times(tau), form.max(form.abs(x).plus(bound, tau - 1), 0).sum());
        return bound;
      },
    };
  },
});
