import { weightedSum } from "../combinations.js";
import { defineRisk } from "../entry.js";
import { semiDeviation } from "../families.js";

/** E|L − E L|, which is twice the mean excess over the mean. */
export const absDev = defineRisk({
  type: "absDev",
  fields: {},
  build: () => ({}),
  make: () => weightedSum([{ weight: 2, risk: semiDeviation(1) }]),
});
