export { linearConstraint } from "./linear.js";
export { riskBound } from "./risk-bound.js";
