import { defineEntry, nested, positive } from "../entry.js";
import type { NormSpec } from "../spec.js";
import type { Term } from "../types.js";

/** (weight/2)·‖w‖² */
export const squared = defineEntry<Term>()({
  type: "squared",
  fields: { norm: nested, weight: positive },
  spell: (norm: NormSpec, weight = 1) => ({ norm, weight }),
  make({ weight, ...fields }, context) {
    const norm = context.norm(fields.norm, "norm");
    return {
      kind: "squared",
      norm,
      size: weight,
      value: (length) => (weight / 2) * length ** 2,
      conjugate: (dualLength) => dualLength ** 2 / (2 * weight),
      epigraph: (form, w) =>
        (norm.power === 2 ? form.square(w).sum() : form.square(norm.epigraph(form, w), true)).times(weight / 2),
    };
  },
});
