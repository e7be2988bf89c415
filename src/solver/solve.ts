import type { KernelOnColumns, KernelSpec, LossSpec, Spec } from "../catalogue/spec.js";
import { isKernelSpec } from "../catalogue/spec.js";
import { describeValue, InputError } from "../errors.js";
import { drain } from "../linalg/steps.js";
import type { Data } from "../problem/sample.js";
import { SolveContext } from "./context.js";
import type { Run } from "./driver.js";
import { drive } from "./driver.js";
import { kernelRun } from "./kernel/run.js";
import type { KernelResult } from "./kernel/types.js";
import { linearRun } from "./linear-run.js";
import { multipleKernelsRun } from "./multiple-kernels/run.js";
import { PLAN } from "./plan.js";
import { Supervisor } from "./supervisor.js";
import type { AnyResult, Intercept, Progress, Result, SolveOptions } from "./types.js";

type ManyClasses = { loss: Extract<LossSpec, { type: `multiclass${string}` }> };
type WithKernel = { kernel: KernelSpec } | { kernels: readonly KernelOnColumns[] };

/** Minimises the spec's risk and regularizer on the data, exactly as given. */
export function solve(
  data: Data,
  spec: Spec & ManyClasses & WithKernel,
  options?: SolveOptions,
): KernelResult<Float64Array>;
export function solve(data: Data, spec: Spec & ManyClasses, options?: SolveOptions): Result<Float64Array>;
export function solve(data: Data, spec: Spec & WithKernel, options?: SolveOptions): KernelResult;
export function solve(data: Data, spec: Spec, options?: SolveOptions): Result;
export function solve(data: Data, spec: Spec, options: SolveOptions = {}): AnyResult<Intercept> {
  return drain(solveInSteps<Intercept>(data, spec, options));
}

/**
 * The results that `solve` would give for each spec, with the data loaded once and each solve started from the one
 * before. The options hold for each solve, but `warmStart` for the first.
 */
export function solvePath(
  data: Data,
  specs: readonly (Spec & ManyClasses & WithKernel)[],
  options?: SolveOptions,
): KernelResult<Float64Array>[];
export function solvePath(
  data: Data,
  specs: readonly (Spec & ManyClasses)[],
  options?: SolveOptions,
): Result<Float64Array>[];
export function solvePath(data: Data, specs: readonly (Spec & WithKernel)[], options?: SolveOptions): KernelResult[];
export function solvePath(data: Data, specs: readonly Spec[], options?: SolveOptions): Result[];
export function solvePath(data: Data, specs: readonly Spec[], options: SolveOptions = {}): AnyResult<Intercept>[] {
  if (!Array.isArray(specs))
    throw new InputError(`specs is ${describeValue(specs)}; give a list of specs`, { field: "specs" });
  const context = new SolveContext(data, specs[0], new Supervisor(options).threads);
  try {
    let { warmStart } = options;
    return specs.map((spec, k) => {
      // A start must have the next spec's shape.
      const isAlike =
        k === 0 || (isKernelSpec(specs[k - 1]) === isKernelSpec(spec) && specs[k - 1].loss?.type === spec?.loss?.type);
      const result = drain(
        solveIn<Intercept>(context, spec, { ...options, warmStart: isAlike ? warmStart : undefined }),
      );
      warmStart = result;
      return result;
    });
  } finally {
    context.release();
  }
}

/** `solve`, pausing with its progress after each step. Tests pass a plan to force an algorithm. */
export function* solveInSteps<B extends Intercept = number>(
  data: Data,
  spec: Spec,
  options: SolveOptions = {},
  plan = PLAN,
) {
  const supervisor = new Supervisor(options);
  const context = new SolveContext(data, spec, supervisor.threads);
  try {
    return yield* solveIn<B>(context, spec, options, plan, supervisor);
  } finally {
    context.release();
  }
}

/** `solveInSteps`, on data that a context keeps loaded. A context serves one solve at a time. */
export function* solveIn<B extends Intercept = number>(
  context: SolveContext,
  spec: Spec,
  options: SolveOptions = {},
  plan = PLAN,
  supervisor = new Supervisor(options),
): Generator<Progress, AnyResult<B>, void> {
  const open = spec?.kernels !== undefined ? multipleKernelsRun : spec?.kernel === undefined ? linearRun : kernelRun;
  const opening = open(context, spec, supervisor.tolerance, options.warmStart, plan);
  const run = yield* supervisor.open<Run<unknown, object>>(opening, context.workspace);
  return (yield* drive(run, supervisor)) as AnyResult<B>;
}
