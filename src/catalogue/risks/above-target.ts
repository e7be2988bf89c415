import { defineRisk, finite } from "../entry.js";
import { expectation } from "../families.js";
import { quadraticLoss } from "../scalar/quadratic.js";

/** E(L + t)₊ */
export const aboveTarget = defineRisk({
  type: "aboveTarget",
  fields: { t: finite },
  build: (t = 0) => ({ t }),
  make: ({ t }) => expectation(quadraticLoss([0, 1], { shift: t })),
});
