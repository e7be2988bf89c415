import { defineEntry, nested, nonnegative } from "../entry.js";
import type { NormSpec } from "../spec.js";
import type { Norm, Term } from "../types.js";

const multiple = (norm: Norm, slope: number): Term => ({
  norm,
  slope,
  value: (length) => slope * length,
  conjugate: (dualLength) => (dualLength <= slope ? 0 : Infinity),
  epigraph: (form, w) => norm.epigraph(form, w).times(slope),
  withNorm: (other) => multiple(other, slope),
});

/** weight·‖w‖ */
export const penalty = defineEntry<Term>()({
  type: "penalty",
  fields: { norm: nested, weight: nonnegative },
  build: (norm: NormSpec, weight = 1) => ({ norm, weight }),
  make: ({ norm, weight }, context) => multiple(context.norm(norm, "norm"), weight),
});
