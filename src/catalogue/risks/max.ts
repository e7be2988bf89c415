import { largest } from "../../linalg/arrays.js";
import { defineRisk } from "../entry.js";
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
    smoothed: smoothLargest,
    kinks: (losses) => [largest(losses)],
    epigraph: (form, losses) => form.upperBound(losses),
  }),
});
