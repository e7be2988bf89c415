import { defineEntry, nested, positive } from "../entry.js";
import { Affine } from "../form/affine.js";
import type { NormSpec } from "../spec.js";
import type { Term } from "../types.js";

/** The constraint ‖w‖ ≤ radius. */
export const ball = defineEntry<Term>()({
  type: "ball",
  fields: { norm: nested, radius: positive },
  spell: (norm: NormSpec, radius = 1) => ({ norm, radius }),
  make({ radius, ...fields }, context) {
    const norm = context.norm(fields.norm, "norm");
    return {
      kind: "ball",
      norm,
      size: radius,
      value: () => 0,
      conjugate: (dualLength) => radius * dualLength,
      epigraph(form, w) {
        form.require(radius, norm.epigraph(form, w));
        return Affine.of(0);
      },
    };
  },
});
