// Exact leave-one-out, with far fewer fits than rows.
//
// Take the fit without a row j, and a row i of the same class and weight that has λ_i = 0 and a loss of at least j's.
// Swapping the two rows leaves λ feasible with the same dual value, if the risk depends only on the distribution of the
// losses, and cannot raise the objective, if the risk is monotone. So that fit is also the fit without i, by the same
// certificate. With j the easiest row of its kind, one fit serves all the rows that are not support rows.

import { compileSpec } from "../../catalogue/objective.js";
import type { Spec } from "../../catalogue/spec.js";
import { applyInSteps } from "../../encoders/apply.js";
import type { Preparation } from "../../encoders/preparation.js";
import { InputError } from "../../errors.js";
import { largestMagnitude, positiveIndices } from "../../linalg/arrays.js";
import type { DenseRows } from "../../linalg/rows.js";
import type { Job, Work } from "../../pool/job.js";
import { pacer } from "../../pool/pace.js";
import { runJob } from "../../pool/run-job.js";
import { isDistributional } from "../../problem/problem.js";
import type { Data } from "../../problem/sample.js";
import { readSample } from "../../problem/sample.js";
import { DEFAULT_TOLERANCE } from "../../solver/defaults.js";
import { decisionFunction } from "../../solver/score.js";
import type { AnyResult } from "../../solver/types.js";
import { groupBy } from "../../table/group-by.js";
import { hasCurves } from "../../tasks/options.js";
import { failureOf, problemFor, type Solved, solveProblem } from "../../tasks/problem.js";
import { taskOf } from "../../tasks/task-of.js";
import { fitPreparationInSteps, type TrainingSet, withOptions } from "../../tasks/training-set.js";
import { deadlineOf } from "../attempts.js";
import { portable } from "./portable.js";
import { withSpecOnRows } from "./spec-on-rows.js";

/** A multiplier below this share of the largest is taken as 0. */
const NEGLIGIBLE = 1e-7;
/** The gap of a fit that serves other rows, at which its multipliers tell the support rows from the rest. */
const SHARP = 1e-10;
/** Rows that are sent to a thread together. */
const BATCH = 16;

interface Prepared {
  readonly set: TrainingSet;
  readonly preparation: Preparation;
  readonly x: DenseRows;
  /** Which of the task's problems. */
  readonly k: number;
  readonly deadline?: number;
}

/** One problem without each row, on columns that are prepared once. */
function omissions({ set, preparation, x, k, deadline }: Prepared) {
  const { y } = taskOf(set).dataFor(set, x, k);
  const weights = set.weights ?? new Float64Array(x.rows).fill(1);
  const { tolerance = DEFAULT_TOLERANCE } = set.options;
  const problem = (row?: number) => {
    const own = row === undefined ? set : withSpecOnRows({ ...set, weights: weights.with(row, 0) });
    const data = taskOf(own).dataFor(own, x, k);
    return { data, ...problemFor(own, preparation, data, k) };
  };
  function* without(row?: number, warmStart?: AnyResult, aim = tolerance): Work<Solved & { scores: Float64Array }> {
    const timeLimit = deadline && (deadline - Date.now()) / 1000;
    if (Number(timeLimit) <= 0)
      throw new InputError("the time limit ran out before every row was left out; raise it, or use folds", {
        code: "fit",
      });
    const { data, ...own } = problem(row);
    const { result } = yield* solveProblem(set, data, own, { tolerance: aim, timeLimit, warmStart });
    const subject = row === undefined ? "on all rows" : `without row ${row} (counted from 0)`;
    const failure = failureOf(result);
    if (failure !== undefined && !(result.status === "stalled" && result.gap <= tolerance))
      throw new InputError(`the fit ${subject} ended ${result.status}: ${failure}`, { code: "fit" });
    return { ...own, result, scores: decisionFunction(result, x) };
  }
  const ofRow = (scores: Float64Array, row: number, count = scores.length / x.rows) =>
    scores.slice(row * count, (row + 1) * count);
  const isWrong = (scores: Float64Array, row: number) => +(weights[row] > 0 && scores[row] >= 0 !== y[row] > 0);
  const countErrors = (scores: Float64Array) => {
    let count = 0;
    for (let row = 0; row < scores.length; row++) count += isWrong(scores, row);
    return count;
  };
  return { y, weights, problem, without, ofRow, isWrong, countErrors };
}

interface Omitted {
  readonly scores: Float64Array;
  readonly trainingErrors: number;
}

export const leaveOneOutJob: Job<Prepared & { start: AnyResult }, Int32Array, Omitted[]> = {
  name: "leave-one-out",
  open({ start, ...prepared }) {
    const { without, ofRow, isWrong, countErrors } = omissions(prepared);
    return function* (rows) {
      const omitted: Omitted[] = [];
      for (const row of rows) {
        const { scores } = yield* without(row, start);
        omitted.push({ scores: ofRow(scores, row), trainingErrors: countErrors(scores) - isWrong(scores, row) });
        yield;
      }
      return omitted;
    };
  },
};

/** A ν or a kernel width that comes from the data is found once, as the columns are prepared once. */
function withDefaultsOf(set: TrainingSet, { spec, parameters, result }: Solved): TrainingSet {
  const found = "kernel" in result && "gamma" in result.kernel && !(spec.kernel && "gamma" in spec.kernel);
  return withOptions(set, { ...parameters, ...(found && { gamma: (result.kernel as { gamma: number }).gamma }) });
}

/** Whether the argument above holds. It also takes columns that do not depend on the rows. */
function canSwapRows({ data, spec }: { data: Data; spec: Spec }): boolean {
  const { kernel, regularizer = [] } = spec;
  if (spec.kernels) return false;
  // The usual kernel SVM lives in a fixed feature space. Every other kernel model builds its columns from the rows.
  if (kernel && (kernel.rank || kernel.landmarks || kernel.strategy === "coefficients")) return false;
  if (kernel && (regularizer.length !== 1 || regularizer[0].norm.type !== "l2")) return false;
  const sample = readSample(data);
  const { objective, loss } = compileSpec(spec, sample, sample.inputColumns);
  return !loss.link && objective.risk.traits.monotone && isDistributional(objective);
}

export interface LeftOut {
  /** Each row's score under the fit without it. In a joint model, a row's scores lie together. */
  readonly scores: Float64Array;
  /** With two sides: the errors of all those fits on their own training rows. */
  readonly trainingErrors: number;
  /** The problems that had to be solved. */
  readonly fits: number;
}

export async function leaveOneOut(set: TrainingSet, k: number): Promise<LeftOut> {
  const { threads, signal, onStep } = set.options;
  if (hasCurves(set.options))
    throw new InputError(
      "curves are chosen with the labels, which would flatter leaving one row out; give a number of folds",
      { field: "folds" },
    );
  const [paced, deadline] = [pacer(signal), deadlineOf(set)];
  const preparation = await paced(fitPreparationInSteps(set));
  const columns = { preparation, x: await paced(applyInSteps(preparation, set.table)), k, deadline };
  const first = await paced(omissions({ ...columns, set }).without());
  const prepared = { ...columns, set: portable(withDefaultsOf(set, first)) };
  const { y, weights, problem, without, ofRow, isWrong, countErrors } = omissions(prepared);
  // From its own solution, a solve can end on the exact vertex, which is a far better start for the others.
  const whole = await paced(without(undefined, first.result));
  const found = new Map<number, Omitted>();
  let fits = 1;

  const kinds = groupBy(positiveIndices(weights), (row) => `${set.truth[row]} ${weights[row]}`);
  for (const rows of canSwapRows(problem()) ? kinds.values() : []) {
    if (rows.length < 4) continue;
    const side = y[rows[0]];
    const easiest = rows.reduce((best, row) => (side * whole.scores[row] > side * whole.scores[best] ? row : best));
    const { result, scores } = await paced(without(easiest, whole.result, Math.min(SHARP, set.options.tolerance ?? 1)));
    fits++;
    const limit = NEGLIGIBLE * largestMagnitude(result.dual);
    const served = rows
      .filter((row) => row !== easiest && Math.abs(result.dual[row]) <= limit)
      .filter((row) => side * scores[row] <= side * scores[easiest])
      .sort((a, b) => side * (scores[a] - scores[b]))
      // Where b ranges over an interval, the hardest of these rows may mark its end, and so move its middle.
      .slice(1);
    const errors = countErrors(scores);
    for (const row of [easiest, ...served])
      found.set(row, { scores: ofRow(scores, row), trainingErrors: errors - isWrong(scores, row) });
  }

  const rest = Int32Array.from([...kinds.values()].flat()).filter((row) => !found.has(row));
  const batches = Array.from({ length: Math.ceil(rest.length / BATCH) }, (_, k) =>
    rest.slice(k * BATCH, (k + 1) * BATCH),
  );
  const onTask = (done: number, total: number) => onStep?.({ stage: "leaving one out", done, total });
  const shared = { ...prepared, start: whole.result };
  const omitted = await runJob(leaveOneOutJob, shared, batches, { threads, signal, onTask });
  for (const [k, one] of omitted.flat().entries()) found.set(rest[k], one);

  const count = whole.scores.length / weights.length;
  return {
    scores: whole.scores.map((_, at) => found.get(Math.floor(at / count))?.scores[at % count] ?? 0),
    trainingErrors: [...found.values()].reduce((total, { trainingErrors }) => total + trainingErrors, 0),
    fits: fits + rest.length,
  };
}
