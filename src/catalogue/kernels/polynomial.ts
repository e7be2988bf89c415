import * as v from "valibot";
import { finite } from "../entry.js";
import { buildGamma, defineKernel, gammaField, type KernelOptions, optionFields, wholeNumber } from "./kernel.js";

/** The number of monomials of the given degree. */
function monomials(variables: number, degree: number): number {
  let count = 1;
  for (let k = 1; k <= degree; k++) count = (count * (variables - 1 + k)) / k;
  return Math.round(count);
}

/** k(x, z) = (gamma·x·z + coef0)^degree. By default gamma is 1/(columns × variance). */
export const polynomial = defineKernel({
  type: "polynomial",
  fields: {
    gamma: gammaField,
    degree: v.optional(wholeNumber(1000), 3),
    coef0: v.optional(finite, 0),
    ...optionFields,
  },
  build: (gamma?: number, degree: number = 3, coef0: number = 0, options: KernelOptions = {}) => ({
    ...buildGamma(gamma),
    degree,
    coef0,
    ...options,
  }),
  make({ gamma, degree, coef0, ...options }, context) {
    if (coef0 < 0 && options.strategy !== "coefficients")
      context.refuse(
        "coef0",
        `is ${coef0}, which makes the kernel indefinite; give at least 0, or the strategy "coefficients"`,
      );
    return {
      ...options,
      shape: (defaultGamma) => ({ family: "product", gamma: gamma ?? defaultGamma(), coef0, degree }),
      dimension: monomials(context.sample.inputColumns + (coef0 === 0 ? 0 : 1), degree),
    };
  },
});
