// The preparation of a fit. That of a curved model is learned from the labels, so each fold learns its own.

import type { Preparation } from "../encoders/preparation.js";
import { InputError } from "../errors.js";
import { range } from "../linalg/arrays.js";
import { scattered } from "../linalg/order.js";
import type { Steps } from "../linalg/steps.js";
import { Workspace } from "../linalg/workspace.js";
import { DEFAULT_TOLERANCE } from "../solver/defaults.js";
import type { WarmStart } from "../solver/types.js";
import { CurveSearch } from "./curves/search.js";
import { type Fitting, fittingOn, isSearchModel } from "./curves/targets.js";
import { mainTermsOf } from "./curves/terms.js";
import { hasCurves } from "./options.js";
import { taskOf } from "./task-of.js";
import { fitPreparationInSteps, type TrainingSet } from "./training-set.js";

export interface Shape {
  readonly preparation: Preparation;
  /** A point that is close to the optimum. */
  readonly start?: WarmStart;
}

/** Terms and strengths are chosen on about this many rows, or on enough for this many outside the commonest class. */
const SAMPLE = { rows: 60_000, rare: 3000 };
/** The share of a time limit that choosing them may take. */
const SEARCH_SHARE = 0.6;

/** How many of the rows lie outside the commonest class. Amounts have no classes, and all count. */
export function rareCount(set: TrainingSet, rows: Int32Array): number {
  const { classes, truth } = taskOf(set).strata(set);
  const counts = new Int32Array(classes.length);
  for (const row of rows) counts[truth[row]]++;
  return rows.length - counts.reduce((most, count) => Math.max(most, count), 0);
}

/** Runs `work` on a search that has begun on the rows `train`, or on about `most` of them, with `held` beside them. */
export function* withSearch<T>(
  set: TrainingSet,
  { train, held = new Int32Array(), most = SAMPLE.rows }: { train: Int32Array; held?: Int32Array; most?: number },
  work: (search: CurveSearch, fitting: Fitting) => Steps<T>,
): Steps<T> {
  const share = Math.max(most / train.length, SAMPLE.rare / rareCount(set, train));
  const fitting = fittingOn(set, share < 1 ? train.filter((_, i) => scattered(i) < share) : train);
  const { features } = yield* fitPreparationInSteps(set, train);
  const rows = new Int32Array(fitting.rows.length + held.length);
  rows.set(fitting.rows);
  rows.set(held, fitting.rows.length);
  const workspace = Workspace.acquire();
  try {
    const search = new CurveSearch(workspace, set.table, mainTermsOf(set, features, fitting.rows));
    yield* search.begin(rows, fitting.targets);
    return yield* work(search, fitting);
  } finally {
    workspace.release();
  }
}

/** Takes the steps that come before the deadline, which is by `Date.now`. Says whether that was all. */
export function* until(deadline: number | undefined, steps: Steps): Steps<boolean> {
  while (Date.now() < (deadline ?? Infinity)) {
    if (steps.next().done) return true;
    yield;
  }
  return false;
}

/** Fits the preparation on the given rows, or on all. */
export function* prepareInSteps(set: TrainingSet, given?: Int32Array, deadline?: number): Steps<Shape> {
  if (!hasCurves(set.options)) return { preparation: yield* fitPreparationInSteps(set, given) };
  if (set.table.indexed)
    throw new InputError(
      (option) => `curves need named columns, and ${set.table.source} is a LIBSVM file; leave out ${option("curves")}`,
      { field: "curves" },
    );
  const { pairs = 0, tolerance = DEFAULT_TOLERANCE } = set.options;
  const rows = given ?? range(0, set.truth.length);
  const end = deadline && Date.now() + SEARCH_SHARE * (deadline - Date.now());
  return yield* withSearch(set, { train: rows }, function* (search, sample) {
    if (yield* until(end, search.smooth())) yield* until(end, search.addPairs(pairs));
    const whole = fittingOn(set, rows);
    const cost = whole.unit * whole.c;
    if (!isSearchModel(set)) return { preparation: search.result(cost).preparation };
    if (whole.rows.length > sample.rows.length) yield* search.moveTo(whole.rows, whole.targets);
    // The solver then has only to prove it.
    yield* until(end, search.converge((set.options.c ?? whole.c) / whole.c, 0.8 * tolerance));
    const { preparation, w, b } = search.result(cost);
    return { preparation, start: { w, b: b.length > 1 ? b : b[0] } };
  });
}
