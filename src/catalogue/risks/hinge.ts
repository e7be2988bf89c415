import { defineRisk, positive } from "../entry.js";
import { expectation } from "../families.js";
import { quadraticLoss } from "../scalar/quadratic.js";

/** t·E(L + 1)₊, the loss of the C-SVM. */
export const hinge = defineRisk({
  type: "hinge",
  fields: { t: positive },
  build: (t = 1) => ({ t }),
  make: ({ t }) => expectation(quadraticLoss([0, t], { shift: 1 })),
});
