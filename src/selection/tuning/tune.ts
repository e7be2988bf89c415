import { InputError } from "../../errors.js";
import { FitError, recordOf } from "../../model/assemble.js";
import type { Model } from "../../model/model.js";
import type { Candidate, Tuning } from "../../model/records.js";
import { pacer } from "../../pool/pace.js";
import type { TableLike } from "../../table/from-values.js";
import type { Criterion } from "../../tasks/metrics/criteria.js";
import { meanOfDefined } from "../../tasks/metrics/measure.js";
import type { FitOptions } from "../../tasks/options.js";
import { taskOf } from "../../tasks/task-of.js";
import { type TrainingSet, trainingSetInSteps, withOptions, withTimeLeft } from "../../tasks/training-set.js";
import { calibrated, type Fitted, heldOutScores } from "../calibrated.js";
import { fitConstrained } from "../constraints.js";
import { criterionOf } from "../criteria.js";
import { fitSet } from "../fit.js";
import { leakingColumns } from "../leaks.js";
import { DEFAULT_SEED } from "../validation/folds.js";
import { foldsOf } from "../validation/out-of-fold.js";
import { standardError } from "./choose.js";
import { familiesOf, type Grid } from "./grid.js";
import { race } from "./race.js";
import { type Entrant, exhaust, nestedEstimate, type Search, winnerOf } from "./search.js";
import { isOpen, shapesOf } from "./shapes.js";

export interface TuneOptions extends FitOptions {
  /** What to search, in place of the default candidates. */
  readonly grid?: Grid;
  /** What to judge by; `auc` by default. */
  readonly metric?: Criterion;
}

/** Ranks the candidates as the full tolerance does, in fewer steps. Those of a race lie far apart. The winner is refitted to the full one. */
const SEARCH_TOLERANCE = { grid: 1e-4, race: 1e-3 };
/** The share of a time limit that the search may take. */
const SEARCH_SHARE = 0.6;

const figure = (value: number) => (Number.isFinite(value) ? value + 0 : null);

function candidateOf({ families }: Search, { point, family, trials: all, standing }: Entrant): Candidate {
  const { name, parameter } = families[family];
  // One that was dropped is shown on the folds that it ran.
  const trials = standing === "dropped" ? all.filter(({ values }) => values) : all;
  const failed = trials.find(({ values }) => !values);
  const values = failed ? [] : trials.map((trial) => Number(trial.values?.[0]));
  return {
    family: name,
    ...(parameter && { parameter, value: point[parameter] }),
    options: JSON.parse(JSON.stringify({ ...point, spec: point.spec && recordOf(point.spec) })),
    status: failed?.status ?? standing ?? "optimal",
    score: figure(meanOfDefined(values)),
    standardError: figure(standardError(values)),
    ...(!failed &&
      trials[0]?.losses && { loss: figure(meanOfDefined(trials.map(({ losses }) => Number(losses?.[0])))) }),
    nonzeros: failed ? null : figure(meanOfDefined(trials.map(({ nonzeros }) => nonzeros))),
  };
}

function noWinner(search: Search, entrants: readonly Entrant[]): InputError {
  const [first] = entrants;
  const failed = first.trials.find(({ values }) => !values);
  if (failed?.status === "stopped")
    return new InputError("the time limit ran out before any candidate was validated; raise it, or train one model", {
      code: "fit",
    });
  const cause = failed
    ? `${search.families[first.family].name} ended ${failed.status}: ${failed.reason}`
    : `no fold has the classes that ${search.criterion} needs; use fewer folds`;
  return new InputError(`no candidate of ${entrants.length} gave a model in every fold. For one, ${cause}`, {
    code: "fit",
  });
}

/** The winner. One that has no model on all rows is marked so in `entrants`, and the next in line takes its place. */
async function firstToRefit(
  search: Search,
  entrants: Entrant[],
  refit: (point: FitOptions) => unknown,
): Promise<number> {
  for (;;) {
    const chosen = winnerOf(search, entrants);
    if (chosen < 0) throw noWinner(search, entrants);
    try {
      await refit(entrants[chosen].point);
      return chosen;
    } catch (error) {
      // A winner of a sample may be too large for all the rows of an engine.
      const isTooLarge = error instanceof InputError && error.code === "limit";
      if (!isTooLarge && (!(error instanceof FitError) || error.result.status === "stopped")) throw error;
      const { status, reason } =
        error instanceof FitError ? error.result : { status: "stalled" as const, reason: error.message };
      entrants[chosen] = {
        ...entrants[chosen],
        trials: entrants[chosen].trials.map(() => ({ status, reason, nonzeros: 0 })),
      };
    }
  }
}

/** Searches straight, sparse and curved models, or a grid, refits the winner on all rows, and gives it probabilities. */
export async function tune(table: TableLike, options: TuneOptions = {}): Promise<Model> {
  const start = Date.now();
  const { grid, metric, ...fitOptions } = options;
  const set = await pacer(options.signal)(trainingSetInSteps(table, fitOptions));
  return tuneSet(set, { grid, metric }, start, fitSet);
}

/** `fitAll` fits the winner, on the training set's rows or on more. `start` is when the time limit began, by `Date.now`. */
export async function tuneSet(
  set: TrainingSet,
  { grid, metric }: TuneOptions,
  start: number,
  fitAll: (winner: TrainingSet) => Promise<Fitted>,
): Promise<Model> {
  // The class weights of a candidate are a means to a good ranking; only the user's say which errors matter.
  const rule = taskOf(set).calibration.ruleOf(set);
  const criterion = criterionOf(set, metric);
  const folds = foldsOf(set);
  const { signal, timeLimit, seed = DEFAULT_SEED, group, time, gap } = set.options;
  const isRace = grid === undefined && isOpen(set);
  const rough = withOptions(set, {
    tolerance: Math.max(SEARCH_TOLERANCE[isRace ? "race" : "grid"], set.options.tolerance ?? 0),
  });
  const families = await pacer(signal)(isRace ? shapesOf(set) : familiesOf(set, grid));
  const deadline = timeLimit && start + 1000 * SEARCH_SHARE * timeLimit;
  const plan = { set: rough, folds, families, criterion, deadline };
  const { search, entrants, foldsRun, heldOutcomes } = await (isRace
    ? race(plan, metric !== undefined)
    : exhaust(plan));

  let fitted!: Fitted;
  const chosen = await firstToRefit(search, entrants, async (point) => {
    fitted = await fitConstrained(withTimeLeft(withOptions(set, point), start, heldOutcomes ? 1 : 0.5), fitAll);
  });
  const { point } = entrants[chosen];
  // On all rows the winner has had its proof.
  if (fitted.solved.every(({ result }) => result.status === "optimal"))
    entrants[chosen] = { ...entrants[chosen], standing: undefined };
  const held =
    heldOutcomes?.(chosen) ?? (await heldOutScores(withTimeLeft(withOptions(rough, point), start), fitted, folds));
  const { score, standardError } = await nestedEstimate({ ...search, set: withTimeLeft(rough, start) }, entrants);
  const leaks = leakingColumns(set);
  const tuning: Tuning = {
    metric: criterion,
    folds: folds.count,
    ...(foldsRun < folds.count && { foldsRun }),
    seed,
    ...(group !== undefined && { group }),
    ...(time !== undefined && { time }),
    ...(gap !== undefined && { gap }),
    score: figure(score),
    standardError: figure(standardError),
    ...(leaks.length > 0 && { leaks }),
    chosen,
    candidates: entrants.map((entrant) => candidateOf(search, entrant)),
  };
  return calibrated(withOptions(set, point), fitted, held, rule).with({ tuning });
}
