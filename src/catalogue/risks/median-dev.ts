import { upperQuantile } from "../../linalg/order.js";
import { defineRisk } from "../entry.js";
import { deviation } from "../families.js";
import { quadraticLoss } from "../scalar/quadratic.js";

/** E|L − median| */
export const medianDev = defineRisk({
  type: "medianDev",
  fields: {},
  build: () => ({}),
  make: () => deviation(quadraticLoss([-1, 1]), (losses, p) => upperQuantile(losses, p, 1 / 2)),
});
