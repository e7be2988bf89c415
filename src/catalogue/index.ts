// The builders that users call, and the types of what they build.

export * from "./constraints/index.js";
export type { CustomKernel } from "./kernels/custom-kernel.js";
export * from "./kernels/index.js";
export type { KernelOptions } from "./kernels/kernel.js";
export * from "./losses/index.js";
export type { CustomNorm } from "./norms/custom-norm.js";
export * from "./norms/index.js";
export type { CustomRisk } from "./risks/custom-risk.js";
export * from "./risks/index.js";
export * from "./sets/constraints/index.js";
export * from "./sets/index.js";
export type * from "./spec.js";
export * from "./terms/index.js";
