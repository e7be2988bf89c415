export { distance } from "./distance.js";
export { divergence } from "./divergence.js";
export { mixture } from "./mixture.js";
export { scenarios } from "./scenarios.js";
export { simplex } from "./simplex.js";
