import { largestMagnitude, sumOfMagnitudes } from "../../linalg/arrays.js";
import { defineNorm, level } from "../entry.js";
import { dualProximity, powerNorm } from "./power.js";
import { polyhedralMap } from "./proximal-maps.js";

/** max(‖x‖₁/κ, ‖x‖∞) with κ = d(1 − alpha), the dual of the CVaR norm. */
export const dualCvar = defineNorm({
  type: "dualCvar",
  fields: { alpha: level },
  build: (alpha: number) => ({ alpha }),
  make({ alpha }, context) {
    if (alpha === 0) return powerNorm(Infinity, context.dimension);
    const count = context.dimension * (1 - alpha);
    const dual = () => context.norm({ type: "cvar", alpha }, "");
    return {
      key: `dualCvar ${alpha}`,
      polyhedral: true,
      proximalMap: polyhedralMap,
      proximity: () => dualProximity(dual()),
      dual,
      value: (x) => Math.max(sumOfMagnitudes(x) / count, largestMagnitude(x)),
      epigraph: (form, x) => form.upperBound(form.abs(x), form.abs(x).sum(1 / count)),
    };
  },
});
