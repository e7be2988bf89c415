// The paper's results, as functions.
export { type ProximityBounds, proximityBounds } from "./bounds.js";
export { type NearestPoints, nearestPoints, supportVectors } from "./geometry.js";
export { linearProgram } from "./linear-program.js";
export { bestAlpha, bestTau, dualNormValue, normValue, type Proximity, proximity } from "./norms.js";
export { riskConjugate, riskSubgradient, riskTraits, riskValue, type Traits, valueAtRisk } from "./risks.js";
export { type Candidate, type Condition, type Verification, verify } from "./verify.js";
