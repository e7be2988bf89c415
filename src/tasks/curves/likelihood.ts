// The likelihoods under which smoothness is chosen. Each has its canonical link, so the gradient of a row's loss is the
// mean less the target, and its curvature is the variance.
import { exponentialLoss } from "../../catalogue/scalar/exponential.js";
import { quadraticLoss } from "../../catalogue/scalar/quadratic.js";
import { softplusLoss } from "../../catalogue/scalar/softplus.js";
import { smoothRowLoss, smoothSoftmax } from "../../catalogue/smooth/links.js";
import type { SmoothLinkMaker } from "../../catalogue/smooth/types.js";
import { scaled } from "../../linalg/arrays.js";

export interface Targets {
  readonly likelihood: "binomial" | "multinomial" | "normal" | "poisson";
  /** The scores of a row: one for each class if there are more than two, and else one. */
  readonly outputs: number;
  /** A class counted from 0, or an amount. */
  readonly y: Float64Array;
  readonly weights: Float64Array;
  readonly offset?: Float64Array;
}

/** The catalogue's loss, and what is added to the scores to give its arguments. */
export function lossOf({ likelihood, outputs, y, offset }: Targets): { link: SmoothLinkMaker; offset?: Float64Array } {
  if (likelihood === "multinomial") return { link: smoothSoftmax(Int32Array.from(y), outputs) };
  if (likelihood === "normal")
    return {
      link: smoothRowLoss({ loss: quadraticLoss([-Infinity, Infinity], { stiffness: 1 }) }),
      offset: scaled(y, -1),
    };
  const loss = likelihood === "binomial" ? softplusLoss(1) : exponentialLoss(1, 0);
  return { link: smoothRowLoss({ loss, targets: y }), offset };
}
