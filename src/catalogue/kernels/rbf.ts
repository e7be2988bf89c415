import { buildGamma, defineKernel, gammaField, type KernelOptions, optionFields } from "./kernel.js";

/** k(x, z) = exp(−gamma·‖x − z‖²). By default gamma is 1/(columns × variance). */
export const rbf = defineKernel({
  type: "rbf",
  fields: { gamma: gammaField, ...optionFields },
  build: (gamma?: number, options: KernelOptions = {}) => ({ ...buildGamma(gamma), ...options }),
  make: ({ gamma, ...options }) => ({
    ...options,
    shape: (defaultGamma) => ({ family: "distance", gamma: gamma ?? defaultGamma() }),
    dimension: Infinity,
  }),
});
