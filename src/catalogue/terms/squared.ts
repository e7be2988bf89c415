import { defineEntry, nested, positive } from "../entry.js";
import type { NormSpec } from "../spec.js";
import type { Norm, Term } from "../types.js";

export const square = (norm: Norm, curvature: number): Term => ({
  norm,
  curvature,
  value: (length) => (curvature / 2) * length ** 2,
  conjugate: (dualLength) => dualLength ** 2 / (2 * curvature),
  epigraph: (form, w) =>
    (norm.power === 2 ? form.square(w).sum() : form.square(norm.epigraph(form, w), true)).times(curvature / 2),
  withNorm: (other) => square(other, curvature),
});

/** (weight/2)·‖w‖² */
export const squared = defineEntry<Term>()({
  type: "squared",
  fields: { norm: nested, weight: positive },
  build: (norm: NormSpec, weight = 1) => ({ norm, weight }),
  make: ({ norm, weight }, context) => square(context.norm(norm, "norm"), weight),
});
