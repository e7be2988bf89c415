import { largest, smallest } from "../../linalg/arrays.js";
import { defineRisk } from "../entry.js";
import { quadraticLoss } from "../scalar/quadratic.js";
import { smoothLargest } from "../smooth/combinators.js";

/** The largest loss, which gives the hard-margin SVM. */
export const max = defineRisk({
  type: "max",
  fields: {},
  build: () => ({}),
  make: () => ({
    traits: {
      monotone: true,
      homogeneous: true,
      polyhedral: true,
      distributional: true,
      mass: [1, 1],
      floor: -Infinity,
    },
    value: largest,
    // The CVaR of a tail that is lighter than any row.
    separableOn: (p) => ({ loss: quadraticLoss([0, 2 / smallest(p)]), oce: true }),
    smoothed: smoothLargest,
    kinks: (losses) => [largest(losses)],
    epigraph: (form, losses) => form.upperBound(losses),
  }),
});
