import { defineSet } from "../entry.js";
import type { ConstraintSpec } from "../spec.js";
import { constrained, constraints, spellConstraints } from "./constrained.js";

/** All probability vectors. */
export const simplex = defineSet({
  type: "simplex",
  fields: { constraints },
  spell: (list?: readonly ConstraintSpec[]) => spellConstraints(list),
  make: (fields, context) =>
    constrained(
      { polyhedral: true, distributional: true, support: (form, z) => form.upperBound(z) },
      fields.constraints,
      context,
    ),
});
