// Cross-validates the candidates, picks one, and estimates how the pick will do on new rows.

import { InputError } from "../../errors.js";
import { type Criterion, directionOf, needsDecision } from "../../tasks/metrics/criteria.js";
import { meanOfDefined, type Outcomes } from "../../tasks/metrics/measure.js";
import type { FitOptions } from "../../tasks/options.js";
import { taskOf } from "../../tasks/task-of.js";
import type { TrainingSet } from "../../tasks/training-set.js";
import { withOptions, withTimeLeft } from "../../tasks/training-set.js";
import { runChains, type Trial } from "../validation/chain.js";
import type { Folds } from "../validation/folds.js";
import { eachFold, outOfFold } from "../validation/out-of-fold.js";
import { type Contender, choose, standardError } from "./choose.js";
import type { Family } from "./grid.js";

export interface Search {
  readonly set: TrainingSet;
  readonly folds: Folds;
  readonly families: readonly Family[];
  readonly criterion: Criterion;
  readonly deadline?: number;
  /** The trials of all candidates on further splits, where the search can have them. */
  readonly rerun?: (splits: readonly number[][]) => Promise<Entrant[]>;
}

/** With `losses`, one for each of its values, those decide. */
export type Judged = Trial & { readonly losses?: readonly number[] };

/** One candidate's trial on each split. */
export interface Entrant {
  readonly point: FitOptions;
  readonly family: number;
  readonly trials: readonly Judged[];
  /** In a race: it was scored without a proof, or it fell clearly behind and cannot win. */
  readonly standing?: "approximate" | "dropped";
}

/**
 * With fewer rows of the rarest class, the luck of a fold can decide the search, so it is repeated without each fold.
 * With more, that would double the work to move the score in its fourth digit.
 */
export const FEW_ROWS = 200;

async function compete(search: Search, splits: readonly number[][], stage: string): Promise<Entrant[]> {
  const { set, folds, families, criterion, deadline } = search;
  const chains = splits.flatMap((held, split) =>
    families.map(({ points }, family) => ({ held, points, split, family })),
  );
  // Against the clock, whole families are worth more than whole folds.
  if (deadline !== undefined) chains.sort((a, b) => a.family - b.family);
  const outputs = await runChains(set, chains, { folds, criterion, deadline }, stage);
  return families.flatMap(({ points }, family) => {
    const own = outputs.filter((_, k) => chains[k].family === family);
    return points.map((point, k) => ({ point, family, trials: own.map((trials) => trials[k]) }));
  });
}

export interface Results {
  /** With the folds that the entrants' trials are on. */
  readonly search: Search;
  readonly entrants: Entrant[];
  readonly foldsRun: number;
  /** A candidate's scores of the held-out rows, if those were kept and need no rescaling. */
  readonly heldOutcomes?: (place: number) => Outcomes;
}

/** Every candidate on every fold. */
export async function exhaust(search: Search): Promise<Results> {
  const splits = eachFold(search.folds).map((fold) => [fold]);
  return {
    search: { ...search, rerun: (others) => compete(search, others, "checking the search") },
    entrants: await compete(search, splits, "searching"),
    foldsRun: splits.length,
  };
}

/** `pick` names the values to go by, as pairs of a split and a place among its held folds. */
function contenderOf(
  { family, trials, standing }: Entrant,
  criterion: Criterion,
  pick: readonly [number, number][],
): Contender {
  const used = pick.map(([split]) => trials[split]);
  const values = pick.map(([split, place]) => {
    const { values, losses } = trials[split];
    return losses ? -losses[place] : directionOf(criterion) * Number(values?.[place]);
  });
  return {
    family,
    isLoss: used.some(({ losses }) => losses),
    nonzeros: meanOfDefined(used.map(({ nonzeros }) => nonzeros)),
    values: standing !== "dropped" && used.every((trial) => trial.values) ? values : undefined,
  };
}

const canWin = ({ trials, standing }: Entrant) => standing !== "dropped" && trials.every(({ values }) => values);

const onFolds = (folds: readonly number[]) => folds.map((fold): [number, number] => [fold, 0]);

/** The place of the winner, or −1. */
export const winnerOf = ({ folds, criterion }: Search, entrants: readonly Entrant[]) =>
  choose(entrants.map((entrant) => contenderOf(entrant, criterion, onFolds(eachFold(folds)))));

/** Each fold with the next, around the circle. A model without both is judged on either, in the search without the other. */
const pairsOf = (folds: Folds) => eachFold(folds).map((fold) => [fold, (fold + 1) % folds.count]);

/** For each fold, the candidate that the search picks without that fold's labels. */
async function blindPicks(search: Search, entrants: readonly Entrant[]): Promise<number[]> {
  const { set, folds, criterion } = search;
  const { classes, truth } = taskOf(set).strata(set);
  const counts = new Int32Array(Math.max(1, classes.length));
  for (const [row, fold] of folds.foldOf.entries()) counts[truth[row]] += +(fold >= 0);
  const nested = !folds.ordered && folds.count > 2 && Math.min(...counts) < FEW_ROWS && entrants.length > 1;
  const pairs = pairsOf(folds);
  const inner = nested ? await search.rerun?.(pairs) : undefined;
  const works = entrants.map(canWin);

  return eachFold(folds).map((fold) => {
    const pickAmong = (all: readonly Entrant[], pick: [number, number][]) =>
      choose(all.map((entrant, k) => contenderOf(entrant, criterion, works[k] ? pick : [])));
    const partners = pairs.flatMap((pair, split): [number, number][] =>
      pair.includes(fold) ? [[split, 1 - pair.indexOf(fold)]] : [],
    );
    const picked = inner ? pickAmong(inner, partners) : -1;
    // In time, only the earlier folds may have a say, so the first fold has no pick.
    const others = eachFold(folds).filter((other) => (folds.ordered ? other < fold : other !== fold));
    return picked >= 0 ? picked : pickAmong(entrants, onFolds(others));
  });
}

/** The score of the search as a whole, by nested cross-validation: each fold judges the candidate that was picked without it. */
export async function nestedEstimate(search: Search, entrants: readonly Entrant[]) {
  const start = Date.now();
  const { set, folds, criterion } = search;
  const valueOn = (pick: number, fold: number) => Number(entrants[pick]?.trials[fold].values?.[0]);
  let picks = await blindPicks(search, entrants);
  // If only one period holds both classes, no pick is blind to it, so a middling candidate stands in for the search.
  if (picks.every((pick, fold) => Number.isNaN(valueOn(pick, fold)))) {
    const working = entrants.flatMap((entrant, place) => (canWin(entrant) ? [place] : []));
    picks = picks.map(() => working[working.length >> 1]);
  }
  const values = picks.map(valueOn);
  // In the search a fold calibrates its own scores, which is fair to all candidates but too kind for the record.
  for (const pick of needsDecision(criterion) ? new Set(picks.filter((place) => place >= 0)) : []) {
    const candidate = withTimeLeft(withOptions(set, entrants[pick].point), start);
    const held = await outOfFold(candidate, folds, "checking the search").catch((error) => {
      if (set.options.timeLimit === undefined || !(error instanceof InputError)) throw error;
    });
    if (!held) break;
    for (const fold of held.folds.filter((each) => picks[each] === pick)) {
      const { own, others } = held.of(fold);
      values[fold] = taskOf(candidate).judge(candidate, criterion, own, others);
    }
  }
  return { score: meanOfDefined(values), standardError: standardError(values) };
}
