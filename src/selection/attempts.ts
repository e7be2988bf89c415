// The problems of one model share its time limit: each gets an equal part of what is left, and those that ran out then
// go on with what the others did not need.
import type { Preparation } from "../encoders/preparation.js";
import type { Rows } from "../linalg/rows.js";
import type { Work } from "../pool/job.js";
import type { Progress, WarmStart } from "../solver/types.js";
import { countNonzeros, problemInSteps, type Solved, solveProblem } from "../tasks/problem.js";
import { taskOf } from "../tasks/task-of.js";
import type { TrainingSet } from "../tasks/training-set.js";
import type { ContextCache } from "./context-cache.js";

export interface Prepared {
  readonly set: TrainingSet;
  readonly preparation: Preparation;
  /** The given rows, or all, prepared. */
  readonly x: Rows;
  readonly rows?: Int32Array;
  /** By `Date.now`, which all threads share. */
  readonly deadline?: number;
  /** The seconds by which a problem that has no model yet may pass the deadline. */
  readonly reserve?: number;
  /** For attempts that follow one another on one thread. */
  readonly contexts?: ContextCache;
}

export interface Attempt {
  readonly k: number;
  /** The problems that have yet to start in this round, this one included. */
  readonly waiting: number;
  /** How far the last round came. */
  readonly earlier?: Solved;
}

const ROUNDS = 4;
const LEAST_SECONDS = 1e-6;

export const deadlineOf = ({ options: { timeLimit } }: TrainingSet) => timeLimit && Date.now() + 1000 * timeLimit;

/** The attempts of each round. The caller puts their outcomes into `solved` before it asks for the next. */
export function* rounds({ set, deadline = Infinity }: Prepared, solved: readonly Solved[]): Generator<Attempt[]> {
  let open = [...taskOf(set).problems(set).keys()];
  for (let round = 1; open.length > 0; round++) {
    yield open.map((k, place) => ({ k, waiting: open.length - place, earlier: solved[k] }));
    open = open.filter((k) => solved[k].result.status === "stopped" && round < ROUNDS && Date.now() < deadline);
  }
}

export function* attempt(
  { set, preparation, x, rows, deadline, reserve = 0, contexts }: Prepared,
  { k, waiting, earlier }: Attempt,
  { warmStart, onProgress }: { warmStart?: WarmStart; onProgress?: (progress: Progress) => void } = {},
): Work<Solved> {
  const data = taskOf(set).dataFor(set, x, k, rows);
  const problem = earlier ?? (yield* problemInSteps(set, preparation, data, k, rows));
  const solveIn = (parts: number, end = deadline) => {
    const timeLimit = end && Math.max(LEAST_SECONDS, (end - Date.now()) / 1000 / parts);
    const options = {
      tolerance: set.options.tolerance,
      timeLimit,
      warmStart: earlier?.result ?? warmStart,
      onProgress,
    };
    return solveProblem(set, data, problem, options, contexts?.contextFor(data));
  };
  let solved = yield* solveIn(waiting);
  // One constant classifier would spoil all the others, so it gets more than its part.
  const isEmpty = ({ result }: Solved) => result.status === "stopped" && countNonzeros(result) === 0;
  const end = Number(deadline) + 1000 * reserve;
  for (let parts = waiting * (reserve > 0 ? 4 : 1); parts > 1 && isEmpty(solved) && Date.now() < end; ) {
    parts = Math.ceil(parts / 4);
    solved = yield* solveIn(parts, end);
  }
  const isWorse = earlier && solved.result.status === "stopped" && earlier.result.objective < solved.result.objective;
  return isWorse ? earlier : solved;
}
