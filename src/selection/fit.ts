import { applyInSteps } from "../encoders/apply.js";
import type { Preparation } from "../encoders/preparation.js";
import type { Rows } from "../linalg/rows.js";
import { counted } from "../model/account.js";
import { assemble, type Solved } from "../model/assemble.js";
import { explanationOf } from "../model/explanation/summary.js";
import type { Model } from "../model/model.js";
import type { Job } from "../pool/job.js";
import { pacer } from "../pool/pace.js";
import { runJob } from "../pool/run-job.js";
import type { Progress } from "../solver/types.js";
import type { TableLike } from "../table/from-values.js";
import { targetsOf } from "../tasks/labels.js";
import type { FitOptions } from "../tasks/options.js";
import { solveForFit } from "../tasks/solve-for-fit.js";
import { specInSteps } from "../tasks/spec-for.js";
import { dataFor, fitPreparationInSteps, type TrainingSet, trainingSetInSteps } from "../tasks/training-set.js";
import { calibrated, decisionRuleOf, type Fitted, wantsProbabilities } from "./calibrated.js";
import { foldsOf, outOfFold } from "./validation/out-of-fold.js";

interface Shared {
  readonly set: TrainingSet;
  readonly preparation: Preparation;
  readonly x: Rows;
  /** By `Date.now`, which all threads share. */
  readonly deadline?: number;
}

const LEAST_SECONDS = 1e-3;

const classSolver = ({ set, preparation, x, deadline }: Shared, onProgress?: (progress: Progress) => void) =>
  function* (target: number): Generator<unknown, Solved, void> {
    const data = dataFor(set, x, target);
    const spec = yield* specInSteps(set, preparation, data);
    // The classes that have yet to start share the time that is left.
    const waiting = set.labelling.classes.length - target;
    const timeLimit = deadline && Math.max(LEAST_SECONDS, (deadline - Date.now()) / 1000 / waiting);
    return {
      spec,
      result: yield* solveForFit(data, spec, { tolerance: set.options.tolerance, timeLimit, onProgress }),
    };
  };

/** Solves one class against the rest. */
export const classJob: Job<Shared, number, Solved> = { name: "class", open: classSolver };

/** Fits on all rows, and also gives what the model leaves out: the prepared rows and the solver's full results. */
export async function fitSet(set: TrainingSet) {
  const { signal, onProgress, onNotice, onStep, ...options } = set.options;
  const deadline = options.timeLimit && Date.now() + 1000 * options.timeLimit;
  const paced = pacer(signal);
  const preparation = await paced(fitPreparationInSteps(set));
  const x = await paced(applyInSteps(preparation, set.table));

  const targets = targetsOf(set.labelling);
  let classifiersDone = 0;
  const report = (progress: Progress) => onProgress?.({ ...progress, classifiersDone, classifiers: targets.length });
  const solved = await runJob(
    // Only this thread's solves report their gaps.
    { ...classJob, open: (shared: Shared) => classSolver(shared, report) },
    { set: { ...set, options }, preparation, x, deadline },
    targets,
    {
      signal,
      threads: targets.length > 1 ? options.threads : 1,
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
  if (!wantsProbabilities(set.options)) {
    const idle = (["folds", "seed", "group", "time"] as const).find((name) => set.options[name] !== undefined);
    if (idle) set.options.onNotice?.(`${idle} shapes the folds, and one fit has none unless it is calibrated`);
    return (await fitAll(set)).model;
  }
  const [rule, folds] = [decisionRuleOf(set), foldsOf(set)];
  const fitted = await fitAll(set);
  return calibrated(set, fitted, (await outOfFold(set, folds, "calibrating")).outcomes, rule);
}
