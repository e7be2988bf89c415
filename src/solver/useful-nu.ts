import { expectation } from "../catalogue/families.js";
import { compileSpec } from "../catalogue/objective.js";
import { Regularizer } from "../catalogue/regularizer.js";
import { hinge } from "../catalogue/risks/hinge.js";
import { quadraticLoss } from "../catalogue/scalar/quadratic.js";
import type { Spec } from "../catalogue/spec.js";
import type { Sample } from "../catalogue/types.js";
import { drain, type Steps } from "../linalg/steps.js";
import { poseSample } from "../problem/pose.js";
import type { Problem } from "../problem/problem.js";
import { runPlan } from "./algorithm.js";
import { SolveContext } from "./context.js";
import { openCertificate } from "./null-model.js";
import { PLAN } from "./plan.js";
import { nuLimit } from "./reasons.js";
import type { Data } from "./types.js";

/** `cvar` at ν = 1 − alpha, with a ball or a squared term, is trivial for ν ≤ min and unbounded for ν > max. */
export interface NuRange {
  readonly min: number;
  readonly max: number;
}

export const largestNu = ({ y, p }: Pick<Sample, "y" | "p">, { intercept }: { intercept: boolean }) =>
  nuLimit({ outputs: 1, p, strata: Int32Array.from(y, (label) => +(label < 0)), intercept: intercept ? y : undefined });

/** How far the search for the least ν goes. Wherever it ends, its answer is not below the true one. */
export interface NuEffort {
  readonly tolerance?: number;
  /** By `Date.now`. */
  readonly deadline?: number;
}

/** The least mean hinge loss, with the problem's signs and intercept and no regularizer. */
export function* smallestNu(problem: Problem, effort: NuEffort = {}): Steps<number> {
  const { tolerance = 1e-9, deadline = Infinity } = effort;
  const risk = expectation(quadraticLoss([0, 1], { shift: 1 }));
  const regularizer = new Regularizer([], problem.regularizer.signs);
  const certificate = yield* openCertificate({ ...problem, risk, regularizer, noise: undefined }, tolerance, 1e-10);
  for (const _ of runPlan({ certificate, plan: PLAN, trace: [] })) {
    if (Date.now() >= deadline) break;
    yield;
  }
  return certificate.upper <= certificate.rounding ? 0 : certificate.upper;
}

/** The range of ν in which `cvar` gives a classifier. Of the spec, only the signs and the intercept matter. */
export const usefulNu = (...args: Parameters<typeof usefulNuInSteps>): NuRange => drain(usefulNuInSteps(...args));

export function* usefulNuInSteps(data: Data, spec: Partial<Spec> = {}, effort?: NuEffort): Steps<NuRange> {
  const { signs, nonnegative, intercept } = spec;
  const context = new SolveContext(data);
  try {
    const { workspace, sample } = context;
    const compiled = compileSpec({ risk: hinge(1), signs, nonnegative, intercept }, sample, sample.inputColumns);
    const { problem } = poseSample(workspace, data.x, sample, compiled);
    return { min: yield* smallestNu(problem, effort), max: nuLimit(problem) };
  } finally {
    context.release();
  }
}
