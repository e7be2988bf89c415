import { defineLoss, positive } from "../entry.js";
import { quadraticLoss } from "../scalar/quadratic.js";
import { residualLoss } from "./labels.js";

/** r²/2 up to |r| = delta, and then linear, with r = y − s. */
export const huberError = defineLoss({
  type: "huberError",
  fields: { delta: positive },
  build: (delta: number) => ({ delta }),
  make: ({ delta }, { sample }) => residualLoss(quadraticLoss([-delta, delta], { stiffness: 1 }), sample),
});
