import { defineRisk, nonnegative } from "../entry.js";
import { meanPlus } from "../families.js";
import { stdDev } from "./std-dev.js";

/** E L + t·stdDev(L) */
export const meanStdDev = defineRisk({
  type: "meanStdDev",
  fields: { t: nonnegative },
  build: (t: number) => ({ t }),
  make: ({ t }, context) => meanPlus(t, context.risk(stdDev(), ""), context.sample.p, (q) => Math.sqrt(q / (1 - q))),
});
