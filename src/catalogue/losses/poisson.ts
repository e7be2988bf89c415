import { defineLoss } from "../entry.js";
import { exponentialLoss } from "../scalar/exponential.js";
import { checkLabels, scalarLink, uniformRows } from "./labels.js";

/** exp s − y·s + y·ln y − y, which is half the Poisson deviance of a count y with the mean exp s. */
export const poisson = defineLoss({
  type: "poisson",
  fields: {},
  build: () => ({}),
  make: (_, { sample }) => ({
    labels: "counts",
    outputs: 1,
    link: scalarLink({ loss: exponentialLoss(1, 0), targets: sample.y }),
    rows() {
      checkLabels(sample, (count) => count >= 0, "the poisson loss needs counts of at least 0");
      return uniformRows(sample.p.length, 1);
    },
  }),
});
