// The unit of work in validation, paths and tuning: models fitted one after another on one split, each starting from
// the one before.

import { applyInSteps, applyPreparation } from "../../encoders/apply.js";
import { gather, range } from "../../linalg/arrays.js";
import type { Job, Work } from "../../pool/job.js";
import { runJob } from "../../pool/run-job.js";
import { decisionFunction } from "../../solver/score.js";
import type { AnyResult, Status } from "../../solver/types.js";
import { spreadOf, standardised } from "../../tasks/decision/spread.js";
import { targetsOf } from "../../tasks/labels.js";
import type { Outcomes } from "../../tasks/metrics/measure.js";
import type { FitOptions } from "../../tasks/options.js";
import { solveForFit } from "../../tasks/solve-for-fit.js";
import { specInSteps } from "../../tasks/spec-for.js";
import { dataFor, fitPreparationInSteps, type TrainingSet } from "../../tasks/training-set.js";
import { type Criterion, judge } from "../criteria.js";
import { type Folds, split } from "./folds.js";
import { portable } from "./portable.js";
import { withSpecOnRows } from "./spec-on-rows.js";

export interface Chain {
  /** The folds that are held out. With none, all rows are trained on. */
  readonly held: readonly number[];
  /** Each is laid over the training set's options. */
  readonly points: readonly FitOptions[];
}

/** One point of a chain. Unless the status is `optimal` or `stopped`, it has no values and no scores. */
export interface Trial {
  readonly status: Status;
  readonly reason?: string;
  /** The coefficients other than 0, over all classifiers. */
  readonly nonzeros: number;
  /** With a criterion: its value on each held fold. */
  readonly values?: readonly number[];
  /** Without one: the scores of each held fold. */
  readonly scores?: readonly (readonly Float64Array[])[];
  /** Without held folds: what the solver found for each classifier. */
  readonly results?: readonly AnyResult[];
}

interface Setting {
  readonly folds?: Folds;
  readonly criterion?: Criterion;
  /** Gives scores relative to those of the training rows. */
  readonly standardise?: boolean;
  /** By Date.now(), which all threads share. A point that is not solved by then is `stopped`, without values. */
  readonly deadline?: number;
}

export const isUsable = ({ status }: { status: Status }) => status === "optimal" || status === "stopped";

export const countNonzeros = (result: AnyResult) =>
  ("w" in result ? result.w : result.v).reduce((count, value) => count + +(value !== 0), 0);

/** The truth of some rows, beside their scores. */
export const outcomesOn = (set: TrainingSet, scores: readonly Float64Array[], rows?: Int32Array): Outcomes => ({
  scores,
  truth: rows ? rows.map((row) => set.truth[row]) : set.truth,
  weights: set.weights && rows ? gather(set.weights, rows) : set.weights,
});

/** The preparation sees the training rows alone. */
function* prepareSplit(set: TrainingSet, folds: Folds | undefined, held: readonly number[]) {
  const train = folds && held.length > 0 ? split(folds, held).train : undefined;
  const preparation = yield* fitPreparationInSteps(set, train);
  const tests = held.map((fold) => {
    const rows = split(folds as Folds, [fold]).test;
    return { rows, x: applyPreparation(preparation, set.table, rows) };
  });
  const seen = new Set(
    (train ?? range(0, set.truth.length)).map((row) => (set.weights?.[row] === 0 ? -1 : set.truth[row])),
  );
  const absent = set.labelling.classes.find((_, k) => !seen.has(k));
  return {
    key: held.join(),
    train,
    preparation,
    x: yield* applyInSteps(preparation, set.table, train),
    tests,
    absent,
  };
}

type Split = ReturnType<typeof prepareSplit> extends Work<infer Prepared> ? Prepared : never;

export const chainJob: Job<Setting & { set: TrainingSet }, Chain, Trial[]> = {
  name: "chain",
  open({ set, folds, criterion, standardise, deadline }) {
    let prepared: Split | undefined;

    function* tryPoint(point: FitOptions, part: Split, starts: AnyResult[]): Work<Trial> {
      const { train, preparation, x, tests, absent } = part;
      if (absent !== undefined)
        return { status: "trivial", reason: `no row of the class ${absent} is left to train on`, nonzeros: 0 };
      const own = withSpecOnRows({ ...set, options: { ...set.options, ...point } }, train);
      const results: AnyResult[] = [];
      for (const [k, target] of targetsOf(set.labelling).entries()) {
        const timeLimit = deadline === undefined ? own.options.timeLimit : (deadline - Date.now()) / 1000;
        if (timeLimit !== undefined && timeLimit <= 0) return OUT_OF_TIME;
        const data = dataFor(own, x, target, train);
        const options = { tolerance: own.options.tolerance, timeLimit, warmStart: starts[k] };
        const result = yield* solveForFit(data, yield* specInSteps(own, preparation, data, train), options);
        if (result.status === "stopped" && deadline !== undefined) return OUT_OF_TIME;
        if (!isUsable(result)) return { status: result.status, reason: result.reason, nonzeros: 0 };
        results[k] = starts[k] = result;
      }
      const status = results.every((result) => result.status === "optimal") ? "optimal" : "stopped";
      const nonzeros = results.reduce((count, result) => count + countNonzeros(result), 0);
      if (tests.length === 0) return { status, nonzeros, results };
      const scores = tests.map((test) => results.map((result) => decisionFunction(result, test.x)));
      if (standardise) {
        const seen = outcomesOn(
          set,
          results.map((result) => decisionFunction(result, x)),
          train,
        );
        const spread = spreadOf(seen.scores, seen.weights);
        return { status, nonzeros, scores: scores.map((own) => standardised(own, spread)) };
      }
      if (!criterion) return { status, nonzeros, scores };
      const values = tests.map(({ rows }, k) => judge(criterion, outcomesOn(set, scores[k], rows), own.options.costs));
      return { status, nonzeros, values };
    }

    return function* ({ held, points }) {
      if (deadline !== undefined && Date.now() >= deadline) return points.map(() => OUT_OF_TIME);
      if (prepared?.key !== held.join()) prepared = yield* prepareSplit(set, folds, held);
      const starts: AnyResult[] = [];
      const trials: Trial[] = [];
      for (const point of points) {
        yield;
        trials.push(yield* tryPoint(point, prepared, starts));
      }
      return trials;
    };
  },
};

const OUT_OF_TIME: Trial = { status: "stopped", reason: "the time limit ran out first", nonzeros: 0 };

/** The trials of each chain. Chains on the same split should be neighbours, so that a thread prepares it once. */
export function runChains(
  set: TrainingSet,
  chains: readonly Chain[],
  setting: Setting,
  stage: string,
): Promise<Trial[][]> {
  const { threads, signal, onStep } = set.options;
  const onTask = (done: number, total: number) => onStep?.({ stage, done, total });
  return runJob(chainJob, { ...setting, set: portable(set) }, chains, { threads, signal, onTask });
}
