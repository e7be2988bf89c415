import { sumOfMagnitudes } from "../../linalg/arrays.js";
import { upperQuantile } from "../../linalg/order.js";
import { defineNorm, level } from "../entry.js";
import { powerNorm } from "./power.js";
import { polyhedralMap } from "./proximal-maps.js";

/** The sum of the κ = d(1 − alpha) largest |x_j|, the last one in part: min over c ≥ 0 of κc + Σ(|x_j| − c)₊. */
export const cvarNorm = defineNorm({
  type: "cvar",
  fields: { alpha: level },
  build: (alpha: number) => ({ alpha }),
  make({ alpha }, context) {
    const d = context.dimension;
    if (alpha === 0) return powerNorm(1, d);
    const count = d * (1 - alpha);
    return {
      key: `cvar ${alpha}`,
      polyhedral: true,
      proximalMap: polyhedralMap,
      sums: { all: 0, top: 1, count },
      proximity: () => [Math.min(1, count / Math.sqrt(d)), Math.sqrt(Math.floor(count) + (count % 1) ** 2)],
      dual: () => context.norm({ type: "dualCvar", alpha }, ""),
      value(x) {
        if (count >= x.length) return sumOfMagnitudes(x);
        const magnitudes = x.map(Math.abs);
        const cut = upperQuantile(magnitudes, undefined, count);
        return magnitudes.reduce((total, magnitude) => total + Math.max(magnitude - cut, 0), count * cut);
      },
      epigraph(form, x) {
        const cut = form.nonnegative();
        return form.max(form.abs(x).minus(cut), 0).sum().plus(cut, count);
      },
    };
  },
});
