// Scores of rows from models that have not seen them.
import { InputError } from "../../errors.js";
import { positiveIndices } from "../../linalg/arrays.js";
import { categoriesOf } from "../../table/cells.js";
import { dateFormatOf, datesOf } from "../../table/date-column.js";
import { isDate } from "../../table/dates.js";
import { numbersOf } from "../../table/number-column.js";
import { cellError, columnOf } from "../../table/table.js";
import { type Outcomes, outcomesOfRows } from "../../tasks/metrics/measure.js";
import { taskOf } from "../../tasks/task-of.js";
import type { TrainingSet } from "../../tasks/training-set.js";
import { outcomesOn } from "../../tasks/training-set.js";
import { runChains } from "./chain.js";
import { DEFAULT_FOLDS, type Folds, makeFolds, split } from "./folds.js";

function timesOf({ table, options }: TrainingSet, name: string): Float64Array {
  const column = columnOf(table, name);
  const times = column.words.some(isDate)
    ? datesOf(table, name, dateFormatOf(table, name, options.dateOrder))
    : numbersOf(table, name);
  const missing = times.findIndex(Number.isNaN);
  if (missing >= 0) throw cellError(table, column, missing, "the time is missing; fill it in or drop the row");
  return times;
}

/** The folds that a training set's options ask for. */
export function foldsOf(set: TrainingSet): Folds {
  const { folds, seed, group, time } = set.options;
  if (folds === "loo") throw new InputError("only validate leaves one row out at a time; give a number of folds");
  const rows = {
    ...taskOf(set).strata(set),
    weights: set.weights,
    groups: group === undefined ? undefined : categoriesOf(set.table, group).codes,
    times: time === undefined ? undefined : timesOf(set, time),
  };
  const made = makeFolds(rows, { count: folds, seed });
  if (folds === undefined && made.count < DEFAULT_FOLDS)
    set.options.onNotice?.(
      `the rarest class fills only ${made.count} folds, so there are ${made.count} and not ${DEFAULT_FOLDS}`,
    );
  return made;
}

export const eachFold = (folds: Folds) => Array.from({ length: folds.count }, (_, fold) => fold);

export interface OutOfFold {
  /** All rows that a fold holds out. */
  readonly outcomes: Outcomes;
  /** The rows of one fold, and those of the others. */
  of(fold: number): { own: Outcomes; others: Outcomes };
}

/** Unless told otherwise, the scores are as calibration needs them. */
export async function outOfFold(
  set: TrainingSet,
  folds: Folds,
  stage: string,
  standardise = taskOf(set).calibration.standardises(set),
): Promise<OutOfFold> {
  const chains = eachFold(folds).map((fold) => ({ held: [fold], points: [{}] }));
  const scores: Float64Array[] = [];
  for (const [fold, [trial]] of (await runChains(set, chains, { folds, standardise }, stage)).entries()) {
    if (!trial.scores)
      throw new InputError(`the fit without fold ${fold + 1} of ${folds.count} ended ${trial.status}: ${trial.reason}`);
    const rows = split(folds, [fold]).test;
    for (const [k, own] of trial.scores[0].entries()) {
      scores[k] ??= new Float64Array(set.table.rowCount);
      for (let i = 0; i < rows.length; i++) scores[k][rows[i]] = own[i];
    }
  }
  const all = outcomesOn(set, scores);
  const where = (test: (fold: number) => boolean) =>
    outcomesOfRows(all, positiveIndices(folds.foldOf.map((fold) => +(fold >= 0 && test(fold)))));
  return {
    outcomes: where(() => true),
    of: (held) => ({ own: where((fold) => fold === held), others: where((fold) => fold !== held) }),
  };
}
