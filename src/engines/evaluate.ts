// Metrics from sums in the engine. The two that rank the rows use a fine histogram of the scores, once the rows are many.
import type { Amount } from "../encoders/expression.js";
import { describeValue, InputError } from "../errors.js";
import { decisionsOf, scoredRows } from "../formats/sql/scoring.js";
import { asText, balanced, select, sqlDouble } from "../formats/sql/syntax.js";
import {
  checkEvaluateOptions,
  checkGroupsToMeasure,
  type EvaluateOptions,
  type Evaluation,
} from "../model/evaluate.js";
import type { Model } from "../model/model.js";
import type { ModelData } from "../model/model-data.js";
import { optionError } from "../tasks/fields.js";
import { classCodes } from "../tasks/labels.js";
import { gainsOf } from "../tasks/metrics/gains.js";
import { type Costs, type Metrics, meanOfDefined, ratesOf } from "../tasks/metrics/measure.js";
import { auc, averagePrecision, rank } from "../tasks/metrics/ranking.js";
import type { Row } from "./clients/engine.js";
import { codesByValue, miniatureOf } from "./prepare/levels.js";
import { changedRows } from "./prepare/preview.js";
import { GROUP, groupsOf, KEY, LABEL, ROWS, refuseEmptyLabels, talliesOf, total, WEIGHT } from "./prepare/profile.js";
import { checkWeights, storedValue, weightOf } from "./prepare/reading.js";
import { type EngineSource, type RemoteTable, withTable } from "./remote-table.js";
import { scoringIn } from "./scoring.js";

/** Up to this many rows, each score is a bin of its own. */
const MOST_BINS = 100_000;
/** Ends a result early if a wrong column makes it huge. */
const MOST_CELLS = 2_000_000;
/** The columns of both scans' results. A bin stands where the first scan has the predicted class. */
const [PREDICTED, BAD_WEIGHTS, MOMENTS] = [KEY, 5, 6];

/** For each class, were it the true one: the sums of the log loss and of its probability. Last, the sum of all squares. */
function probabilitySums({ calibration, classifiers }: ModelData) {
  if (!calibration) return { from: "scored", sums: [] };
  const [slope, offset] = [calibration.slope, calibration.offset].map(sqlDouble);
  const logits =
    classifiers.length === 1 ? ["0e0", `${slope} * s0 + ${offset}`] : classifiers.map((_, k) => `${slope} * s${k}`);
  const odds = logits.map((logit) => `exp(${logit} - top)`);
  const topped = `(SELECT *, greatest(${logits.join(", ")}) AS top FROM scored)`;
  const p = odds.map((one) => `(${one} / odds)`);
  return {
    from: `(SELECT *, ${balanced(odds)} AS odds FROM ${topped})`,
    sums: [
      ...p.flatMap((own) => [`-sum(k2 * ln(greatest(${own}, ${sqlDouble(Number.EPSILON)})))`, `sum(k2 * ${own})`]),
      `sum(k2 * ${balanced(p.map((own) => `${own} * ${own}`))})`,
    ],
  };
}

/** What ranks the rows for class k, as in `oneAgainstRest`, over the columns of `probabilitySums`. */
function rankingScore({ calibration, classifiers }: ModelData, k: number): string {
  if (classifiers.length === 1) return "s0";
  if (calibration) return `(${sqlDouble(calibration.slope)} * s${k} - top - ln(odds))`;
  return `(s${k} - greatest(${classifiers.flatMap((_, l) => (l === k ? [] : `s${l}`)).join(", ")}))`;
}

function metricsOf(
  model: ModelData,
  cells: readonly Row[],
  histograms: readonly Row[][],
  truthOf: (row: Row) => number,
  costs?: Costs,
  gains?: { top?: number },
): Metrics {
  const { classes } = model.label;
  const binary = classes.length === 2;
  const confusion = classes.map(() => classes.map(() => 0));
  for (const row of cells) confusion[truthOf(row)][Number(row[PREDICTED])] += Number(row[WEIGHT]);
  const mass = total(cells, WEIGHT);
  const rankings = histograms.map((bins, k) =>
    rank({
      scores: Float64Array.from(bins, (row) => Number(row[PREDICTED])),
      y: bins.map((row) => +(truthOf(row) === (binary ? 1 : k))),
      weights: bins.map((row) => Number(row[WEIGHT])),
    }),
  );
  const first = MOMENTS + 2 * histograms.length;
  const ofTruth = (offset: number) =>
    cells.reduce((sum, row) => sum + Number(row[first + 2 * truthOf(row) + offset]), 0) / mass;
  return {
    rows: total(cells, ROWS),
    errors: total(
      cells.filter((row) => truthOf(row) !== Number(row[PREDICTED])),
      ROWS,
    ),
    ...ratesOf(confusion),
    auc: meanOfDefined(rankings.map(auc)),
    averagePrecision: meanOfDefined(rankings.map(averagePrecision)),
    ...(model.calibration && {
      logLoss: ofTruth(0),
      brier: (total(cells, first + 2 * classes.length) / mass - 2 * ofTruth(1) + 1) / (binary ? 2 : 1),
      ...(binary && { meanProbability: total(cells, first + 3) / mass }),
    }),
    ...(binary && costs && { cost: (costs.missed * confusion[1][0] + costs.falseAlarm * confusion[0][1]) / mass }),
    confusion,
    ...(binary && gains && gainsOf(rankings[0], total(cells, ROWS), gains.top)),
  };
}

async function evaluateTable(model: ModelData, table: RemoteTable, options: EvaluateOptions): Promise<Evaluation> {
  const { label: name = model.label.column, by, costs = model.decision?.costs } = options;
  const { classes } = model.label;
  const inherited =
    model.training.weights !== undefined && table.has(model.training.weights) ? model.training.weights : undefined;
  const weights = options.weights ?? inherited;
  if (weights !== options.weights)
    options.onNotice?.(`the rows are weighted by ${describeValue(weights)}, as in training`);
  const weightRead: Amount | undefined = weights === undefined ? undefined : { op: "number", column: weights };
  const scoring = await scoringIn(table, model, options, weightRead ? [weightRead] : []);
  const scored = scoredRows(model, {
    ...scoring,
    carried: [
      storedValue(table, name),
      by === undefined ? "''" : storedValue(table, by),
      weightOf(table, weightRead && scoring.adapted(weightRead)),
    ],
  });
  const basics = ["count(CASE WHEN k2 > 0 THEN 1 END)", "sum(k2)", "count(*) - count(CASE WHEN k2 >= 0 THEN 1 END)"];
  const scan = (key: string, sums: readonly string[], from: string) =>
    table.scan(
      `${scored}\n${select([asText("k0"), asText("k1"), key, ...basics, ...sums], from)} GROUP BY k0, k1, 3 LIMIT ${MOST_CELLS}`,
    );
  const counted = (rows: readonly Row[]) => rows.filter((row) => Number(row[ROWS]) > 0);

  const { from, sums } = probabilitySums(model);
  const ranked = model.classifiers.map((_, k) => rankingScore(model, k));
  const moments = ranked.flatMap((score) => [`sum(k2 * ${score})`, `sum(k2 * ${score} * ${score})`]);
  const all = await scan(decisionsOf(model, table.engine.dialect).choice, [...moments, ...sums], from);
  refuseEmptyLabels(table, name, all);
  checkWeights(table, weights, total(all, BAD_WEIGHTS));
  const cells = counted(all);
  if (cells.length === 0) throw new InputError(`${table.name} has no rows of positive weight to judge the model on`);
  const labels = miniatureOf(table, name, talliesOf(cells, LABEL));
  const truths = codesByValue(labels.rowOf, classCodes(labels.miniature, { ...model.label, column: name }));
  const { levels, codeOf } = groupsOf(table, by, cells);
  checkGroupsToMeasure(by, levels.length);
  if (all.length === MOST_CELLS)
    throw new InputError("there are too many classes and groups to measure together; leave out by");

  const [rows, mass] = [total(cells, ROWS), total(cells, WEIGHT)];
  const histograms: Row[][] = [];
  for (const k of model.classifiers.keys()) {
    const mean = total(cells, MOMENTS + 2 * k) / mass;
    const deviation = Math.sqrt(Math.max(0, total(cells, MOMENTS + 2 * k + 1) / mass - mean ** 2)) || 1;
    if (!Number.isFinite(mean + deviation)) throw new InputError(`${table.name} has an infinite value; correct it`);
    const bins = MOST_BINS / 4 / Math.max(1, (truths.size * levels.length) / 16);
    const bin =
      rows <= MOST_BINS
        ? ranked[k]
        : `floor(${sqlDouble(bins / Math.PI)} * atan((${ranked[k]} - ${sqlDouble(mean)}) / ${sqlDouble(deviation)}))`;
    histograms.push(counted(await scan(bin, [], `${from} WHERE k2 > 0`)));
    if (total(histograms[k], ROWS) !== rows) throw changedRows(table);
  }

  const truthOf = (row: Row) => truths.get(String(row[LABEL])) as number;
  const overall = { classes, ...metricsOf(model, cells, histograms, truthOf, costs, options) };
  if (by === undefined) return overall;
  const groups = levels.map((level, g) => {
    const own = (found: readonly Row[]) => found.filter((row) => codeOf.get(String(row[GROUP])) === g);
    return { group: level, ...metricsOf(model, own(cells), histograms.map(own), truthOf, costs) };
  });
  return { ...overall, groups };
}

/** `evaluate`, for a table that stays in DuckDB or Trino. */
export async function evaluateInEngine(
  model: Model,
  source: EngineSource,
  { signal, ...options }: EvaluateOptions & { readonly signal?: AbortSignal } = {},
): Promise<Evaluation> {
  checkEvaluateOptions(model, options);
  if (options.period) throw optionError("period", "cannot run in an engine; give the periods a column", "unsupported");
  return withTable(source, { signal, onNotice: options.onNotice }, (table) =>
    evaluateTable(model.data, table, options),
  );
}
