// Exact leave-one-out, with far fewer fits than rows.
//
// Take the fit without a row j, and a row i of the same class and weight that has λ_i = 0 and a loss of at least j's.
// Swapping the two rows leaves λ feasible with the same dual value, if the risk depends only on the distribution of the
// losses, and cannot raise the objective, if the risk is monotone. So that fit is also the fit without i, by the same
// certificate. With j the easiest row of its kind, one fit serves all the rows that are not support rows.
import type { Spec } from "../../catalogue/spec.js";
import { applyInSteps } from "../../encoders/apply.js";
import type { Preparation } from "../../encoders/preparation.js";
import { InputError } from "../../errors.js";
import { largestMagnitude } from "../../linalg/arrays.js";
import type { DenseRows } from "../../linalg/rows.js";
import type { Job, Work } from "../../pool/job.js";
import { pacer } from "../../pool/pace.js";
import { runJob } from "../../pool/run-job.js";
import { decisionFunction } from "../../solver/score.js";
import type { AnyResult } from "../../solver/types.js";
import { solveForFit } from "../../tasks/solve-for-fit.js";
import { specFor } from "../../tasks/spec-for.js";
import { dataFor, fitPreparationInSteps, type TrainingSet } from "../../tasks/training-set.js";
import { isUsable } from "./chain.js";
import { portable } from "./portable.js";
import { withSpecOnRows } from "./spec-on-rows.js";
import { canSwapRows } from "./swappable.js";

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
  readonly target: number;
}

/** The problems for one class against the rest, on columns that are prepared once. */
function omissions({ set, preparation, x, target }: Prepared) {
  const weights = set.weights ?? new Float64Array(x.rows).fill(1);
  const { tolerance = 1e-6, timeLimit } = set.options;
  const problem = (row?: number) => {
    const own = row === undefined ? set : withSpecOnRows({ ...set, weights: weights.with(row, 0) });
    const data = dataFor(own, x, target);
    return { data, spec: specFor(own, preparation, data) };
  };
  function* without(
    row?: number,
    warmStart?: AnyResult,
    aim = tolerance,
  ): Work<{ spec: Spec; result: AnyResult; scores: Float64Array }> {
    const { data, spec } = problem(row);
    const result = yield* solveForFit(data, spec, { tolerance: aim, timeLimit, warmStart });
    const subject = row === undefined ? "on all rows" : `without row ${row} (counted from 0)`;
    if (!isUsable(result) && !(result.status === "stalled" && result.gap <= tolerance))
      throw new InputError(`the fit ${subject} ended ${result.status}: ${result.reason}`);
    return { spec, result, scores: decisionFunction(result, x) };
  }
  const isWrong = (scores: Float64Array, row: number) =>
    +(weights[row] > 0 && scores[row] >= 0 !== (set.truth[row] === target));
  const countErrors = (scores: Float64Array) => {
    let count = 0;
    for (let row = 0; row < scores.length; row++) count += isWrong(scores, row);
    return count;
  };
  return { weights, problem, without, isWrong, countErrors };
}

interface Omitted {
  readonly score: number;
  readonly trainingErrors: number;
}

export const leaveOneOutJob: Job<Prepared & { start: AnyResult }, Int32Array, Omitted[]> = {
  name: "leave-one-out",
  open({ start, ...prepared }) {
    const { without, isWrong, countErrors } = omissions(prepared);
    return function* (rows) {
      const omitted: Omitted[] = [];
      for (const row of rows) {
        const { scores } = yield* without(row, start);
        omitted.push({ score: scores[row], trainingErrors: countErrors(scores) - isWrong(scores, row) });
        yield;
      }
      return omitted;
    };
  },
};

/** A ν or a kernel width that comes from the data is found once, as the columns are prepared once. */
function withDefaultsOf(set: TrainingSet, spec: Spec, result: AnyResult): TrainingSet {
  const { options } = set;
  let { risk } = spec;
  while (!options.spec && (risk.type === "worstCase" || risk.type === "sum"))
    risk = risk.type === "sum" ? risk.terms[0].risk : risk.of;
  const nu = !options.spec && options.nu === undefined && risk.type === "cvar" ? { nu: 1 - risk.alpha } : {};
  const found = "kernel" in result && "gamma" in result.kernel && !(spec.kernel && "gamma" in spec.kernel);
  return {
    ...set,
    options: { ...options, ...nu, ...(found && { gamma: (result.kernel as { gamma: number }).gamma }) },
  };
}

export interface LeftOut {
  /** Each row's score under the fit without it. */
  readonly scores: Float64Array;
  /** The errors of all those fits on their own training rows. */
  readonly trainingErrors: number;
  /** The problems that had to be solved. */
  readonly fits: number;
}

export async function leaveOneOut(set: TrainingSet, target: number): Promise<LeftOut> {
  const { threads, signal, onStep } = set.options;
  const paced = pacer(signal);
  const preparation = await paced(fitPreparationInSteps(set));
  const columns = { preparation, x: await paced(applyInSteps(preparation, set.table)), target };
  const first = await paced(omissions({ ...columns, set }).without());
  const prepared = { ...columns, set: portable(withDefaultsOf(set, first.spec, first.result)) };
  const { weights, problem, without, isWrong, countErrors } = omissions(prepared);
  // From its own solution, a solve can end on the exact vertex, which is a far better start for the others.
  const whole = await paced(without(undefined, first.result));
  const found = new Map<number, Omitted>();
  let fits = 1;

  const kinds = new Map<string, number[]>();
  for (const [row, weight] of weights.entries()) {
    const kind = `${set.truth[row]} ${weight}`;
    if (weight > 0) kinds.get(kind)?.push(row) ?? kinds.set(kind, [row]);
  }
  for (const rows of canSwapRows(problem()) ? kinds.values() : []) {
    if (rows.length < 4) continue;
    const side = set.truth[rows[0]] === target ? 1 : -1;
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
      found.set(row, { score: scores[row], trainingErrors: errors - isWrong(scores, row) });
  }

  const rest = Int32Array.from([...kinds.values()].flat()).filter((row) => !found.has(row));
  const batches = Array.from({ length: Math.ceil(rest.length / BATCH) }, (_, k) =>
    rest.slice(k * BATCH, (k + 1) * BATCH),
  );
  const onTask = (done: number, total: number) => onStep?.({ stage: "leaving one out", done, total });
  const shared = { ...prepared, start: whole.result };
  const omitted = await runJob(leaveOneOutJob, shared, batches, { threads, signal, onTask });
  for (const [k, one] of omitted.flat().entries()) found.set(rest[k], one);

  return {
    scores: weights.map((_, row) => found.get(row)?.score ?? 0),
    trainingErrors: [...found.values()].reduce((total, { trainingErrors }) => total + trainingErrors, 0),
    fits: fits + rest.length,
  };
}
