import { atLeastOne, defineNorm } from "../entry.js";
import { powerNorm } from "./power.js";

/** (Σ|x_j|^p)^(1/p) */
export const lp = defineNorm({
  type: "lp",
  fields: { p: atLeastOne },
  build: (p: number) => ({ p }),
  make: ({ p }, { dimension }) => powerNorm(p, dimension),
});
