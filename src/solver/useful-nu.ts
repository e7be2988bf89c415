import { compileGoal, type Goal } from "../catalogue/goal.js";
import { hinge } from "../catalogue/risks/hinge.js";
import type { Spec } from "../catalogue/spec.js";
import type { Sample } from "../catalogue/types.js";
import { smallest } from "../linalg/arrays.js";
import { drain, type Steps } from "../linalg/steps.js";
import { Workspace } from "../linalg/workspace.js";
import { runMethods } from "./method.js";
import { METHODS } from "./methods/index.js";
import { openBracket } from "./optimise.js";
import { type Problem, poseProblem } from "./problem.js";
import { classMasses, readSample } from "./sample.js";
import type { Data } from "./types.js";

/** `cvar` at ν = 1 − alpha, with a ball or a squared term, is trivial for ν ≤ min and unbounded for ν > max. */
export interface NuRange {
  readonly min: number;
  readonly max: number;
}

export const largestNu = (sample: Pick<Sample, "y" | "p">, { intercept }: Pick<Goal, "intercept">) =>
  intercept ? 2 * smallest(classMasses(sample)) : 1;

/** How far the search for the least ν goes. Wherever it ends, its answer is not below the true one. */
export interface NuEffort {
  readonly tolerance?: number;
  /** By `Date.now`. */
  readonly deadline?: number;
}

/** The least mean hinge loss, with the problem's signs and intercept and no regularizer. */
export function* smallestNu(problem: Problem, sample: Sample, effort: NuEffort = {}): Steps<number> {
  const { tolerance = 1e-9, deadline = Infinity } = effort;
  const { risk } = compileGoal({ risk: hinge(1) }, sample, 0);
  const free = { ...problem, goal: { ...problem.goal, risk, terms: [], noise: undefined, doubtfulSets: [] } };
  const bracket = yield* openBracket(free, tolerance, (b) => ({ w: new Float64Array(problem.matrix.cols), b }));
  bracket.rounding = 1e-10;
  for (const _ of runMethods({ problem: free, bracket, methods: METHODS })) {
    if (Date.now() >= deadline) break;
    yield;
  }
  return bracket.upper <= bracket.rounding ? 0 : bracket.upper;
}

/** The range of ν in which `cvar` gives a classifier. Of the spec, only the signs and the intercept matter. */
export const usefulNu = (...args: Parameters<typeof usefulNuInSteps>): NuRange => drain(usefulNuInSteps(...args));

export function* usefulNuInSteps(data: Data, spec: Partial<Spec> = {}, effort?: NuEffort): Steps<NuRange> {
  const sample = readSample(data);
  const { signs, nonnegative, intercept } = spec;
  const goal = compileGoal({ risk: hinge(1), signs, nonnegative, intercept }, sample, sample.inputColumns);
  const workspace = Workspace.acquire();
  const { problem } = poseProblem(workspace, data.x, sample.inputColumns, sample, goal);
  const min = yield* smallestNu(problem, sample, effort);
  workspace.release();
  return { min, max: largestNu(sample, goal) };
}
