import { defineLoss } from "../entry.js";
import { softplusLoss } from "../scalar/softplus.js";
import { scalarLink } from "./labels.js";
import { margin } from "./margin.js";

/** ln(1 + exp(−y·s)), for labels of ±1. */
export const logLoss = defineLoss({
  type: "logLoss",
  fields: {},
  build: () => ({}),
  make: (_, context) => ({ ...context.loss(margin(), ""), link: scalarLink({ loss: softplusLoss(1) }) }),
});
