import { defineNorm } from "../entry.js";
import { powerNorm } from "./power.js";

/** Σ|x_j| */
export const l1 = defineNorm({
  type: "l1",
  fields: {},
  build: () => ({}),
  make: (_, { dimension }) => powerNorm(1, dimension),
});
