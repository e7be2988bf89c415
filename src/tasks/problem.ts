// From the options of a fit to a problem that is solved.
import type { Spec } from "../catalogue/spec.js";
import type { Preparation } from "../encoders/preparation.js";
import { sum } from "../linalg/arrays.js";
import type { Rows } from "../linalg/rows.js";
import { drain, type Steps } from "../linalg/steps.js";
import { decisionFunction } from "../solver/score.js";
import { solveInSteps } from "../solver/solve.js";
import type { AnyResult, Data, SolveOptions } from "../solver/types.js";
import { guarded } from "./guards.js";
import { kernelOf } from "./kernel-options.js";
import { type ModelOptions, presetOf } from "./options.js";
import { PRESETS, type PresetParameters } from "./presets.js";
import { taskOf } from "./task-of.js";
import type { TrainingSet } from "./training-set.js";

export interface Problem {
  readonly spec: Spec;
  /** What a preset's spec was built from. */
  readonly parameters: PresetParameters;
}

export interface Solved extends Problem {
  readonly result: AnyResult;
}

/** The spec of a preset, or the user's own, where the weights (row times class) add up to `totalWeight`. */
export function specOf(options: ModelOptions, totalWeight: number, parameters: PresetParameters = options): Spec {
  const kernel = kernelOf(options);
  if (options.spec) return { ...options.spec, ...(kernel && { kernel }) };
  const { norm, intercept } = options;
  const { c = 1, nu = 0.5 } = parameters;
  const spec: Spec = PRESETS[presetOf(options)].spec({ c, nu, norm, totalWeight });
  // Boosting weighs functions, and with a kernel these are the rows' own.
  const strategy = spec.nonnegative && { strategy: "coefficients" as const };
  return { ...spec, ...(intercept === false && { intercept }), ...(kernel && { kernel: { ...strategy, ...kernel } }) };
}

/** Problem k, for the data that the task made from the given rows. For other options, pass `withOptions(set, …)`. */
export const problemFor = (...args: Parameters<typeof problemInSteps>): Problem => drain(problemInSteps(...args));

export function* problemInSteps(
  set: TrainingSet,
  preparation: Preparation,
  data: Data,
  k: number,
  rows?: Int32Array,
): Steps<Problem> {
  const { options } = set;
  const totalWeight = data.weights ? sum(data.weights) : data.y.length;
  const specAt = (parameters: PresetParameters) =>
    guarded(specOf(options, totalWeight, parameters), set, preparation, data, rows);
  const parameters = options.spec ? {} : yield* taskOf(set).parameters(set, data, k, specAt);
  return { spec: specAt(parameters), parameters };
}

/** `solveInSteps`, and then what the task does to the optimum. */
export function* solveProblem(set: TrainingSet, data: Data, problem: Problem, options: SolveOptions) {
  const result = yield* solveInSteps(data, problem.spec, options);
  return { ...problem, result: taskOf(set).afterSolve?.(result, problem.spec, data, set) ?? result } satisfies Solved;
}

export const countNonzeros = (result: AnyResult) =>
  ("w" in result ? result.w : result.coefficients).reduce((count, value) => count + +(value !== 0), 0);

/** Why a solve gave no model, if it gave none. One that was stopped at w = 0 would give every row the same answer. */
export function failureOf(result: AnyResult): string | undefined {
  if (result.status === "optimal") return undefined;
  if (result.status !== "stopped") return result.reason;
  return countNonzeros(result) > 0 ? undefined : "the time limit ran out before it had a model; raise the limit";
}

/** The first problem that leaves a model without a part, or −1. One quantile of several may well be a constant. */
export function failedAmong(set: TrainingSet, solved: readonly Solved[]): number {
  const failed = solved.map(({ result }) => failureOf(result) !== undefined);
  const mayBeConstant = failed.includes(false) && taskOf(set).headOf(set).label.quantiles !== undefined;
  return solved.findIndex(({ result }, k) => failed[k] && !(mayBeConstant && result.status === "trivial"));
}

/** An entry for each of the model's classifiers. */
export const outputsOf = (set: TrainingSet, solved: readonly Solved[]): Solved[] =>
  solved.flatMap((one) => (taskOf(set).outputsOf?.(one.result) ?? [one.result]).map((result) => ({ ...one, result })));

/** The scores of prepared rows, with one array for each of the model's classifiers. */
export const scoresOf = (set: TrainingSet, solved: readonly Solved[], x: Rows): Float64Array[] =>
  outputsOf(set, solved).map(({ result }) => decisionFunction(result, x));
