import { defineRisk, nonnegative } from "../entry.js";
import { meanPlus } from "../families.js";
import { absDev } from "./abs-dev.js";

/** E L + t·absDev(L) */
export const meanAbsDev = defineRisk({
  type: "meanAbsDev",
  fields: { t: nonnegative },
  build: (t: number) => ({ t }),
  make: ({ t }, context) => meanPlus(t, context.risk(absDev(), ""), context.sample.p, (q) => 1 / (2 * (1 - q))),
});
