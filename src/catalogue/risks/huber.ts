import { defineRisk, numberThat, positive } from "../entry.js";
import { deviation } from "../families.js";
import { quadraticLoss } from "../scalar/quadratic.js";

/** min over θ of E h(L − θ), where h(z) = k(z − k/2) and k is z clipped to [l, r]. */
export const huber = defineRisk({
  type: "huber",
  fields: { l: numberThat((l) => l < 0, "a number below 0"), r: positive },
  build: (l: number, r: number) => ({ l, r }),
  make: ({ l, r }) => deviation(quadraticLoss([l, r], { stiffness: 1 })),
});
