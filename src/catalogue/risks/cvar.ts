import { defineRisk, level } from "../entry.js";
import { certaintyEquivalent } from "../families.js";
import { quadraticLoss } from "../scalar/quadratic.js";

/**
 * The mean of the largest losses that fill a mass ν = 1 − alpha: min over c of c + E(L − c)₊/ν. The same object also
 * names the CVaR norm.
 */
export const cvar = defineRisk({
  type: "cvar",
  fields: { alpha: level },
  build: (alpha: number) => ({ alpha }),
  make: ({ alpha }) => certaintyEquivalent(quadraticLoss([0, 1 / (1 - alpha)])),
});
