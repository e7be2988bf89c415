import { defineSet, nested } from "../entry.js";
import type { ConstraintSpec } from "../spec.js";
import { buildConstraints, constrained, constraints } from "./constrained.js";

/** All mixtures of finitely many distributions on the rows. */
export const mixture = defineSet({
  type: "mixture",
  fields: { probabilities: nested, constraints },
  build: (probabilities: readonly ArrayLike<number>[], list?: readonly ConstraintSpec[]) => ({
    probabilities,
    ...buildConstraints(list),
  }),
  make(fields, context) {
    const corners = context.set({ type: "scenarios", probabilities: fields.probabilities }, "");
    const covered = context.sample.p.map((_, i) => Number(corners.members?.some((member) => member[i] > 0)));
    return { ...constrained({ ...corners, members: undefined }, fields.constraints, context, false), covered };
  },
});
