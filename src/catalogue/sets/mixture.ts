import { defineSet, nested } from "../entry.js";
import type { ConstraintSpec } from "../spec.js";
import { constrained, constraints, spellConstraints } from "./constrained.js";

/** All mixtures of finitely many distributions on the rows. */
export const mixture = defineSet({
  type: "mixture",
  fields: { probabilities: nested, constraints },
  spell: (probabilities: readonly ArrayLike<number>[], list?: readonly ConstraintSpec[]) => ({
    probabilities,
    ...spellConstraints(list),
  }),
  make(fields, context) {
    const corners = context.set({ type: "scenarios", probabilities: fields.probabilities }, "");
    return constrained({ ...corners, members: undefined }, fields.constraints, context);
  },
});
