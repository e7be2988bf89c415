import { compileGoal } from "../catalogue/goal.js";
import type { KernelSpec, Spec } from "../catalogue/spec.js";
import type { Sample } from "../catalogue/types.js";
import { InputError } from "../errors.js";
import { gather } from "../linalg/arrays.js";
import { isList } from "../linalg/rows.js";
import { drain } from "../linalg/steps.js";
import { Workspace } from "../linalg/workspace.js";
import { solveWithKernel } from "./kernel/solve.js";
import type { Method, Start } from "./method.js";
import { openBracket, optimise } from "./optimise.js";
import { outcomeOf } from "./outcome.js";
import { type Posed, poseProblem } from "./problem.js";
import { isBelowUsefulNu } from "./reasons.js";
import { readSample } from "./sample.js";
import { Supervisor } from "./supervisor.js";
import type { AnyResult, Data, KernelResult, Progress, Result, SolveOptions } from "./types.js";
import { smallestNu } from "./useful-nu.js";

/** Minimises the spec's risk and regularizer on the data, exactly as given. */
export function solve(data: Data, spec: Spec & { kernel: KernelSpec }, options?: SolveOptions): KernelResult;
export function solve(data: Data, spec: Spec, options?: SolveOptions): Result;
export function solve(data: Data, spec: Spec, options: SolveOptions = {}): AnyResult {
  return drain(solveInSteps(data, spec, options));
}

/** `solve`, pausing with its progress after each step. Tests pass `methods` to force one. */
export function* solveInSteps(
  data: Data,
  spec: Spec,
  options: SolveOptions = {},
  methods?: readonly Method[],
): Generator<Progress, AnyResult, void> {
  const supervisor = new Supervisor(options);
  const sample = readSample(data);
  if (spec?.kernel !== undefined)
    return yield* solveWithKernel(data.x, sample, spec, supervisor, options.warmStart, methods);
  const goal = compileGoal(spec, sample, sample.inputColumns);
  const workspace = Workspace.acquire();
  try {
    const posed = poseProblem(workspace, data.x, sample.inputColumns, sample, goal);
    const { problem } = posed;
    const start = startFrom(options.warmStart, posed, sample);
    const withoutWeights = (b: number) => ({ w: new Float64Array(problem.matrix.cols), b });
    const bracket = drain(openBracket(problem, supervisor.tolerance, withoutWeights));
    yield* supervisor.watch(optimise(problem, bracket, start, methods), bracket);
    if (supervisor.stopped && !options.signal?.aborted) bracket.offerLatest?.();

    const trivial = bracket.verdict === "trivial";
    const leastNu =
      trivial && isBelowUsefulNu(goal) ? yield* supervisor.watch(smallestNu(problem, sample), bracket) : undefined;
    supervisor.report(bracket);
    const point = bracket.point && !trivial && !bracket.unbounded ? bracket.point : withoutWeights(bracket.baseline.b);
    return { ...outcomeOf(bracket, goal, sample, supervisor.stopped, leastNu), ...posed.toInput(point) };
  } finally {
    workspace.release();
  }
}

function startFrom(
  earlier: AnyResult | undefined,
  { fromInput }: Posed,
  { inputColumns, inputRows, kept }: Sample,
): Start | undefined {
  if (!earlier) return undefined;
  const { w, b, dual } = earlier as Result;
  if (!isList(w) || w.length !== inputColumns)
    throw new InputError(`options.warmStart must be the result of a linear solve on the same ${inputColumns} columns`);
  const point = fromInput({ w, b });
  if (!Number.isFinite(point.b) || !point.w.every(Number.isFinite) || point.w.every((value) => value === 0))
    return undefined;
  return { ...point, dual: dual?.length === inputRows ? gather(dual, kept) : undefined };
}
