import { dot } from "../../linalg/arrays.js";
import { defineRisk } from "../entry.js";
import { deviation } from "../families.js";
import { quadraticLoss } from "../scalar/quadratic.js";

/** E(L − E L)² */
export const variance = defineRisk({
  type: "variance",
  fields: {},
  build: () => ({}),
  make: () => deviation(quadraticLoss([-Infinity, Infinity], { stiffness: 1 / 2 }), dot),
});
