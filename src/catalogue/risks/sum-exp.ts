import { defineRisk, positive } from "../entry.js";
import { expectation } from "../families.js";
import { exponentialLoss } from "../scalar/exponential.js";

/** E exp(tL)/t */
export const sumExp = defineRisk({
  type: "sumExp",
  fields: { t: positive },
  build: (t = 1) => ({ t }),
  make: ({ t }) => expectation(exponentialLoss(t, 0)),
});
