import { defineKernel, type KernelOptions, optionFields } from "./kernel.js";

/** x is the kernel matrix itself. A row to score holds its kernel values with all the training rows, in their order. */
export const precomputed = defineKernel({
  type: "precomputed",
  fields: optionFields,
  build: (options: KernelOptions = {}) => options,
  make: (options) => ({ ...options, shape: () => ({ family: "given" }) }),
});
