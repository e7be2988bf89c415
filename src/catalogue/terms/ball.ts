import { defineEntry, nested, positive } from "../entry.js";
import { Affine } from "../form/affine.js";
import type { NormSpec } from "../spec.js";
import type { Norm, Term } from "../types.js";

const within = (norm: Norm, radius: number): Term => ({
  norm,
  radius,
  value: () => 0,
  conjugate: (dualLength) => radius * dualLength,
  epigraph(form, w) {
    form.require(radius, norm.epigraph(form, w));
    return Affine.of(0);
  },
  withNorm: (other) => within(other, radius),
});

/** The constraint ‖w‖ ≤ radius. */
export const ball = defineEntry<Term>()({
  type: "ball",
  fields: { norm: nested, radius: positive },
  build: (norm: NormSpec, radius = 1) => ({ norm, radius }),
  make: ({ norm, radius }, context) => within(context.norm(norm, "norm"), radius),
});
