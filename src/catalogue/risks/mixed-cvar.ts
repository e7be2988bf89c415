import { weightedSum } from "../combinations.js";
import { defineRisk, level, listOf, nonnegative } from "../entry.js";
import { normalised } from "../probabilities.js";
import { cvar } from "./cvar.js";

/** Σ weights_k·CVaR at alphas_k, with weights that add up to 1. */
export const mixedCvar = defineRisk({
  type: "mixedCvar",
  fields: { alphas: listOf(level), weights: listOf(nonnegative) },
  build: (alphas: readonly number[], weights: readonly number[]) => ({ alphas, weights }),
  make({ alphas, weights }, context) {
    if (weights.length !== alphas.length)
      context.refuse("weights", `must have ${alphas.length} entries, one for each alpha`);
    const shares = normalised(weights, "weights", context);
    return weightedSum(alphas.map((alpha, k) => ({ weight: shares[k], risk: context.risk(cvar(alpha), "alphas") })));
  },
});
