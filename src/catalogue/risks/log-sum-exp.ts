import { defineRisk, positive } from "../entry.js";
import { certaintyEquivalent } from "../families.js";
import { exponentialLoss } from "../scalar/exponential.js";

/** ln(E exp(tL))/t, a smooth maximum of the losses. */
export const logSumExp = defineRisk({
  type: "logSumExp",
  fields: { t: positive },
  build: (t = 1) => ({ t }),
  make: ({ t }) => certaintyEquivalent(exponentialLoss(t, 1)),
});
