import { applyInSteps } from "../encoders/apply.js";
import { assemble } from "../model/assemble.js";
import { explanationOf } from "../model/explanation/summary.js";
import type { Model } from "../model/model.js";
import type { Job } from "../pool/job.js";
import { pacer } from "../pool/pace.js";
import { runJob } from "../pool/run-job.js";
import type { Progress } from "../solver/types.js";
import type { TableLike } from "../table/from-values.js";
import { constrainedColumns } from "../tasks/constraints.js";
import type { FitOptions } from "../tasks/options.js";
import { prepareInSteps } from "../tasks/prepare.js";
import type { Solved } from "../tasks/problem.js";
import { outputsOf } from "../tasks/problem.js";
import { taskOf } from "../tasks/task-of.js";
import { type TrainingSet, trainingSetInSteps, withTimeLeft } from "../tasks/training-set.js";
import { counted } from "../wording.js";
import { type Attempt, attempt, deadlineOf, type Prepared, rounds } from "./attempts.js";
import { calibrated, type Fitted, heldOutScores, wantsCalibration } from "./calibrated.js";
import { fitConstrained } from "./constraints.js";
import { withRareClassChecked } from "./rare-class.js";
import { foldsOf } from "./validation/out-of-fold.js";

/** Makes one attempt at one of a model's problems. */
export const problemJob: Job<Prepared, Attempt, Solved> = {
  name: "problem",
  open: (prepared) => (one) => attempt(prepared, one),
};

/** The share of a time limit that a fit may take, if folds are to follow. */
const FIT_SHARE = 0.5;

/** Fits on all rows, and also gives what the model leaves out: the prepared rows and the solver's full results. */
export async function fitSet(set: TrainingSet) {
  const { signal, onProgress, onNotice, onStep, ...options } = set.options;
  const deadline = deadlineOf(set);
  const paced = pacer(signal);
  const { preparation, start } = await paced(prepareInSteps(set, undefined, deadline));
  const x = await paced(applyInSteps(preparation, set.table));

  const classifiers = taskOf(set).problems(set).length;
  let classifiersDone = 0;
  // Only this thread's solves report their gaps.
  const report = (progress: Progress) => onProgress?.({ ...progress, classifiersDone, classifiers });
  const job: typeof problemJob = {
    ...problemJob,
    open: (all) => (one) => attempt(all, one, { warmStart: start, onProgress: report }),
  };
  const prepared = { set: { ...set, options }, preparation, x, deadline, reserve: set.reserve };
  const solved: Solved[] = [];
  for (const attempts of rounds(prepared, solved)) {
    const outputs = await runJob(job, prepared, attempts, {
      signal,
      threads: attempts.length > 1 ? options.threads : 1,
      onTask(done) {
        classifiersDone = classifiers - attempts.length + done;
      },
    });
    for (const [place, { k }] of attempts.entries()) solved[k] = outputs[place];
  }
  signal?.throwIfAborted();
  for (const notice of new Set(solved.flatMap(({ result }) => result.notices))) onNotice?.(notice);
  const model = assemble(set, preparation, solved);
  const held = new Set(solved.flatMap(({ result }) => ("support" in result ? [...result.support] : []))).size;
  if (held > 0)
    onNotice?.(
      `the model holds ${counted(held, "training row")}, which its kernel needs; share it as you would the data`,
    );
  const results = outputsOf(set, solved).map(({ result }) => result);
  return { model: model.with({ explanation: explanationOf(set, x, results) }), x, solved };
}

/** Trains a model on rows as users have them: named columns, text labels, categories and missing cells. */
export async function fit(table: TableLike, options: FitOptions = {}): Promise<Model> {
  const start = Date.now();
  const set = await pacer(options?.signal)(trainingSetInSteps(table, options));
  return fitAndCalibrate(withTimeLeft(set, start), fitSet);
}

/** `fitAll` fits on the training set's rows, or on more. Probabilities, if the options ask for them, come from the training set's. */
export async function fitAndCalibrate(set: TrainingSet, fitAll: (set: TrainingSet) => Promise<Fitted>): Promise<Model> {
  if (!wantsCalibration(set.options)) {
    const idle = (["folds", "seed", "group", "time", "gap"] as const).find((name) => set.options[name] !== undefined);
    if (idle && constrainedColumns(set.options).length === 0)
      set.options.onNotice?.(`${idle} shapes the folds, and one fit has none unless it is calibrated`);
    const { model, solved } = await fitConstrained(set, fitAll);
    return withRareClassChecked(set, model, solved);
  }
  const start = Date.now();
  const [rule, folds] = [taskOf(set).calibration.ruleOf(set), foldsOf(set)];
  const fitted = await fitConstrained(withTimeLeft(set, start, FIT_SHARE), fitAll);
  return calibrated(set, fitted, await heldOutScores(withTimeLeft(set, start), fitted, folds), rule);
}
