import { largest } from "../../linalg/arrays.js";
import { defineSet } from "../entry.js";
import { smoothLargest } from "../smooth/combinators.js";
import type { ConstraintSpec } from "../spec.js";
import { buildConstraints, constrained, constraints } from "./constrained.js";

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
        value: largest,
        smoothed: smoothLargest,
        support: (form, z) => form.upperBound(z),
      },
      fields.constraints,
      context,
    ),
});
