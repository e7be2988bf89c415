// The rows that the risk attends to.
import { compileSpec } from "../../catalogue/objective.js";
import { hinge } from "../../catalogue/risks/hinge.js";
import type { Spec } from "../../catalogue/spec.js";
import { scaled, sum } from "../../linalg/arrays.js";
import { classOfClassifier } from "../../model/explanation/coefficients.js";
import type { Classifier } from "../../model/model-data.js";
import { listed } from "../../table/names.js";
import { targetsOf } from "../../tasks/labels.js";
import type { TaskName } from "../../tasks/predictions.js";
import { unknownSample } from "../../theory/inputs.js";
import { histogram } from "../charts/histogram.js";
import { distributionOf, marginsOf } from "../margins.js";
import { panel, section, table } from "../page.js";
import type { Subject } from "../subject.js";
import { percent, rowHeading, rowNumber } from "../words.js";

const ofClass = ({ model }: Subject, k: number) =>
  model.classes.length > 2 ? `: ${listed([classOfClassifier(model.data, k)])}` : "";

/** The rows' probabilities as the risk saw them: with the class weights. */
function probabilities({ model, outcomes: { truth, weights } }: Subject, target: number): Float64Array {
  const { classWeights } = model.data.training;
  const masses = weights?.slice() ?? new Float64Array(truth.length).fill(1);
  const sides = [0, 0];
  for (const [i, own] of truth.entries()) sides[+(own === target)] += masses[i];
  if (classWeights)
    for (const [i, own] of truth.entries())
      masses[i] *= classWeights === "balanced" ? 1 / (sides[+(own === target)] || 1) : classWeights[own];
  return scaled(masses, 1 / sum(masses));
}

/** What a guard against noise adds to every loss. */
function liftOf(classifier: Classifier): number {
  if (!("w" in classifier && classifier.spec.noise)) return 0;
  const { w, spec } = classifier;
  const { noise } = compileSpec({ risk: hinge(1), noise: spec.noise }, unknownSample(), w.length).objective;
  return noise ? noise.size * noise.norm.value(Float64Array.from(w)) : 0;
}

async function margins(subject: Subject, k: number, values: Float64Array) {
  const { label, classifiers, decision, training } = subject.model.data;
  const [target, shift] = [targetsOf(label)[k], decision?.shifts[k] ?? 0];
  const risk = classifiers[k].spec.risk as Spec["risk"];
  const { bins, tail } = marginsOf(values, probabilities(subject, target), risk, liftOf(classifiers[k]));
  const caption = [
    `Below 0, a row is on the wrong side of the fitted boundary${shift ? ", which calibration then moved" : ""}.`,
    tail &&
      `The risk${risk.type === "worstCase" ? ", without its guard," : ""} puts ` +
        `${tail.attention > 0.9995 ? "all" : percent(tail.attention, 0)} of its weight on ${percent(tail.rows, 0)} of the rows` +
        `${training.classWeights ? ", counted with the class weights" : ""}.`,
  ];
  return panel(
    `Margins${ofClass(subject, k)}`,
    caption.filter(Boolean).join(" "),
    await histogram(bins, {
      title: "Margin",
      ...(tail && { tail: "Rows in the tail", attention: "The risk's weight" }),
    }),
  );
}

/** The training table, unless its order may have changed. The heavy rows then need not be among the worse half. */
export function trainingTable(
  { table, provenance }: Subject<TaskName>,
  rows: readonly number[],
  margins: Float64Array,
) {
  if (provenance.training || provenance.kind !== "training") return provenance.training;
  const median = margins.toSorted()[margins.length >> 1];
  return rows.every((row) => margins[row] <= median) ? table : undefined;
}

/** `margins` are low where the model does badly. */
export function heaviest(subject: Subject<TaskName>, k: number, margins: Float64Array, suffix = "") {
  const heavy = subject.model.data.explanation?.heaviestRows[k];
  if (!heavy?.length) return undefined;
  const rows = heavy.map(({ row }) => row);
  const shares = heavy.map(({ share }) => `${(100 * share).toPrecision(3)}%`);
  const tied = rows.length > 1 && new Set(shares).size === 1;
  const training = trainingTable(subject, rows, margins);
  return panel(
    `Rows that weigh most${suffix}`,
    `The training rows that pull hardest on the model. ${tied ? "These tie, and others may tie with them." : "Check their labels first."}`,
    table(
      [rowHeading(training), "Share"],
      rows.map((row, place) => [rowNumber(training, row), shares[place]]),
    ),
  );
}

/** The risk of such a model is that of a loss of all its scores, so the margins do not show its weights. */
async function leads(subject: Subject) {
  const { scores, truth, weights } = subject.outcomes;
  const lead = (own: number, i: number) =>
    scores.length === 1
      ? (2 * own - 1) * scores[0][i]
      : scores[own][i] - Math.max(...scores.map((other, k) => (k === own ? -Infinity : other[i])));
  const values = Float64Array.from(truth, lead);
  const chart = await histogram(
    distributionOf(values, weights, (value) => value < 0),
    { title: "Margin", tail: "Wrong class" },
  );
  const caption = "By how much each row's own class leads the next. Below 0, the row gets the wrong class.";
  return [panel("Margins", caption, chart), heaviest(subject, 0, values)];
}

export async function risk(subject: Subject) {
  const title = "What training attends to";
  const loss = subject.model.data.classifiers[0].spec.loss as Spec["loss"];
  if (loss && loss.type !== "margin") return section(title, await leads(subject));
  const { label, decision } = subject.model.data;
  const { scores, truth } = subject.outcomes;
  const panels = subject.shown.map(async (k) => {
    const [target, shift] = [targetsOf(label)[k], decision?.shifts[k] ?? 0];
    const values = scores[k].map((score, i) => (truth[i] === target ? 1 : -1) * (score + shift));
    return [await margins(subject, k, values), heaviest(subject, k, values, ofClass(subject, k))];
  });
  return section(title, (await Promise.all(panels)).flat());
}
