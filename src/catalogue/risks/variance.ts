import { dot } from "../../linalg/arrays.js";
import { defineRisk } from "../entry.js";
import { deviation } from "../families.js";
import { quadraticLoss } from "../losses/quadratic.js";

/** E(L − E L)² */
export const variance = defineRisk({
  type: "variance",
  fields: {},
  spell: () => ({}),
  make: () => deviation(quadraticLoss([-Infinity, Infinity], { stiffness: 1 / 2 }), dot),
});
