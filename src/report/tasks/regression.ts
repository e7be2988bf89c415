// How the results of a model of amounts are told.

import { increasingOrder } from "../../linalg/order.js";
import { listed } from "../../table/names.js";
import { measureAmounts } from "../../tasks/metrics/amounts.js";
import { outcomesOfRows } from "../../tasks/metrics/measure.js";
import { meanOf, quantileOf } from "../../tasks/moments.js";
import { centralOf, decisionsOf } from "../../tasks/predictions.js";
import { densityChart } from "../charts/density.js";
import { histogram } from "../charts/histogram.js";
import { lineChart } from "../charts/lines.js";
import { distributionOf } from "../margins.js";
import { panel, section } from "../page.js";
import { effects } from "../sections/effects.js";
import { groups } from "../sections/groups.js";
import { heaviest } from "../sections/risk.js";
import { tuning } from "../sections/tuning.js";
import { LITTLE, type Presentation, type Subject, type Tile } from "../subject.js";
import { exactPercent, metricText, number, percent, shortened } from "../words.js";

type Amounts = Subject<"regression">;

const BANDS = 10;
/** A coverage is off if it misses by this share and by three standard errors. */
const COVERAGE_SLACK = 0.03;

const labelOf = ({ model }: Amounts) => listed([shortened(model.data.label.column, 40)]);

function amountsOf({ model, outcomes: { scores, truth, exposure } }: Amounts) {
  const predicted = decisionsOf(model.data, scores, exposure).amount as Float64Array;
  const actual = Float64Array.from(truth);
  return { predicted, actual, errors: actual.map((amount, i) => amount - predicted[i]) };
}

/** The share of the rows that the quantile should lie above, or the interval should hold. */
function intended({ model }: Amounts): number | undefined {
  const levels = model.data.label.quantiles;
  return levels && levels[levels.length - 1] - (levels.length > 1 ? levels[0] : 0);
}

/** The metrics of giving all rows one answer, or one rate: their mean, or each of the levels' quantiles. */
function fixedAnswer({ model, outcomes }: Amounts, levels?: readonly number[]) {
  const { truth, weights, exposure } = outcomes;
  const actual = Float64Array.from(truth);
  const rate = meanOf(actual, weights) / (exposure ? meanOf(exposure, weights) : 1);
  const scores = levels?.map((level) => new Float64Array(actual.length).fill(quantileOf(actual, weights, level))) ?? [
    actual.map((_, i) => rate * (exposure?.[i] ?? 1)),
  ];
  const label = { column: model.data.label.column, classes: [], quantiles: levels };
  return measureAmounts({ scores, truth, weights }, { task: "regression", label });
}

function result(subject: Amounts): string {
  const { evaluation, model } = subject;
  const share = intended(subject);
  if (share === undefined)
    return `its predictions are off by ${number(evaluation.mae)} on average, against ${number(fixedAnswer(subject).mae)} for always giving the mean${subject.outcomes.exposure ? " rate" : ""}`;
  const where = Number(model.data.label.quantiles?.length) > 1 ? "within its range" : "at or below its prediction";
  return `${percent(Number(evaluation.coverage))} of the amounts lie ${where}, where ${exactPercent(share)} should`;
}

const fault: Presentation<"regression">["fault"] = (subject) => {
  const { evaluation, model } = subject;
  if (Number.isNaN(evaluation.r2)) return undefined;
  const { quantiles } = model.data.label;
  const fixed = fixedAnswer(subject, quantiles);
  // A robust model aims at the absolute errors, and others at the squared ones, so either may show its worth.
  const kept = quantiles
    ? Number(evaluation.pinball) / Number(fixed.pinball)
    : Math.min((evaluation.rmse / fixed.rmse) ** 2, evaluation.mae / fixed.mae);
  if (kept >= 1 - LITTLE)
    return [
      `This model does ${kept < 1 ? "hardly" : "no"} better than giving every row the same answer.`,
      "It needs more rows, or columns that say more.",
    ];
  const share = intended(subject);
  const slack = share && Math.max(COVERAGE_SLACK, 3 * Math.sqrt((share * (1 - share)) / evaluation.rows));
  if (share && Number(evaluation.coverage) < share - Number(slack))
    return [
      "This model covers too few rows.",
      "More amounts fall outside than it promises. Try a simpler model, or more rows.",
    ];
  return undefined;
};

function tiles(subject: Amounts): Tile[] {
  const { mae, rmse, r2, coverage, width, pinball, deviance } = subject.evaluation;
  const all: [key: string, name: string, value: number | undefined, meaning: string][] = [
    ["coverage", "Coverage", coverage, `where ${exactPercent(Number(intended(subject)))} is intended`],
    ["width", "Range", width, "is its mean width"],
    ["mae", "Mean error", mae, "up or down, in the label's units"],
    ["pinball", "Pinball loss", pinball, "judges quantiles; less is better"],
    ["rmse", "RMSE", rmse, "weighs large errors more"],
    ["r2", "R²", r2, "1 is perfect, and 0 the mean"],
    ["deviance", "Deviance", deviance, "judges counts; less is better"],
  ];
  const bound = quantileOf(amountsOf(subject).errors.map(Math.abs), subject.outcomes.weights, 0.9);
  const most: Tile = ["Nine in ten", `±${number(bound, 4)}`, "of the errors lie within this"];
  const known = all.flatMap(([key, name, value, meaning]): Tile[] =>
    value === undefined ? [] : [[name, metricText(key, value), meaning]],
  );
  return [...known, most].slice(0, 4);
}

/** Whether the errors, or the coverage, depend on the size of the prediction. */
async function bands(subject: Amounts, predicted: Float64Array) {
  const order = increasingOrder(predicted);
  const count = Math.min(BANDS, Math.ceil(order.length / BANDS));
  const share = intended(subject);
  const points = Array.from({ length: count }, (_, band) => {
    const rows = order.subarray(
      Math.floor((band * order.length) / count),
      Math.floor(((band + 1) * order.length) / count),
    );
    const { mae, coverage } = measureAmounts(outcomesOfRows(subject.outcomes, rows), subject.model.data);
    return { x: predicted[rows[rows.length >> 1]], y: coverage ?? mae };
  });
  const title = share === undefined ? "Mean error" : "Coverage";
  const chart = await lineChart({
    x: { title: "Predicted" },
    y: share === undefined ? { title, zero: true } : { title, format: "~%", domain: [0, 1] },
    series: [{ points }],
    dots: true,
    reference: share === undefined ? undefined : { name: "Intended", points: points.map(({ x }) => ({ x, y: share })) },
  });
  return panel(
    `${title} by prediction`,
    "The rows in groups of one size, from the lowest predictions to the highest.",
    chart,
  );
}

async function errors(subject: Amounts) {
  const { predicted, actual, errors } = amountsOf(subject);
  const { weights } = subject.outcomes;
  return section("Errors", [
    panel(
      "True against predicted",
      "The stronger the shade, the more rows. Exact predictions lie on the diagonal.",
      await densityChart(predicted, actual, weights),
    ),
    panel(
      "Size of the errors",
      "Above 0, the true amount was larger than predicted.",
      await histogram(distributionOf(errors, weights), { title: "True less predicted" }),
    ),
    await bands(subject, predicted),
    heaviest(
      subject,
      centralOf(subject.model.data.label),
      errors.map((error) => -Math.abs(error)),
    ),
  ]);
}

export const regression: Presentation<"regression"> = {
  purpose(subject) {
    const levels = subject.model.data.label.quantiles ?? [];
    if (levels.length > 1) return `predicts ${labelOf(subject)} with a range`;
    return `predicts ${levels.map((level) => `the ${exactPercent(level)} quantile of `).join("")}${labelOf(subject)}`;
  },
  result,
  fault,
  tiles,
  higher: (subject) => `a higher ${labelOf(subject)}`,
  unit: (subject) => `${subject.model.data.label.link ? "the logarithm of " : ""}${labelOf(subject)}`,
  groups: ({ evaluation }) => ({
    axis: { title: "Mean error" },
    loss: ({ mae }) => mae,
    metrics: ["mae", evaluation.coverage === undefined ? "rmse" : "coverage", "r2"],
  }),
  sections: [errors, effects, groups, tuning],
};
