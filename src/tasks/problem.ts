// From the options of a fit to a problem that is solved.

import type { Spec } from "../catalogue/spec.js";
import type { Preparation } from "../encoders/preparation.js";
import { InputError } from "../errors.js";
import type { Rows } from "../linalg/rows.js";
import { drain, type Steps } from "../linalg/steps.js";
import type { SolveContext } from "../solver/context.js";
import { decisionFunction } from "../solver/score.js";
import { solveIn, solveInSteps } from "../solver/solve.js";
import type { AnyResult, Data, SolveOptions } from "../solver/types.js";
import { withColumns } from "./columns-in-spec.js";
import { constrained } from "./constraints.js";
import { guarded } from "./guards.js";
import { massOf } from "./moments.js";
import { byOutput } from "./multiclass.js";
import type { PresetParameters } from "./presets.js";
import { specOf } from "./spec-of.js";
import { taskOf } from "./task-of.js";
import type { TrainingSet } from "./training-set.js";

export interface Problem {
  readonly spec: Spec;
  /** What a preset's spec was built from. */
  readonly parameters: PresetParameters;
}

export interface Solved extends Problem {
  /** Of a joint model, it holds all classes until `outputsOf` parts them. */
  readonly result: AnyResult;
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
  const totalWeight = massOf(data.weights, data.y.length);
  const specAt = (parameters: PresetParameters) => {
    const spec = guarded(
      withColumns(specOf(options, totalWeight, parameters), preparation),
      set,
      preparation,
      data,
      rows,
    );
    return constrained(spec, set, preparation, data, parameters, rows);
  };
  const parameters = yield* taskOf(set).parameters(set, data, k, specAt);
  return { spec: specAt(parameters), parameters };
}

/** `solveInSteps`, on data that may be loaded already, and then what the task does to the optimum. */
export function* solveProblem(
  set: TrainingSet,
  data: Data,
  problem: Problem,
  options: SolveOptions,
  context?: SolveContext,
) {
  const { spec, parameters } = problem;
  try {
    const result = yield* context
      ? solveIn(context, spec, options)
      : solveInSteps(data, spec, { ...options, threads: set.options.threads });
    return { spec, parameters, result: taskOf(set).afterSolve?.(result, spec, data, set) ?? result } satisfies Solved;
  } catch (error) {
    // In a preset's risk, only the bounds on means come from the user.
    if (
      !(set.options.means && !set.options.spec && error instanceof InputError && error.field?.startsWith("spec.risk"))
    )
      throw error;
    throw new InputError(
      (option) =>
        `no shift of this size moves the means within the bounds of ${option("means")}; widen them, or raise ${option("shift")}`,
      { field: "means" },
    );
  }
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
  solved.flatMap((one) =>
    typeof one.result.b === "number"
      ? outputsOf(set, [one]).map(({ result }) => decisionFunction(result, x))
      : byOutput(decisionFunction(one.result, x), set.labelling.classes.length),
  );
