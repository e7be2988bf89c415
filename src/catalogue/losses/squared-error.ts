import { defineLoss } from "../entry.js";
import { quadraticLoss } from "../scalar/quadratic.js";
import { residualLoss } from "./labels.js";

/** (y − s)²/2 */
export const squaredError = defineLoss({
  type: "squaredError",
  fields: {},
  build: () => ({}),
  make: (_, { sample }) => residualLoss(quadraticLoss([-Infinity, Infinity], { stiffness: 1 }), sample),
});
