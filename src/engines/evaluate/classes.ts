// The metrics of classes. The two that rank the rows use a fine histogram of the scores, once the rows are many.
import { InputError } from "../../errors.js";
import type { Dialect } from "../../formats/sql/dialects/dialect.js";
import { decisionsOf } from "../../formats/sql/scoring.js";
import { balanced, sqlDouble } from "../../formats/sql/syntax.js";
import { checkGroupsToMeasure } from "../../model/evaluate.js";
import type { ModelData } from "../../model/model-data.js";
import { gainsOf } from "../../tasks/metrics/gains.js";
import { type Costs, type Metrics, meanOfDefined, ratesOf } from "../../tasks/metrics/measure.js";
import { auc, averagePrecision, rank } from "../../tasks/metrics/ranking.js";
import { TASKS } from "../../tasks/task-of.js";
import type { Row } from "../clients/engine.js";
import { miniatureOf } from "../prepare/levels.js";
import { changedRows } from "../prepare/preview.js";
import { groupsOf, KEY, LABEL, ROWS, refuseEmptyLabels, talliesOf, total, WEIGHT } from "../prepare/profile.js";
import { type Measured, SUMS, type SumSource } from "./sums.js";

/** Up to this many rows, each score is a bin of its own. */
const MOST_BINS = 100_000;
/** In the later scans, a bin stands where the first has the predicted class. */
const PREDICTED = KEY;

/** For each class, were it the true one: the sums of the log loss and of its probability. Last, the sum of all squares. */
function probabilitySums({ calibration, classifiers }: ModelData, dialect: Dialect) {
  if (!calibration) return { from: "scored", sums: [] };
  const [slope, offset] = [calibration.slope, calibration.offset].map(sqlDouble);
  const logits =
    classifiers.length === 1 ? ["0e0", `${slope} * s0 + ${offset}`] : classifiers.map((_, k) => `${slope} * s${k}`);
  const odds = logits.map((logit) => `exp(${logit} - top)`);
  const topped = `(SELECT *, ${dialect.extreme("max", logits)} AS top FROM scored)`;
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
function rankingScore({ calibration, classifiers }: ModelData, k: number, dialect: Dialect): string {
  if (classifiers.length === 1) return "s0";
  if (calibration) return `(${sqlDouble(calibration.slope)} * s${k} - top - ln(odds))`;
  return `(s${k} - ${dialect.extreme(
    "max",
    classifiers.flatMap((_, l) => (l === k ? [] : `s${l}`)),
  )})`;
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
  const first = SUMS + 2 * histograms.length;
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

/** The true class of a cell's rows, by the task's own reading of the label. */
function truthFinder({ table, model, options, label }: SumSource, cells: readonly Row[]) {
  refuseEmptyLabels(table, label, cells);
  const { miniature, rowOf } = miniatureOf(table, label, talliesOf(cells, LABEL));
  const labelling = options.label === undefined ? model.label : { ...model.label, column: label, normal: undefined };
  const truth = TASKS[model.task].truthOf(miniature, labelling);
  return (row: Row) => truth[rowOf.get(String(row[LABEL])) as number];
}

const alarmsIn = (cells: readonly Row[]) => ({
  rows: total(cells, ROWS),
  alarmRate:
    total(
      cells.filter((row) => Number(row[PREDICTED]) === 1),
      WEIGHT,
    ) / total(cells, WEIGHT),
});

export async function measureClasses(source: SumSource): Promise<Measured> {
  const { table, model, options, label, scan } = source;
  const { dialect } = table.engine;
  const { from, sums } = probabilitySums(model, dialect);
  const ranked = model.classifiers.map((_, k) => rankingScore(model, k, dialect));
  const moments = ranked.flatMap((score) => [`sum(k2 * ${score})`, `sum(k2 * ${score} * ${score})`]);
  const cells = await scan(decisionsOf(model, dialect).choice, [...moments, ...sums], from);
  if (label === "") return { cells, measure: (isIncluded = () => true) => alarmsIn(cells.filter(isIncluded)) };
  const truthOf = truthFinder(source, cells);
  const groups = groupsOf(table, options.by, cells).levels.length;
  checkGroupsToMeasure(options.by, groups);

  const [rows, mass] = [total(cells, ROWS), total(cells, WEIGHT)];
  const bins = MOST_BINS / 4 / Math.max(1, (model.label.classes.length * groups) / 16);
  const histograms: Row[][] = [];
  for (const [k, score] of ranked.entries()) {
    const mean = total(cells, SUMS + 2 * k) / mass;
    const deviation = Math.sqrt(Math.max(0, total(cells, SUMS + 2 * k + 1) / mass - mean ** 2)) || 1;
    if (!Number.isFinite(mean + deviation))
      throw new InputError(`${table.name} has a value too large to square; correct it`, { code: "data" });
    const bin = `floor(${sqlDouble(bins / Math.PI)} * atan((${score} - ${sqlDouble(mean)}) / ${sqlDouble(deviation)}))`;
    histograms.push(await scan(rows <= MOST_BINS ? score : bin, [], `${from} WHERE k2 > 0`));
    if (total(histograms[k], ROWS) !== rows) throw changedRows(table);
  }
  const { costs = model.decision?.costs } = options;
  return {
    cells,
    measure(isIncluded) {
      const [own, ...ownBins] = [cells, ...histograms].map((found) => (isIncluded ? found.filter(isIncluded) : found));
      const metrics = metricsOf(model, own, ownBins, truthOf, costs, isIncluded ? undefined : options);
      return model.task === "anomaly" ? { ...metrics, ...alarmsIn(own) } : metrics;
    },
  };
}
