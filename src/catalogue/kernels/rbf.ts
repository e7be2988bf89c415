import { defineKernel, gammaField, type KernelOptions, optionFields, spellGamma } from "./kernel.js";

/** k(x, z) = exp(−gamma·‖x − z‖²). By default gamma is 1/(columns × variance). */
export const rbf = defineKernel({
  type: "rbf",
  fields: { gamma: gammaField, ...optionFields },
  spell: (gamma?: number, options: KernelOptions = {}) => ({ ...spellGamma(gamma), ...options }),
  make: ({ gamma, ...options }) => ({
    ...options,
    shape: (defaultGamma) => ({ family: "distance", gamma: gamma ?? defaultGamma() }),
    dimension: Infinity,
  }),
});
