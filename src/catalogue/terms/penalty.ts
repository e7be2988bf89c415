import { defineEntry, nested, nonnegative } from "../entry.js";
import type { NormSpec } from "../spec.js";
import type { Term } from "../types.js";

/** weight·‖w‖ */
export const penalty = defineEntry<Term>()({
  type: "penalty",
  fields: { norm: nested, weight: nonnegative },
  spell: (norm: NormSpec, weight = 1) => ({ norm, weight }),
  make({ weight, ...fields }, context) {
    const norm = context.norm(fields.norm, "norm");
    return {
      kind: "penalty",
      norm,
      size: weight,
      value: (length) => weight * length,
      conjugate: (dualLength) => (dualLength <= weight ? 0 : Infinity),
      epigraph: (form, w) => norm.epigraph(form, w).times(weight),
    };
  },
});
