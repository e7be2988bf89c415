import { defineLoss } from "../entry.js";
import { quadraticLoss } from "../scalar/quadratic.js";
import { residualLoss } from "./labels.js";

/** |y − s| */
export const absoluteError = defineLoss({
  type: "absoluteError",
  fields: {},
  build: () => ({}),
  make: (_, { sample }) => residualLoss(quadraticLoss([-1, 1]), sample),
});
