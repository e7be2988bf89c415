// The default search, as a race (Maron and Moore's Hoeffding races, with a paired test): all candidates run the first
// fold, and only those that are not clearly behind run the others. A large table needs no others.
import { positiveIndices, range, sum } from "../../linalg/arrays.js";
import { increasingOrder } from "../../linalg/order.js";
import { runJob } from "../../pool/run-job.js";
import { guardsOf } from "../../tasks/guards.js";
import { type Outcomes, outcomesOfRows } from "../../tasks/metrics/measure.js";
import { rareCount } from "../../tasks/prepare.js";
import { taskOf } from "../../tasks/task-of.js";
import { outcomesOn, withOptions } from "../../tasks/training-set.js";
import { OUT_OF_TIME, type Trial } from "../validation/chain.js";
import { type Folds, split } from "../validation/folds.js";
import { portable } from "../validation/portable.js";
import { type Heat, heatJob, isApproximate } from "./heat.js";
import { isClearlyWorse, rowLosses } from "./losses.js";
import type { Entrant, Results, Search } from "./search.js";

/** Folds are added until they hold this many rows, and this many outside the commonest class: an AUC to about ±0.01. */
const HELD = { rows: 1500, rare: 150 };
/** The held rows are judged in at least this many parts, so that each can judge what the others pick. */
const LEAST_PARTS = 4;

type Runner = Omit<Entrant, "trials">;

/** How many of the folds are run. */
function foldsToRun({ set, folds }: Search): number {
  const { folds: asked, group, time } = set.options;
  if ((asked ?? group ?? time) !== undefined) return folds.count;
  const rows = positiveIndices(folds.foldOf.map((fold) => fold + 1));
  const share = Math.max(HELD.rows / rows.length, HELD.rare / rareCount(set, rows));
  return Math.min(folds.count, Math.ceil(share * folds.count));
}

/** Each runner's trial on each split, unless its family stopped before it. */
async function run(search: Search, runners: readonly Runner[], splits: readonly number[][], stop?: Heat["stop"]) {
  const { set, folds, deadline } = search;
  const keyOf = ({ point, family }: Runner) => (isApproximate(withOptions(set, point)) ? point.preset : family);
  const grouped = <Key>(all: readonly Runner[], key: (one: Runner) => Key) =>
    [...new Set(all.map(key))].map((own) => all.filter((one) => key(one) === own));
  const groups = grouped(runners, keyOf).map((group) => grouped(group, ({ family }) => family));
  const heats = splits.flatMap((held) =>
    groups.map((families) => ({ held, stop, families: families.map((own) => own.map(({ point }) => point)) })),
  );
  const { threads, signal, onStep } = set.options;
  const onTask = (done: number, total: number) => onStep?.({ stage: "searching", done, total });
  const outputs = await runJob(heatJob, { set: portable(set), folds, deadline }, heats, { threads, signal, onTask });
  const trials = new Map<Runner, (Trial | undefined)[]>();
  for (const [g, families] of groups.entries())
    for (const [f, own] of families.entries())
      for (const [k, runner] of own.entries())
        trials.set(
          runner,
          splits.map((_, place) => outputs[place * groups.length + g][f][k]),
        );
  return trials;
}

/** The first `count` folds, each dealt into equal parts class by class. */
function partsOf({ set, folds }: Search, count: number): Folds {
  const cuts = count < folds.count ? Math.ceil(LEAST_PARTS / count) : 1;
  const foldOf = folds.foldOf.map(() => -1);
  const dealt = new Int32Array(count);
  for (const row of increasingOrder(Float64Array.from(taskOf(set).strata(set).truth))) {
    const fold = folds.foldOf[row];
    if (fold >= 0 && fold < count) foldOf[row] = fold * cuts + (dealt[fold]++ % cuts);
  }
  return count < folds.count ? { count: count * cuts, foldOf, ordered: folds.ordered } : folds;
}

/** Candidates are dropped by their losses, so none is if the user has a metric or a guard in mind. */
export async function race(search: Search, mayDrop: boolean): Promise<Results> {
  const { set, folds, families, criterion } = search;
  const { signs, ...tilts } = guardsOf(set.options) ?? {};
  const isPlain =
    !set.options.classWeights &&
    Object.keys(tilts).length === 0 &&
    taskOf(set).problems(withOptions(set, families[0].points[0])).length === 1;
  const drops = mayDrop && isPlain;
  const all = families.flatMap(({ points }, family) => points.map((point): Runner => ({ point, family })));
  const trials = new Map<Runner, (Trial | undefined)[]>(all.map((runner) => [runner, []]));
  const tests = Array.from(range(0, folds.count), (fold) => split(folds, [fold]).test);
  const finished = (runner: Runner, count: number) =>
    tests.slice(0, count).every((_, fold) => trials.get(runner)?.[fold]?.scores);
  const scoresOn = (runner: Runner, fold: number) => trials.get(runner)?.[fold]?.scores?.[0] ?? [];
  const lossesOf = (runner: Runner, count: number) =>
    Float64Array.from(
      tests
        .slice(0, count)
        .flatMap((rows, fold) => Array.from(rowLosses(withOptions(set, runner.point), scoresOn(runner, fold), rows))),
    );
  const leading = (runners: readonly Runner[], count: number) => {
    const done = runners.filter((runner) => finished(runner, count));
    const losses = drops ? done.map((runner) => lossesOf(runner, count)) : [];
    const totals = losses.map((own) => sum(own) || Infinity);
    const best = totals.indexOf(Math.min(...totals));
    return { best: done[best], all: done.filter((_, k) => !drops || !isClearlyWorse(losses[k], losses[best])) };
  };
  const runOn = async (runners: readonly Runner[], splits: number[][], stop?: Heat["stop"]) => {
    for (const [runner, own] of await run(search, runners, splits, stop)) trials.get(runner)?.push(...own);
  };

  let count = foldsToRun(search);
  const stop = drops ? (count > 1 ? "clearRise" : "rise") : undefined;
  // Pairs cost the most, so where two links compete, only the one with the better curves gets them.
  const paired = all.filter(({ point }) => point.pairs);
  const waiting = drops && new Set(paired.map(({ point }) => point.preset)).size > 1 ? paired : [];
  await runOn(
    all.filter((runner) => !waiting.includes(runner)),
    [[0]],
    stop,
  );
  const link = leading(
    all.filter(({ point }) => waiting.length > 0 && point.curves),
    1,
  ).best?.point.preset;
  await runOn(
    waiting.filter(({ point }) => point.preset === link),
    [[0]],
    stop,
  );

  let left = leading(all, 1).all;
  await runOn(
    left,
    tests.slice(1, count).map((_, k) => [k + 1]),
  );
  // Against the clock, a fold counts only if all ran it.
  while (count > 1 && left.some((runner) => trials.get(runner)?.[count - 1]?.reason === OUT_OF_TIME.reason)) count--;
  left = leading(left, count).all;

  const parts = partsOf(search, count);
  const outcomesOf = (runner: Runner) => {
    const scores = scoresOn(runner, 0).map(() => new Float64Array(set.truth.length));
    for (const [fold, rows] of tests.slice(0, count).entries())
      for (const [k, own] of scoresOn(runner, fold).entries())
        for (let i = 0; i < rows.length; i++) scores[k][rows[i]] = own[i];
    return outcomesOn(set, scores);
  };
  const partRows = Array.from(range(0, parts.count), (part) =>
    positiveIndices(parts.foldOf.map((own) => +(own === part))),
  );
  const judge = (runner: Runner, outcomes: Outcomes) => {
    const own = withOptions(set, runner.point);
    return taskOf(own).judge(own, criterion, outcomes);
  };
  const entrants = all.map((runner): Entrant => {
    const outcomes = outcomesOf(runner);
    const own = partRows.map((rows): Trial => {
      const { scores, ...trial } = trials.get(runner)?.[folds.foldOf[rows[0]]] ?? DROPPED;
      return scores ? { ...trial, values: [judge(runner, outcomesOfRows(outcomes, rows))] } : trial;
    });
    const failed = own.some((trial) => trial !== DROPPED && trial.reason);
    const isRough = isApproximate(withOptions(set, runner.point));
    return {
      ...runner,
      trials: own,
      standing: failed ? undefined : left.includes(runner) ? (isRough ? "approximate" : undefined) : "dropped",
    };
  });

  /** The nested search runs the candidates that are left again. */
  const rerun = async (splits: readonly number[][]) => {
    const again = await run(search, left, splits);
    return all.map((runner, k): Entrant => {
      const own = splits.map((held, place): Trial => {
        const { scores, ...trial } = again.get(runner)?.[place] ?? DROPPED;
        return { ...trial, values: scores?.map((one, j) => judge(runner, outcomesOn(set, one, tests[held[j]]))) };
      });
      return { ...entrants[k], trials: own };
    });
  };
  const held = positiveIndices(parts.foldOf.map((part) => part + 1));
  return {
    search: { ...search, folds: parts, rerun: parts === folds ? rerun : undefined },
    entrants,
    foldsRun: count,
    ...(isPlain && { heldOutcomes: (place) => outcomesOfRows(outcomesOf(all[place]), held) }),
  };
}

const DROPPED: Trial = { status: "stopped", nonzeros: 0 };
