// How the results of a classifier are told.
import { sum } from "../../linalg/arrays.js";
import { classOfClassifier } from "../../model/explanation/coefficients.js";
import { listed } from "../../table/names.js";
import { figure } from "../../tasks/metrics/wording.js";
import { confusion } from "../sections/confusion.js";
import { decisions } from "../sections/decisions.js";
import { effects } from "../sections/effects.js";
import { groups } from "../sections/groups.js";
import { ranking } from "../sections/ranking.js";
import { risk } from "../sections/risk.js";
import { tuning } from "../sections/tuning.js";
import { LITTLE, type Presentation, type Subject, type Tile } from "../subject.js";
import { count, number, percent, shortened } from "../words.js";

/** The upper 5% point of the normal distribution. */
const ONE_SIDED = 1.645;

const quoted = (label: unknown) => listed([typeof label === "string" ? shortened(label, 40) : label]);

/** The errors of the model and of the best fixed answer: their cost if there are costs, and else their rate. */
function losses({ evaluation: { accuracy, confusion, cost, rate = 0 }, costs }: Subject) {
  if (costs && cost !== undefined)
    return { own: cost, fixed: Math.min(costs.missed * rate, costs.falseAlarm * (1 - rate)) };
  const masses = confusion.map(sum);
  return { own: 1 - accuracy, fixed: 1 - Math.max(...masses) / sum(masses) };
}

/** A threshold from a target, or class weights, gives up accuracy on purpose. */
const tradesAccuracy = ({ model: { data } }: Subject) =>
  data.decision ? Object.keys(data.decision).some((key) => key !== "shifts") : data.training.classWeights !== undefined;

function result(subject: Subject): string {
  const { costs, model, evaluation } = subject;
  const { own, fixed } = losses(subject);
  if (costs) {
    const usual = model.data.decision?.costs;
    const otherCosts = !usual || usual.missed * costs.falseAlarm !== costs.missed * usual.falseAlarm;
    return (
      `with a miss at ${number(costs.missed, 6)} and a false alarm at ${number(costs.falseAlarm, 6)}, its errors cost ` +
      `${number(own)} a row, against ${number(fixed)} for the best fixed answer` +
      (otherCosts ? ". Its threshold was not set for these costs" : "")
    );
  }
  const { recall, precision, rate } = evaluation;
  if (tradesAccuracy(subject) && Number.isFinite(Number(recall) + Number(precision)))
    return `it catches ${percent(Number(recall))} of the cases, and ${percent(Number(precision))} of its alarms are right, against ${percent(Number(rate))} for rows picked at random`;
  return `it is right ${percent(1 - own)} of the time, against ${percent(1 - fixed)} for always naming the most common class`;
}

/** Whether an AUC is beyond chance, by Mann and Whitney's test on the rarest class against the rest. */
function beatsGuessing(auc: number, sizes: readonly number[]): boolean {
  const present = sizes.filter(Boolean);
  const [rows, rare] = [sum(present), Math.min(...present)];
  return auc - 0.5 > ONE_SIDED * Math.sqrt((rows + 1) / (12 * rare * (rows - rare)) / (present.length - 1));
}

const fault: Presentation["fault"] = (subject) => {
  const { model, evaluation, provenance, costs } = subject;
  const { confusion, rows } = evaluation;
  const masses = confusion.map(sum);
  if (Number.isNaN(evaluation.auc)) return undefined;
  const { tuning } = model.data;
  const estimate = provenance.kind === "training" && tuning?.metric === "auc" ? tuning.score : null;
  const auc = estimate ?? evaluation.auc;
  if (
    !beatsGuessing(
      auc,
      masses.map((mass) => (mass * rows) / sum(masses)),
    )
  )
    return [
      "Nothing shows that this model beats guessing.",
      `Its AUC${estimate === null ? "" : " on rows that the search held out"} is ${figure(auc, 3)}, which chance could give. It needs more rows, or columns that say more.`,
    ];
  const remedy =
    masses.length === 2
      ? "Its scores do rank the rows, so set its threshold by the costs of errors, or by the share of cases to catch."
      : "It needs more rows, or columns that say more.";
  const { own, fixed } = losses(subject);
  const isAimed = !costs && tradesAccuracy(subject);
  const { recall = Number.NaN } = evaluation;
  if (recall === 0 || (recall < LITTLE && !isAimed)) {
    const caught = recall === 0 ? "none" : `only ${count(confusion[1][1])}`;
    return [`This model catches ${caught} of the ${count(masses[1])} rows of ${quoted(model.classes[1])}.`, remedy];
  }
  if (own >= (1 - LITTLE) * fixed && !isAimed)
    return [`This model does ${own < fixed ? "hardly" : "no"} better than giving every row the same answer.`, remedy];
  return undefined;
};

function tiles({ evaluation, model: { classes } }: Subject): Tile[] {
  const { auc, accuracy, balancedAccuracy, averagePrecision, cost, recall, precision } = evaluation;
  const ranks: Tile = ["AUC", figure(auc, 3), "1 is perfect, and 0.5 a guess"];
  const right: Tile = ["Accuracy", percent(accuracy), "of the rows get the right class"];
  if (recall === undefined)
    return [
      right,
      ["Balanced accuracy", percent(balancedAccuracy), "if all classes counted the same"],
      ranks,
      ["Average precision", figure(averagePrecision, 3), "as a mean over the classes"],
    ];
  return [
    ["Recall", percent(recall), `of the ${quoted(classes[1])} rows are caught`],
    ["Precision", percent(Number(precision)), "of the alarms are right"],
    cost === undefined ? right : ["Cost per row", number(cost), "of misses and false alarms"],
    ranks,
  ];
}

export const classification: Presentation = {
  purpose: ({ model: { classes } }) =>
    classes.length === 2
      ? `tells the class ${quoted(classes[1])} from ${quoted(classes[0])}`
      : `tells ${classes.length} classes apart`,
  result,
  fault,
  tiles,
  higher: ({ model }, k) => quoted(classOfClassifier(model.data, k)),
  groups: ({ evaluation: { cost, recall } }) => ({
    axis: cost === undefined ? { title: "Error rate", format: "~%" } : { title: "Cost per row" },
    loss: (metrics) => metrics.cost ?? 1 - metrics.accuracy,
    metrics: recall === undefined ? ["auc", "accuracy"] : ["auc", "recall", "precision"],
  }),
  sections: [confusion, effects, groups, ranking, decisions, tuning, risk],
};
