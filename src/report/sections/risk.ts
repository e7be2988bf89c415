// The rows that the risk attends to.
import { compileSpec } from "../../catalogue/objective.js";
import { hinge } from "../../catalogue/risks/hinge.js";
import type { Spec } from "../../catalogue/spec.js";
import { scaled, sum } from "../../linalg/arrays.js";
import { classOfClassifier } from "../../model/explanation/coefficients.js";
import type { Classifier } from "../../model/model-data.js";
import { listed } from "../../table/names.js";
import { targetsOf } from "../../tasks/labels.js";
import { unknownSample } from "../../theory/inputs.js";
import { marginChart } from "../charts/histogram.js";
import { marginsOf } from "../margins.js";
import { panel, section, table } from "../page.js";
import type { Subject } from "../subject.js";
import { fileName, percent } from "../words.js";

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
  return panel(`Margins${ofClass(subject, k)}`, caption.filter(Boolean).join(" "), await marginChart(bins, !!tail));
}

/** The training table, unless its order may have changed. The heavy rows then need not be among the worse half. */
function trainingTable({ table, provenance }: Subject, rows: readonly number[], margins: Float64Array) {
  if (provenance.training || provenance.kind !== "training") return provenance.training;
  const median = margins.toSorted()[margins.length >> 1];
  return rows.every((row) => margins[row] <= median) ? table : undefined;
}

function heaviest(subject: Subject, k: number, margins: Float64Array) {
  const heavy = subject.model.data.explanation?.heaviestRows[k];
  if (!heavy?.length) return undefined;
  const rows = heavy.map(({ row }) => row);
  const shares = heavy.map(({ share }) => `${(100 * share).toPrecision(3)}%`);
  const tied = rows.length > 1 && new Set(shares).size === 1;
  const { lines, source = "" } = trainingTable(subject, rows, margins) ?? {};
  return panel(
    `Rows that weigh most${ofClass(subject, k)}`,
    `The training rows that pull hardest on the model. ${tied ? "These tie, and others may tie with them." : "Check their labels first."}`,
    table(
      [
        lines ? `${lines.unit === "line" ? "Line" : "Row"} of ${fileName(source)}` : "Training row, the first being 1",
        "Share",
      ],
      rows.map((row, place) => [lines?.numbers[row] ?? row + 1, shares[place]]),
    ),
  );
}

export async function risk(subject: Subject) {
  const { label, decision } = subject.model.data;
  const { scores, truth } = subject.outcomes;
  const panels = subject.shown.map(async (k) => {
    const [target, shift] = [targetsOf(label)[k], decision?.shifts[k] ?? 0];
    const values = scores[k].map((score, i) => (truth[i] === target ? 1 : -1) * (score + shift));
    return [await margins(subject, k, values), heaviest(subject, k, values)];
  });
  return section("What training attends to", (await Promise.all(panels)).flat());
}
