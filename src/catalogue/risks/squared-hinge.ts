import { defineRisk, positive } from "../entry.js";
import { expectation } from "../families.js";
import { quadraticLoss } from "../scalar/quadratic.js";

/** (t/2)·E((L + 1)₊)² */
export const squaredHinge = defineRisk({
  type: "squaredHinge",
  fields: { t: positive },
  build: (t = 1) => ({ t }),
  make: ({ t }) => expectation(quadraticLoss([0, Infinity], { shift: 1, stiffness: 1 / t })),
});
