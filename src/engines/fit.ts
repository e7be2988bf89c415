// Training where the rows live.

import { applyPreparation } from "../encoders/apply.js";
import { filledMoments } from "../encoders/moments.js";
import { layoutOf, type Preparation, preparedColumns } from "../encoders/preparation.js";
import { counted } from "../model/account.js";
import { modelFrom, recordedOptions } from "../model/assemble.js";
import type { Model } from "../model/model.js";
import { type Fitted, wantsCalibration } from "../selection/calibrated.js";
import { fitAndCalibrate } from "../selection/fit.js";
import { type TuneOptions, tuneSet } from "../selection/tuning/tune.js";
import { targetsOf } from "../tasks/labels.js";
import type { FitOptions } from "../tasks/options.js";
import type { Solved } from "../tasks/problem.js";
import { scalingOf, type TrainingSet } from "../tasks/training-set.js";
import { type Prepared, prepare } from "./prepare/prepare.js";
import { type EngineSource, withTable } from "./remote-table.js";
import { Reporter } from "./reporter.js";
import { type Found, Passes } from "./solve/passes.js";
import { drawSample } from "./solve/sql-source.js";
import { merged } from "./solve/stand-in.js";
import { byClass, solveClass } from "./solve-class.js";
import { checkSupported } from "./supported.js";

/** The rows that tuning and calibration are done on. */
const JUDGING_ROWS = 20_000;

/** The means and deviations of the prepared columns, from the profile. */
function explanationOf({ profile, preparation }: Prepared, drawn: readonly Found[], passes: Passes) {
  const { x } = merged(drawn);
  const [own, model] = [passes.columns, preparedColumns(preparation)];
  const means = Array.from(x, (mean, j) => mean + (own[j].centre - model[j].centre) / model[j].scale + 0);
  const numbers = new Map(profile.features.map((one) => [one.column, one]));
  const fills = new Map(preparation.features.flatMap((one) => ("fill" in one ? [[one.column, one.fill]] : [])));
  const deviations = model.map(({ kind, column, scale }, j) => {
    const found = numbers.get(column);
    if (kind === "flag" || !found || found.kind === "category")
      return Math.sqrt(Math.max(0, means[j] * (1 - means[j])));
    return filledMoments({ ...found, median: fills.get(column) ?? found.median }).deviation / scale;
  });
  return { means, deviations, heaviestRows: targetsOf(profile.labelling).map(() => []) };
}

/** The profile counts the rows of each level. Their weighted shares are the means of the prepared columns. */
const withShares = (preparation: Preparation, means: readonly number[]): Preparation => ({
  features: layoutOf(preparation).map(({ start, width }, f) => {
    const feature = preparation.features[f];
    return "shares" in feature ? { ...feature, shares: means.slice(start, start + width) } : feature;
  }),
});

/** Fits the options of `set`, which holds a sample, on all rows. */
async function fitAllRows(prepared: Prepared, set: TrainingSet, reporter: Reporter): Promise<Fitted> {
  const { table, profile, rows } = prepared;
  const { options, labelling } = set;
  const passes = new Passes(prepared, scalingOf(options).centre);
  const drawn = await drawSample(passes);
  const solved: Solved[] = [];
  reporter.classifiers = targetsOf(labelling).length;
  for (const target of targetsOf(labelling)) {
    solved.push(await solveClass(passes, drawn, set, target, reporter));
    reporter.classifiersDone++;
  }
  for (const notice of new Set(solved.flatMap(({ result }) => result.notices))) options.onNotice?.(notice);
  const { missing } = profile;
  const judged = wantsCalibration(options) && set.table.rowCount < rows;
  const explanation = explanationOf(prepared, drawn, passes);
  const preparation = withShares(prepared.preparation, explanation.means);
  const model = modelFrom(set, preparation, solved, {
    rows,
    classRows: byClass(prepared, profile.counts),
    ...(missing.some(Boolean) && { missing: [...missing] }),
    ...recordedOptions(options, labelling),
    engine: { scans: table.scans, rowsFetched: table.rowsFetched, ...(judged && { sampleRows: set.table.rowCount }) },
    ignored: [...set.ignored],
  });
  return {
    model: model.with({ explanation }),
    x: applyPreparation(preparation, set.table),
    solved,
  };
}

/** `fit`, for a table that stays in DuckDB or Trino. Any probabilities are learned on a sample. */
export async function fitInEngine(source: EngineSource, options: FitOptions = {}): Promise<Model> {
  checkSupported(options);
  return withTable(source, options, async (table) => {
    const reporter = new Reporter(table, options);
    const prepared = await prepare(table, options, wantsCalibration(options) ? JUDGING_ROWS : 0);
    return fitAndCalibrate(prepared.set, (set) => fitAllRows(prepared, set, reporter));
  });
}

/** `tune`, for a table that stays in DuckDB or Trino. It chooses on a sample, and refits the winner on all rows. */
export async function tuneInEngine(
  source: EngineSource,
  { grid, metric, ...options }: TuneOptions = {},
): Promise<Model> {
  const start = Date.now();
  checkSupported(options);
  for (const block of [grid ?? []].flat()) {
    if (block?.shift !== undefined) checkSupported({ shift: 1 });
    for (const spec of [block?.spec ?? []].flat()) checkSupported({ spec });
  }
  return withTable(source, options, async (table) => {
    const reporter = new Reporter(table, options);
    const prepared = await prepare(table, { ...options, calibrate: true, curves: false }, JUDGING_ROWS);
    const { rowCount } = prepared.set.table;
    if (rowCount < prepared.rows)
      options.onNotice?.(
        `the candidates are compared on a sample of ${counted(rowCount, "row")}; the winner is fitted on all`,
      );
    return tuneSet(prepared.set, { grid, metric }, start, (winner) => fitAllRows(prepared, winner, reporter));
  });
}
