import { largestMagnitude, sumOfMagnitudes } from "../../linalg/arrays.js";
import { defineNorm, fraction } from "../entry.js";
import { powerNorm } from "./power.js";
import { polyhedralMap } from "./proximal-maps.js";

/** (1 − tau)·‖x‖₁ + tau·‖x‖∞ */
export const deltoidal = defineNorm({
  type: "deltoidal",
  fields: { tau: fraction },
  build: (tau: number) => ({ tau }),
  make({ tau }, context) {
    const d = context.dimension;
    if (tau === 0 || tau === 1) return powerNorm(1 / (1 - tau), d);
    // The ratio to ‖x‖₂ is least with k equal entries, for a k next to tau/(1 − tau).
    const ratioAt = (k: number) => ((1 - tau) * k + tau) / Math.sqrt(k);
    const below = Math.max(1, Math.min(d, Math.floor(tau / (1 - tau))));
    return {
      key: `deltoidal ${tau}`,
      polyhedral: true,
      proximalMap: polyhedralMap,
      sums: { all: 1 - tau, top: tau, count: 1 },
      proximity: () => [
        Math.min(ratioAt(below), ratioAt(Math.min(d, below + 1))),
        Math.sqrt((d - 1) * (1 - tau) ** 2 + 1),
      ],
      dual: () => context.norm({ type: "dualDeltoidal", tau }, ""),
      value: (x) => (1 - tau) * sumOfMagnitudes(x) + tau * largestMagnitude(x),
      epigraph: (form, x) =>
        form
          .abs(x)
          .sum(1 - tau)
          .plus(form.upperBound(form.abs(x)), tau),
    };
  },
});
