import { defineRisk, nonnegative } from "../entry.js";
import { meanPlus } from "../families.js";
import { medianDev } from "./median-dev.js";

/** E L + t·medianDev(L) */
export const meanMedianDev = defineRisk({
  type: "meanMedianDev",
  fields: { t: nonnegative },
  build: (t: number) => ({ t }),
  make: ({ t }, context) => meanPlus(t, context.risk(medianDev(), ""), context.sample.p, () => 1),
});
