import type { Spec } from "../catalogue/spec.js";
import { drain } from "../linalg/steps.js";
import type { Data, Progress, Result, SolveOptions } from "./types.js";

/** `solve`, pausing with its progress after each step. */
export function* solveInSteps(
  _data: Data,
  _spec: Spec,
  _options: SolveOptions = {},
): Generator<Progress, Result, void> {
  yield { objective: Infinity, lowerBound: -Infinity, gap: Infinity, seconds: 0 };
  throw new Error("no method is registered");
}

/** Minimises the spec's risk and regularizer on the data, exactly as given. */
export function solve(data: Data, spec: Spec, options: SolveOptions = {}): Result {
  return drain(solveInSteps(data, spec, options));
}
