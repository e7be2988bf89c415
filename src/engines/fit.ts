// Training where the rows live.

import { applyPreparation } from "../encoders/apply.js";
import { filledMoments } from "../encoders/moments.js";
import { layoutOf, type Preparation, preparedColumns } from "../encoders/preparation.js";
import { modelFrom, recordedOptions } from "../model/assemble.js";
import type { Model } from "../model/model.js";
import { pacer } from "../pool/pace.js";
import { type Fitted, wantsCalibration } from "../selection/calibrated.js";
import { fitAndCalibrate } from "../selection/fit.js";
import { type TuneOptions, tuneSet } from "../selection/tuning/tune.js";
import { columnMoments } from "../tasks/column-moments.js";
import { type FitOptions, hasCurves } from "../tasks/options.js";
import { prepareInSteps } from "../tasks/prepare.js";
import type { Solved } from "../tasks/problem.js";
import { specOf } from "../tasks/spec-of.js";
import { taskOf } from "../tasks/task-of.js";
import type { TrainingSet } from "../tasks/training-set.js";
import { counted } from "../wording.js";
import { type Prepared, prepare } from "./prepare/prepare.js";
import { type EngineSource, withTable } from "./remote-table.js";
import { Reporter } from "./reporter.js";
import { merged } from "./solve/calibrated-sample.js";
import { curvedDesign } from "./solve/curved.js";
import type { Design } from "./solve/design.js";
import { type Found, Passes } from "./solve/passes.js";
import { drawSample } from "./solve/sql-source.js";
import { straightDesign } from "./solve/straight.js";
import { byClass, solveProblem } from "./solve-problem.js";
import { checkSupported } from "./supported.js";

/** The rows that tuning and calibration are done on. */
const TUNING_ROWS = 20_000;

/** The means and deviations of the prepared columns, from the profile. */
function momentsOfAll({ profile, preparation }: Prepared, drawn: readonly Found[], design: Design) {
  const model = preparedColumns(preparation);
  const unit = new Float64Array(design.cols);
  const means = Array.from(merged(drawn).x, (mean, j) => mean + design.centring(unit.fill(0).fill(1, j, j + 1)) + 0);
  const numbers = new Map(profile.features.map((one) => [one.column, one]));
  const fills = new Map(preparation.features.flatMap((one) => ("fill" in one ? [[one.column, one.fill]] : [])));
  const deviations = model.map(({ kind, column, scale }, j) => {
    const found = numbers.get(column);
    if (kind === "flag" || !found || found.kind === "category")
      return Math.sqrt(Math.max(0, means[j] * (1 - means[j])));
    return filledMoments({ ...found, median: fills.get(column) ?? found.median }).deviation / scale;
  });
  return { means, deviations };
}

/** The profile counts the rows of each level. Their weighted shares are the means of the prepared columns. */
const withShares = (preparation: Preparation, means: readonly number[]): Preparation => ({
  features: layoutOf(preparation).map(({ start, width }, f) => {
    const feature = preparation.features[f];
    return "shares" in feature ? { ...feature, shares: means.slice(start, start + width) } : feature;
  }),
});

/** Curves, pairs and the parts of dates are chosen on the sample. */
const isChosenOnSample = (options: FitOptions) => hasCurves(options) || Boolean(options.dateParts);

/** Refuses an amount beyond the sample that the model cannot have given, by the task's own check. */
function checkLeastAmount({ profile, roles, table }: Prepared, set: TrainingSet): void {
  if (!roles.amount) return;
  const source = `the least amount of ${table.name}`;
  const least = { truth: Float64Array.of(profile.leastAmount), weights: undefined, exposure: undefined };
  taskOf(set).dataFor({ ...set, ...least, table: { ...set.table, source } }, [], 0);
}

/** Fits the options of `set`, which holds a sample, on all rows. */
async function fitAllRows(prepared: Prepared, set: TrainingSet, reporter: Reporter, isTuned = false): Promise<Fitted> {
  const { table, profile, rows } = prepared;
  const { options, labelling } = set;
  checkSupported(options);
  checkLeastAmount(prepared, set);
  const chosen = isChosenOnSample(options) && (await pacer(options.signal)(prepareInSteps(set))).preparation;
  const design = chosen
    ? curvedDesign(prepared, chosen)
    : straightDesign(prepared, specOf(options, 1).intercept !== false);
  const passes = new Passes(prepared, design, options.logLabel);
  const drawn = await drawSample(passes);
  const solved: Solved[] = [];
  reporter.classifiers = taskOf(set).problems(set).length;
  for (let k = 0; k < reporter.classifiers; k++) {
    solved.push(await solveProblem(passes, drawn, set, k, reporter));
    reporter.classifiersDone++;
  }
  for (const notice of new Set(solved.flatMap(({ result }) => result.notices))) options.onNotice?.(notice);

  const x = applyPreparation(design.preparation, set.table);
  const { means, deviations } = chosen ? columnMoments(x, set.weights) : momentsOfAll(prepared, drawn, design);
  const preparation = chosen || withShares(prepared.preparation, [...means]);
  const missingIn = new Map(profile.features.map(({ column }, f) => [column, profile.missing[f]]));
  const missing = preparation.features.map((one) => ("fill" in one && missingIn.get(one.column)) || 0);
  const usesSample = (isTuned || chosen || wantsCalibration(options)) && set.table.rowCount < rows;
  const model = modelFrom(set, preparation, solved, {
    rows,
    classRows: profile.labelling ? [...byClass(prepared, profile.counts)] : labelling.classes.map(() => 0),
    ...(missing.some(Boolean) && { missing }),
    ...recordedOptions(options, labelling),
    engine: {
      scans: table.scans,
      rowsFetched: table.rowsFetched,
      ...(usesSample && { sampleRows: set.table.rowCount }),
    },
    ignored: [...set.ignored],
  });
  const heaviestRows = model.data.classifiers.map(() => []);
  return {
    model: model.with({ explanation: { means: [...means], deviations: [...deviations], heaviestRows } }),
    x,
    solved,
  };
}

/** `fit`, for a table that stays in DuckDB or Trino. Any probabilities are learned on a sample. */
export async function fitInEngine(source: EngineSource, options: FitOptions = {}): Promise<Model> {
  checkSupported(options);
  return withTable(source, options, async (table) => {
    const reporter = new Reporter(table, options);
    const prepared = await prepare(
      table,
      options,
      wantsCalibration(options) || isChosenOnSample(options) ? TUNING_ROWS : 0,
    );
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
    const prepared = await prepare(table, options, TUNING_ROWS);
    const { rowCount } = prepared.set.table;
    if (rowCount < prepared.rows)
      options.onNotice?.(
        `the candidates are compared on a sample of ${counted(rowCount, "row")}; the winner is fitted on all`,
      );
    return tuneSet(prepared.set, { grid, metric }, start, (winner) => fitAllRows(prepared, winner, reporter, true));
  });
}
