import { defineLoss, numberThat } from "../entry.js";
import { quadraticLoss } from "../scalar/quadratic.js";
import { residualLoss } from "./labels.js";

/** max(tau·r, (tau − 1)·r) with r = y − s. Its mean is least at the tau-quantile. */
export const pinball = defineLoss({
  type: "pinball",
  fields: { tau: numberThat((tau) => tau > 0 && tau < 1, "a number above 0 and below 1") },
  build: (tau: number) => ({ tau }),
  make: ({ tau }, { sample }) => ({ ...residualLoss(quadraticLoss([tau - 1, tau]), sample), quantile: tau }),
});
