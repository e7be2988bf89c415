import { defineRisk, positive } from "../entry.js";
import { expectation } from "../families.js";
import { softplusLoss } from "../scalar/softplus.js";

/** E ln(1 + exp(L/t)). Here alone t divides. */
export const logistic = defineRisk({
  type: "logistic",
  fields: { t: positive },
  build: (t = 1) => ({ t }),
  make: ({ t }) => expectation(softplusLoss(1 / t)),
});
