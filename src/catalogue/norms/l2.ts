import { defineNorm } from "../entry.js";
import { powerNorm } from "./power.js";

/** √(Σ x_j²) */
export const l2 = defineNorm({
  type: "l2",
  fields: {},
  build: () => ({}),
  make: (_, { dimension }) => powerNorm(2, dimension),
});
