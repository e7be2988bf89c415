import { defineRisk, positive } from "../entry.js";
import { certaintyEquivalent } from "../families.js";
import { quadraticLoss } from "../scalar/quadratic.js";

/** E L + (t/2)·Var L */
export const meanVariance = defineRisk({
  type: "meanVariance",
  fields: { t: positive },
  build: (t = 1) => ({ t }),
  make: ({ t }) => certaintyEquivalent(quadraticLoss([-Infinity, Infinity], { stiffness: 1 / t, centre: 1 })),
});
