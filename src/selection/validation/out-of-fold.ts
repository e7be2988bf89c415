// Scores of rows from models that have not seen them.

import { InputError } from "../../errors.js";
import { positiveIndices } from "../../linalg/arrays.js";
import { categoriesOf } from "../../table/cells.js";
import { dateFormatOf, datesOf } from "../../table/date-column.js";
import { dateText } from "../../table/date-text.js";
import { isDate } from "../../table/dates.js";
import { numbersOf } from "../../table/number-column.js";
import { type Column, cellError, columnOf } from "../../table/table.js";
import { meanSpread, rescaled, type Spread } from "../../tasks/decision/spread.js";
import { type Outcomes, outcomesOfRows } from "../../tasks/metrics/measure.js";
import { taskOf } from "../../tasks/task-of.js";
import type { TrainingSet } from "../../tasks/training-set.js";
import { outcomesOn } from "../../tasks/training-set.js";
import { runChains } from "./chain.js";
import { copiesOf } from "./copies.js";
import { DEFAULT_FOLDS, type Folds, makeFolds, split } from "./folds.js";

/** A share of copies that is not worth a word. */
const FEW_COPIES = 0.01;

const hasDates = ({ words }: Column) => words.some(isDate);

function timesOf({ table, options }: TrainingSet, name: string): Float64Array {
  const column = columnOf(table, name);
  const times = hasDates(column)
    ? datesOf(table, name, dateFormatOf(table, name, options.dateOrder))
    : numbersOf(table, name);
  const missing = times.findIndex(Number.isNaN);
  if (missing >= 0) throw cellError(table, column, missing, "the time is missing; fill it in or drop the row");
  return times;
}

/** A moment of the time column, as the user would write it. */
export function timeText({ table, options }: TrainingSet, time: number): string | number {
  return hasDates(columnOf(table, String(options.time))) ? dateText(time) : time;
}

/** The folds that a training set's options ask for. */
export function foldsOf(set: TrainingSet): Folds {
  const { folds, seed, group, time, gap, onNotice } = set.options;
  if (folds === "loo")
    throw new InputError("only validate leaves one row out at a time; give a number of folds", { field: "folds" });
  if (gap !== undefined && time === undefined)
    throw new InputError(
      (option) => `${option("gap")} lies between periods; name their column with ${option("time")}`,
      {
        field: "gap",
      },
    );
  const rows = {
    ...taskOf(set).strata(set),
    weights: set.weights,
    groups: group === undefined ? undefined : categoriesOf(set.table, group).codes,
    times: time === undefined ? undefined : timesOf(set, time),
    copies: (group ?? time) === undefined ? copiesOf(set) : undefined,
  };
  const made = makeFolds(rows, { count: folds, seed, gap });
  const copies = rows.copies?.filter((of, row) => of !== row).length ?? 0;
  if (copies > FEW_COPIES * set.truth.length) onNotice?.(`${copies} rows are copies of others, and share their folds`);
  const asked = folds ?? DEFAULT_FOLDS;
  if (made.count < asked)
    onNotice?.(
      `${made.ordered ? "the earliest periods lack a class" : `the rarest class fills only ${made.count} folds`}, ` +
        `so there are ${made.count} and not ${asked}`,
    );
  return made;
}

export const eachFold = (folds: Folds) => Array.from({ length: folds.count }, (_, fold) => fold);

export interface OutOfFold {
  /** The folds that were fitted, which are all unless a time limit ran out. */
  readonly folds: readonly number[];
  /** The rows that those hold out. */
  readonly outcomes: Outcomes;
  /** The rows of one fold, and those of the others. */
  of(fold: number): { own: Outcomes; others: Outcomes };
}

/** Where the task asks for it, the scores are brought to the scale `to`, or else to the mean scale of the folds. */
export async function outOfFold(
  set: TrainingSet,
  folds: Folds,
  stage: string,
  to?: Spread | "raw",
): Promise<OutOfFold> {
  const withSpread = to !== "raw" && taskOf(set).calibration.rescales;
  const chains = eachFold(folds).map((fold) => ({ held: [fold], points: [{}] }));
  const scores: Float64Array[] = [];
  const trials = (await runChains(set, chains, { folds, withSpread }, stage)).map(([trial]) => trial);
  const withStatus = (wanted: string) => eachFold(folds).filter((k) => trials[k].status === wanted && trials[k].scores);
  const done = withStatus("optimal").length > 0 ? withStatus("optimal") : withStatus("stopped");
  const failed = trials.findIndex(({ status }) => status !== "optimal" && (status !== "stopped" || done.length === 0));
  if (failed >= 0)
    throw new InputError(
      `the fit without fold ${failed + 1} of ${folds.count} ended ${trials[failed].status}: ${trials[failed].reason}`,
      { code: "fit" },
    );
  if (done.length < folds.count)
    set.options.onNotice?.(`the time limit left room for only ${done.length} of the ${folds.count} folds`);
  const spreads = done.flatMap((fold) => trials[fold].spread ?? []);
  for (const fold of done) {
    const { scores: [found] = [], spread } = trials[fold];
    const common = spread ? rescaled(found, spread, typeof to === "object" ? to : meanSpread(spreads)) : found;
    const rows = split(folds, [fold]).test;
    for (const [k, own] of common.entries()) {
      scores[k] ??= new Float64Array(set.table.rowCount);
      for (let i = 0; i < rows.length; i++) scores[k][rows[i]] = own[i];
    }
  }
  const all = outcomesOn(set, scores);
  const where = (test: (fold: number) => boolean) =>
    outcomesOfRows(all, positiveIndices(folds.foldOf.map((fold) => +(done.includes(fold) && test(fold)))));
  return {
    folds: done,
    outcomes: where(() => true),
    of: (held) => ({ own: where((fold) => fold === held), others: where((fold) => fold !== held) }),
  };
}
