import * as v from "valibot";
import { callable } from "../entry.js";
import { defineKernel, type KernelOptions, optionFields } from "./kernel.js";

export interface CustomKernel extends KernelOptions {
  name?: string;
  /** Must be symmetric, and must not change its arguments. */
  value(x: Float64Array, z: Float64Array): number;
}

/** A user's own kernel, as a function of two rows. */
export const customKernel = defineKernel({
  type: "custom",
  fields: { name: v.optional(v.string("text")), value: callable<CustomKernel["value"]>(), ...optionFields },
  build: (kernel: CustomKernel) => kernel,
  make: ({ value, ...options }) => ({ ...options, shape: () => ({ family: "function", value }) }),
});
