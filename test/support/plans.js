import { drain } from "../../src/linalg/steps.js";
import { solveInSteps } from "../../src/solver/solve.js";

/** A plan that tries these algorithms on every problem that they accept. */
export const planOf = (...algorithms) =>
  algorithms.map((algorithm) => ({ algorithm, why: "a test asks for it", applies: algorithm.applies ?? (() => true) }));

/** `solve`, by these algorithms alone. */
export const solveBy =
  (...algorithms) =>
  (data, spec, options) =>
    drain(solveInSteps(data, spec, options, planOf(...algorithms)));

/** The names in a trace, at every depth. */
export const namesIn = (trace) => trace.flatMap(({ name, inner }) => [name, ...namesIn(inner)]);
