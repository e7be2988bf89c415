import { defineNorm } from "../entry.js";
import { powerNorm } from "./power.js";

/** max |x_j| */
export const linf = defineNorm({
  type: "linf",
  fields: {},
  build: () => ({}),
  make: (_, { dimension }) => powerNorm(Infinity, dimension),
});
