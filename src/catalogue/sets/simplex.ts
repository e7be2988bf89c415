import { defineSet } from "../entry.js";
import type { ConstraintSpec } from "../spec.js";
import { buildConstraints, constrained, constraints } from "./constrained.js";
import { anyDistribution } from "./supports.js";

/** All probability vectors. */
export const simplex = defineSet({
  type: "simplex",
  fields: { constraints },
  build: (list?: readonly ConstraintSpec[]) => buildConstraints(list),
  make: (fields, context) =>
    constrained(
      {
        polyhedral: true,
        distributional: true,
        ...anyDistribution,
        support: (form, z) => form.upperBound(z),
      },
      fields.constraints,
      context,
    ),
});
