// The default search, as a race with a paired test: all candidates run the first
// fold, and only those that are not clearly behind run the others. A large table needs no others.

import { positiveIndices, sum } from "../../linalg/arrays.js";
import { increasingOrder } from "../../linalg/order.js";
import { runJob } from "../../pool/run-job.js";
import { groupBy } from "../../table/group-by.js";
import { once } from "../../table/table.js";
import { guardsOf } from "../../tasks/guards.js";
import { type Outcomes, outcomesOfRows } from "../../tasks/metrics/measure.js";
import { massOf } from "../../tasks/moments.js";
import { rareCount } from "../../tasks/prepare.js";
import { taskOf } from "../../tasks/task-of.js";
import { outcomesOn, withOptions } from "../../tasks/training-set.js";
import { OUT_OF_TIME, type Trial } from "../validation/chain.js";
import { type Folds, split } from "../validation/folds.js";
import { eachFold } from "../validation/out-of-fold.js";
import { portable } from "../validation/portable.js";
import { isClearlyWorse, meanLoss, rowLosses } from "./losses.js";
import { isApproximate, type Round, roundJob } from "./round.js";
import { type Entrant, FEW_ROWS, type Judged, type Results, type Search } from "./search.js";

/** Folds are added until they hold this many rows, and this many outside the commonest class: an AUC to about ±0.015. */
const HELD = { rows: 800, rare: 100 };
/** Along one family the loss is smooth, so its best point on all folds is among its few best on the first. */
const MOST_OF_FAMILY = 3;
/** A sparse line that keeps more than this share of the coefficients is the full line again, at many times the cost. */
const DENSEST = 0.75;
/** The held rows are judged in at least this many parts, so that each can judge what the others pick. */
const LEAST_PARTS = 4;

type Candidate = Omit<Entrant, "trials">;
type Stops = Pick<Round, "stop" | "mostNonzeros">;

/** The same table in every round keeps what has been read from it. */
const portableOnce = once(portable);

const rowsIn = ({ foldOf }: Folds, isWanted: (fold: number) => boolean) =>
  positiveIndices(foldOf.map((fold) => +(fold >= 0 && isWanted(fold))));

/** How many of the folds are run. */
function foldsToRun({ set, folds }: Search): number {
  const { folds: asked, group, time } = set.options;
  if ((asked ?? group ?? time) !== undefined) return folds.count;
  const rows = rowsIn(folds, () => true);
  const share = Math.max(HELD.rows / rows.length, HELD.rare / rareCount(set, rows));
  return Math.min(folds.count, Math.ceil(share * folds.count));
}

/** Each candidate's trial on each split, unless its family stopped before it. */
async function run(search: Search, candidates: readonly Candidate[], splits: readonly number[][], stops?: Stops) {
  const { set, folds, deadline } = search;
  const keyOf = ({ point, family }: Candidate) => (isApproximate(withOptions(set, point)) ? point.preset : family);
  const byFamily = (group: Candidate[]) => [...groupBy(group, ({ family }) => family).values()];
  const groups = Array.from(groupBy(candidates, keyOf).values(), byFamily);
  const rounds = splits.flatMap((held) =>
    groups.map((families) => ({ ...stops, held, families: families.map((own) => own.map(({ point }) => point)) })),
  );
  const { threads, signal, onStep } = set.options;
  const onTask = (done: number, total: number) => onStep?.({ stage: "searching", done, total });
  const outputs = await runJob(roundJob, { set: portableOnce(set), folds, deadline }, rounds, {
    threads,
    signal,
    onTask,
  });
  const trials = new Map<Candidate, (Trial | undefined)[]>();
  for (const [g, families] of groups.entries())
    for (const [f, own] of families.entries())
      for (const [k, candidate] of own.entries())
        trials.set(
          candidate,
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

const DROPPED: Trial = { status: "stopped", nonzeros: 0 };

/** What the candidates have done on the first folds. */
class Board {
  readonly candidates: Candidate[];
  readonly tests: Int32Array[];
  private readonly trials = new Map<Candidate, (Trial | undefined)[]>();

  constructor(private readonly search: Search) {
    this.candidates = search.families.flatMap(({ points }, family) => points.map((point) => ({ point, family })));
    this.tests = eachFold(search.folds).map((fold) => split(search.folds, [fold]).test);
  }

  /** The folds must be the candidates' next. */
  async run(candidates: readonly Candidate[], folds: readonly number[], stops?: Stops): Promise<void> {
    const found = await run(
      this.search,
      candidates,
      folds.map((fold) => [fold]),
      stops,
    );
    for (const [candidate, own] of found) this.trials.set(candidate, [...(this.trials.get(candidate) ?? []), ...own]);
  }

  trial(candidate: Candidate, fold: number): Trial {
    return this.trials.get(candidate)?.[fold] ?? DROPPED;
  }

  finishers(candidates: readonly Candidate[], count: number): Candidate[] {
    return candidates.filter((candidate) =>
      this.tests.slice(0, count).every((_, fold) => this.trial(candidate, fold).scores),
    );
  }

  /** The candidate's scores of the first `count` folds, or else of all rows, where they are 0 unless it ran their fold. */
  outcomes(candidate: Candidate, count?: number): Outcomes {
    const { set, folds } = this.search;
    const scores: Float64Array[] = [];
    for (const [fold, rows] of this.tests.entries())
      for (const [k, own] of (this.trial(candidate, fold).scores?.[0] ?? []).entries()) {
        scores[k] ??= new Float64Array(set.truth.length);
        for (let i = 0; i < rows.length; i++) scores[k][rows[i]] = own[i];
      }
    const all = outcomesOn(set, scores);
    return count
      ? outcomesOfRows(
          all,
          rowsIn(folds, (fold) => fold < count),
        )
      : all;
  }

  /** The loss on each row of the first fold, which the candidate must have finished. */
  readonly firstLosses = once((candidate: Candidate) => {
    const { set } = this.search;
    const outcomes = outcomesOn(set, this.trial(candidate, 0).scores?.[0] ?? [], this.tests[0]);
    const losses = rowLosses(withOptions(set, candidate.point), outcomes);
    return { losses, mean: sum(losses) / massOf(outcomes.weights, losses.length) };
  });

  /** Those that are not clearly behind on the first fold, the best first. */
  leaders(candidates: readonly Candidate[]): Candidate[] {
    const ranked = this.finishers(candidates, 1)
      .map((candidate) => ({ candidate, ...this.firstLosses(candidate) }))
      .filter(({ mean }) => mean < Infinity)
      .sort((a, b) => a.mean - b.mean);
    return ranked.filter(({ losses }) => !isClearlyWorse(losses, ranked[0].losses)).map(({ candidate }) => candidate);
  }
}

/**
 * Whether a sparse line might lead, going by the first fold. It can save no more than the error of estimating all of a
 * full line's coefficients, which Akaike's criterion puts at half their number over the rows, in log-likelihood.
 */
function sparseMightLead({ set, folds }: Search, board: Board, line: Candidate): boolean {
  const [best] = board.leaders(board.candidates);
  const [loss, least] = [line, best].map((candidate) => board.firstLosses(candidate).mean);
  // Twice that, to be safe.
  const saving = board.trial(line, 0).nonzeros / split(folds, [0]).train.length;
  return loss - saving * (set.options.task === "regression" ? 2 * loss : 1) < least;
}

/** Runs those that have a chance, by what the cheaper ones have shown. Gives those that are not clearly behind. */
async function runFirstFold(search: Search, board: Board, stop: Round["stop"]): Promise<Candidate[]> {
  const { candidates } = board;
  const ofFirstLink = ({ point }: Candidate) => point.preset === candidates[0].point.preset;
  const curved = candidates.filter(({ point }) => point.curves);
  const sparse = candidates.filter(({ point }) => curved.length > 0 && point.norm?.type === "l1");
  // A second link is tried only where it is likely to win. The first then gets pairs only if its curves alone lead.
  const later = curved.every(ofFirstLink)
    ? []
    : curved.filter((candidate) => ofFirstLink(candidate) && candidate.point.pairs);
  await board.run(
    candidates.filter((candidate) => !later.includes(candidate) && !sparse.includes(candidate)),
    [0],
    { stop },
  );
  const [leader] = board.leaders(curved.filter(({ point }) => !point.pairs));
  if (leader && ofFirstLink(leader)) await board.run(later, [0], { stop });

  const [line] = board.leaders(candidates.filter((candidate) => !candidate.point.curves && ofFirstLink(candidate)));
  const mostNonzeros = line ? DENSEST * board.trial(line, 0).nonzeros : Infinity;
  if (!line || sparseMightLead(search, board, line)) await board.run(sparse, [0], { stop, mostNonzeros });
  return board.leaders(
    candidates.filter((candidate) => !sparse.includes(candidate) || board.trial(candidate, 0).nonzeros <= mostNonzeros),
  );
}

/** Runs the folds that are needed. Gives their number, and the candidates that are still in the race. */
async function runFolds(search: Search, board: Board, byLoss: boolean) {
  const { candidates } = board;
  let count = foldsToRun(search);
  if (!byLoss) await board.run(candidates, [0]);
  const inRace = byLoss
    ? await runFirstFold(search, board, count > 1 ? "clearRise" : "rise")
    : board.finishers(candidates, 1);
  const rankOf = (candidate: Candidate) =>
    inRace.filter(({ family }) => family === candidate.family).indexOf(candidate);
  const left = candidates.filter(
    (candidate) => inRace.includes(candidate) && (!byLoss || rankOf(candidate) < MOST_OF_FAMILY),
  );
  await board.run(left, eachFold(search.folds).slice(1, count));
  // Against the clock, a fold counts only if all ran it.
  while (count > 1 && left.some((candidate) => board.trial(candidate, count - 1).reason === OUT_OF_TIME.reason))
    count--;
  return { count, left };
}

/** Whether every candidate's scores are those of a likelihood, and nothing but the likelihood is asked of them. */
function isPlain({ set, families }: Search): boolean {
  const { signs, ...tilts } = guardsOf(set.options) ?? {};
  const first = withOptions(set, families[0].points[0]);
  const isOneProblem = taskOf(first).problems(first).length === 1;
  return isOneProblem && !set.options.classWeights && Object.keys(tilts).length === 0;
}

/** Unless the user names a metric, the race goes by the loss, which tells two models apart on far fewer rows. */
export async function race(search: Search, hasMetric: boolean): Promise<Results> {
  const { set, folds, criterion } = search;
  const byLoss = !hasMetric && isPlain(search);
  const board = new Board(search);
  const { count, left } = await runFolds(search, board, byLoss);

  /** The trial with its scores replaced by what they come to on each of `all`. */
  const judged = (candidate: Candidate, { scores, ...trial }: Trial, all: () => Outcomes[]): Judged => {
    if (!scores) return trial;
    const [own, outcomes] = [withOptions(set, candidate.point), all()];
    return {
      ...trial,
      values: outcomes.map((one) => taskOf(own).judge(own, criterion, one)),
      ...(byLoss && { losses: outcomes.map((one) => meanLoss(own, one)) }),
    };
  };
  const parts = partsOf(search, count);
  const partRows = eachFold(parts).map((part) => rowsIn(parts, (own) => own === part));
  const entrants = board.candidates.map((candidate): Entrant => {
    const outcomes = board.outcomes(candidate);
    const trials = partRows.map((rows) =>
      judged(candidate, board.trial(candidate, folds.foldOf[rows[0]]), () => [outcomesOfRows(outcomes, rows)]),
    );
    if (trials.some(({ reason }) => reason)) return { ...candidate, trials };
    if (!left.includes(candidate)) return { ...candidate, trials, standing: "dropped" };
    return {
      ...candidate,
      trials,
      ...(isApproximate(withOptions(set, candidate.point)) && { standing: "approximate" }),
    };
  });

  const rerun = async (splits: readonly number[][]) => {
    const again = await run(search, left, splits);
    return board.candidates.map((candidate, k): Entrant => {
      const trials = splits.map((held, place) => {
        const trial = again.get(candidate)?.[place] ?? DROPPED;
        return judged(candidate, trial, () =>
          held.map((fold, j) => outcomesOn(set, trial.scores?.[j] ?? [], board.tests[fold])),
        );
      });
      return { ...entrants[k], trials };
    });
  };
  const heldOutcomes = (place: number) => board.outcomes(board.candidates[place], count);
  return {
    search: {
      ...search,
      folds: parts,
      ...(parts === folds &&
        rareCount(
          set,
          rowsIn(folds, () => true),
        ) < FEW_ROWS && { rerun }),
    },
    entrants,
    foldsRun: count,
    ...(isPlain(search) && { heldOutcomes }),
  };
}
