export { classRatio } from "./class-ratio.js";
export { featureMean } from "./feature-mean.js";
