// The unit of work in validation, paths and tuning: models fitted one after another on one split, each starting from
// the one before.

import { applyInSteps, applyPreparation } from "../../encoders/apply.js";
import { range } from "../../linalg/arrays.js";
import type { Job, Work } from "../../pool/job.js";
import { runJob } from "../../pool/run-job.js";
import type { AnyResult, Status, WarmStart } from "../../solver/types.js";
import { type Spread, spreadOf } from "../../tasks/decision/spread.js";
import type { Criterion } from "../../tasks/metrics/criteria.js";
import { type FitOptions, hasCurves } from "../../tasks/options.js";
import { prepareInSteps } from "../../tasks/prepare.js";
import { countNonzeros, failedAmong, failureOf, type Solved, scoresOf } from "../../tasks/problem.js";
import { taskOf } from "../../tasks/task-of.js";
import { outcomesOn, type TrainingSet, withOptions } from "../../tasks/training-set.js";
import { attempt, deadlineOf, rounds } from "../attempts.js";
import { ContextCache } from "../context-cache.js";
import { nuTranslator } from "./fold-nu.js";
import { type Folds, split } from "./folds.js";
import { portable } from "./portable.js";
import { withSpecOnRows } from "./spec-on-rows.js";

export interface Chain {
  /** The folds that are held out. With none, all rows are trained on. */
  readonly held: readonly number[];
  /** Each is laid over the training set's options. */
  readonly points: readonly FitOptions[];
}

/** One point of a chain. If it has a `reason`, it has no values and no scores. */
export interface Trial {
  readonly status: Status;
  readonly reason?: string;
  /** The coefficients other than 0, over all classifiers. */
  readonly nonzeros: number;
  /** With a criterion: its value on each held fold. */
  readonly values?: readonly number[];
  /** Without one: the scores of each held fold. */
  readonly scores?: readonly (readonly Float64Array[])[];
  /** On request: that of the scores of the training rows. */
  readonly spread?: Spread;
  /** Without held folds: what the solver found for each classifier. */
  readonly results?: readonly AnyResult[];
}

interface Setting {
  readonly folds?: Folds;
  readonly criterion?: Criterion;
  readonly withSpread?: boolean;
  /**
   * By Date.now(), which all threads share; the set's time limit by default. A point that is not solved by then is
   * `stopped`, and no criterion judges it.
   */
  readonly deadline?: number;
}

/** The preparation sees the training rows alone. */
function* prepareSplit(set: TrainingSet, { folds, deadline }: Setting, held: readonly number[]) {
  const train = folds && held.length > 0 ? split(folds, held).train : undefined;
  const { preparation, start } = yield* prepareInSteps(withSpecOnRows(set, train), train, deadline);
  const tests = held.map((fold) => {
    const rows = split(folds as Folds, [fold]).test;
    return { rows, x: applyPreparation(preparation, set.table, rows) };
  });
  const { classes, truth } = taskOf(set).strata(set);
  const seen = new Set((train ?? range(0, truth.length)).map((row) => (set.weights?.[row] === 0 ? -1 : truth[row])));
  const absent = classes.find((_, k) => !seen.has(k));
  return {
    start,
    train,
    preparation,
    x: yield* applyInSteps(preparation, set.table, train),
    tests,
    absent,
  };
}

type Split = ReturnType<typeof prepareSplit> extends Work<infer Prepared> ? Prepared : never;

/** Runs chains, each until `isEnough` says so. It keeps the last split that it prepared. */
export function trialRunner({ set, folds, criterion, withSpread, deadline }: Setting & { set: TrainingSet }) {
  let last: { key: string; prepared: Split } | undefined;
  const nuInFold = nuTranslator(set);

  function* tryPoint(point: FitOptions, part: Split, starts: WarmStart[], contexts: ContextCache): Work<Trial> {
    const { train, preparation, x, tests, absent } = part;
    if (absent !== undefined)
      return { status: "trivial", reason: `no row of the class ${absent} is left to train on`, nonzeros: 0 };
    const own = withSpecOnRows(withOptions(set, point), train);
    const task = taskOf(own);
    if (Date.now() >= (deadline ?? Infinity)) return OUT_OF_TIME;
    const fold = { set: own, preparation, x, rows: train, deadline, contexts };
    const solved: Solved[] = [];
    for (const attempts of rounds(fold, solved))
      for (const one of attempts) solved[one.k] = yield* attempt(fold, one, { warmStart: starts[one.k] });
    const failed = solved[failedAmong(own, solved)]?.result;
    if (failed) return { status: failed.status, reason: failureOf(failed), nonzeros: 0 };
    const results = solved.map(({ result }) => result);
    starts.splice(0, starts.length, ...results);
    const status = results.some((result) => result.status === "stopped") ? "stopped" : "optimal";
    const nonzeros = results.reduce((count, result) => count + countNonzeros(result), 0);
    if (tests.length === 0) return { status, nonzeros, results };
    if (criterion && status === "stopped") return OUT_OF_TIME;
    const scores = tests.map((test) => scoresOf(own, solved, test.x));
    if (withSpread) {
      const seen = outcomesOn(set, scoresOf(own, solved, x), train);
      return { status, nonzeros, scores, spread: spreadOf(seen.scores, seen.weights) };
    }
    if (!criterion) return { status, nonzeros, scores };
    const values = tests.map(({ rows }, k) => task.judge(own, criterion, outcomesOn(set, scores[k], rows)));
    return { status, nonzeros, values };
  }

  return function* ({ held, points }: Chain, isEnough?: (trials: readonly Trial[]) => boolean): Work<Trial[]> {
    if (deadline !== undefined && Date.now() >= deadline) return points.map(() => OUT_OF_TIME);
    const first = withOptions(set, points[0]);
    // Curves depend on the model that they are for.
    const key = JSON.stringify([held, hasCurves(first.options) && points[0]]);
    if (last?.key !== key) last = { key, prepared: yield* prepareSplit(first, { folds, deadline }, held) };
    const { prepared } = last;
    const starts: WarmStart[] = prepared.start ? [prepared.start] : [];
    const trials: Trial[] = [];
    const contexts = new ContextCache();
    try {
      for (const point of points) {
        yield;
        const trial = yield* tryPoint(point, prepared, starts, contexts);
        const hasNoModel = trial.status === "trivial" || trial.status === "unbounded";
        const nu = hasNoModel && prepared.train && (yield* nuInFold(point, prepared.train));
        trials.push(nu ? yield* tryPoint({ ...point, nu }, prepared, starts, contexts) : trial);
        if (isEnough?.(trials)) break;
      }
    } finally {
      contexts.release();
    }
    return trials;
  };
}

export const chainJob: Job<Setting & { set: TrainingSet }, Chain, Trial[]> = { name: "chain", open: trialRunner };

export const OUT_OF_TIME: Trial = { status: "stopped", reason: "the time limit ran out first", nonzeros: 0 };

/** The trials of each chain. Chains on the same split should be neighbours, so that a thread prepares it once. */
export function runChains(
  set: TrainingSet,
  chains: readonly Chain[],
  setting: Setting,
  stage: string,
): Promise<Trial[][]> {
  const { threads, signal, onStep } = set.options;
  const onTask = (done: number, total: number) => onStep?.({ stage, done, total });
  return runJob(chainJob, { ...setting, deadline: setting.deadline ?? deadlineOf(set), set: portable(set) }, chains, {
    threads,
    signal,
    onTask,
  });
}
