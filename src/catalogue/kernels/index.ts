export { customKernel } from "./custom-kernel.js";
export { linear } from "./linear.js";
export { polynomial } from "./polynomial.js";
export { precomputed } from "./precomputed.js";
export { rbf } from "./rbf.js";
