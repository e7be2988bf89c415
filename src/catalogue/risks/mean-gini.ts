import { defineRisk, nonnegative } from "../entry.js";
import { meanPlus } from "../families.js";
import { gini } from "./gini.js";

/** E L + t·gini(L) */
export const meanGini = defineRisk({
  type: "meanGini",
  fields: { t: nonnegative },
  build: (t: number) => ({ t }),
  make: ({ t }, context) => meanPlus(t, context.risk(gini(), ""), context.sample.p, (q) => 1 / (1 - q)),
});
