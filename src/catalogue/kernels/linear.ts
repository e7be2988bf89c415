import { defineKernel, type KernelOptions, optionFields } from "./kernel.js";

/** k(x, z) = x·z */
export const linear = defineKernel({
  type: "linear",
  fields: optionFields,
  build: (options: KernelOptions = {}) => options,
  make: (options, { sample }) => ({
    ...options,
    shape: () => ({ family: "product", gamma: 1, coef0: 0, degree: 1 }),
    dimension: sample.inputColumns,
  }),
});
