import { atLeastOne, defineRisk, nonnegative } from "../entry.js";
import { meanPlus, semiDeviation } from "../families.js";

/** E L + t·(E (L − E L)₊^k)^(1/k) */
export const meanSemiDev = defineRisk({
  type: "meanSemiDev",
  fields: { t: nonnegative, k: atLeastOne },
  build: (t: number, k = 2) => ({ t, k }),
  make: ({ t, k }, { sample }) => meanPlus(t, semiDeviation(k), sample.p, (q) => (1 - q) ** (-1 / k)),
});
