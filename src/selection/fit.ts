import { applyInSteps } from "../encoders/apply.js";
import type { Preparation } from "../encoders/preparation.js";
import type { Rows } from "../linalg/rows.js";
import { counted } from "../model/account.js";
import { assemble } from "../model/assemble.js";
import { explanationOf } from "../model/explanation/summary.js";
import type { Model } from "../model/model.js";
import type { Job } from "../pool/job.js";
import { pacer } from "../pool/pace.js";
import { runJob } from "../pool/run-job.js";
import type { Progress } from "../solver/types.js";
import type { TableLike } from "../table/from-values.js";
import type { FitOptions } from "../tasks/options.js";
import { problemInSteps, type Solved, solveProblem } from "../tasks/problem.js";
import { taskOf } from "../tasks/task-of.js";
import { fitPreparationInSteps, type TrainingSet, trainingSetInSteps } from "../tasks/training-set.js";
import { calibrated, type Fitted, wantsCalibration } from "./calibrated.js";
import { foldsOf, outOfFold } from "./validation/out-of-fold.js";

interface Shared {
  readonly set: TrainingSet;
  readonly preparation: Preparation;
  readonly x: Rows;
  /** By `Date.now`, which all threads share. */
  readonly deadline?: number;
}

const LEAST_SECONDS = 1e-3;

const problemSolver = ({ set, preparation, x, deadline }: Shared, onProgress?: (progress: Progress) => void) =>
  function* (k: number): Generator<unknown, Solved, void> {
    const task = taskOf(set);
    const data = task.dataFor(set, x, k);
    const problem = yield* problemInSteps(set, preparation, data, k);
    // The problems that have yet to start share the time that is left.
    const waiting = task.problems(set).length - k;
    const timeLimit = deadline && Math.max(LEAST_SECONDS, (deadline - Date.now()) / 1000 / waiting);
    return yield* solveProblem(set, data, problem, { tolerance: set.options.tolerance, timeLimit, onProgress });
  };

/** Solves one of a model's problems. */
export const problemJob: Job<Shared, number, Solved> = { name: "problem", open: problemSolver };

/** Fits on all rows, and also gives what the model leaves out: the prepared rows and the solver's full results. */
export async function fitSet(set: TrainingSet) {
  const { signal, onProgress, onNotice, onStep, ...options } = set.options;
  const deadline = options.timeLimit && Date.now() + 1000 * options.timeLimit;
  const paced = pacer(signal);
  const preparation = await paced(fitPreparationInSteps(set));
  const x = await paced(applyInSteps(preparation, set.table));

  const problems = [...taskOf(set).problems(set).keys()];
  let classifiersDone = 0;
  const report = (progress: Progress) => onProgress?.({ ...progress, classifiersDone, classifiers: problems.length });
  const solved = await runJob(
    // Only this thread's solves report their gaps.
    { ...problemJob, open: (shared: Shared) => problemSolver(shared, report) },
    { set: { ...set, options }, preparation, x, deadline },
    problems,
    {
      signal,
      threads: problems.length > 1 ? options.threads : 1,
      onTask(done) {
        classifiersDone = done;
      },
    },
  );
  signal?.throwIfAborted();
  for (const notice of new Set(solved.flatMap(({ result }) => result.notices))) onNotice?.(notice);
  const model = assemble(set, preparation, solved);
  const held = new Set(solved.flatMap(({ result }) => ("support" in result ? [...result.support] : []))).size;
  if (held > 0)
    onNotice?.(
      `the model holds ${counted(held, "training row")}, which its kernel needs; share it as you would the data`,
    );
  const results = solved.map(({ result }) => result);
  return { model: model.with({ explanation: explanationOf(set, x, results) }), x, solved };
}

/** Trains a classifier on rows as users have them: named columns, text labels, categories and missing cells. */
export async function fit(table: TableLike, options: FitOptions = {}): Promise<Model> {
  const set = await pacer(options?.signal)(trainingSetInSteps(table, options));
  return fitAndCalibrate(set, fitSet);
}

/** `fitAll` fits on the training set's rows, or on more. Probabilities, if the options ask for them, come from the training set's. */
export async function fitAndCalibrate(set: TrainingSet, fitAll: (set: TrainingSet) => Promise<Fitted>): Promise<Model> {
  if (!wantsCalibration(set.options)) {
    const idle = (["folds", "seed", "group", "time"] as const).find((name) => set.options[name] !== undefined);
    if (idle) set.options.onNotice?.(`${idle} shapes the folds, and one fit has none unless it is calibrated`);
    return (await fitAll(set)).model;
  }
  const [rule, folds] = [taskOf(set).calibration.ruleOf(set), foldsOf(set)];
  const fitted = await fitAll(set);
  return calibrated(set, fitted, (await outOfFold(set, folds, "calibrating")).outcomes, rule);
}
