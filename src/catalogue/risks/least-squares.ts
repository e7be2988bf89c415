import { defineRisk, positive } from "../entry.js";
import { expectation } from "../families.js";
import { quadraticLoss } from "../scalar/quadratic.js";

/** (t/2)·E(L + 1)² */
export const leastSquares = defineRisk({
  type: "leastSquares",
  fields: { t: positive },
  build: (t = 1) => ({ t }),
  make: ({ t }) => expectation(quadraticLoss([-Infinity, Infinity], { shift: 1, stiffness: 1 / t })),
});
