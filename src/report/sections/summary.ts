// What was trained, on what, how good it is, and its proof.

import { sum } from "../../linalg/arrays.js";
import { accountOf, certificateOf, counted } from "../../model/account.js";
import { listed } from "../../table/names.js";
import type { Metrics } from "../../tasks/metrics/measure.js";
import { figure, headingOf } from "../../tasks/metrics/wording.js";
import { type Content, html } from "../html.js";
import { callout, definitions } from "../page.js";
import { provenanceOf } from "../provenance.js";
import type { Subject } from "../subject.js";
import { number, percent, shortened } from "../words.js";

const MOST_PARTS = 8;

/** The folders on the way to a file are no business of the reader's. */
const fileName = ({ table }: Subject) => table.source.replace(/.*[/\\]/, "");

/** The result beside that of the best fixed answer, by the measure that the model's threshold was set for. */
function verdict({ evaluation, costs }: Subject): string {
  const { accuracy, confusion, cost, rate = 0 } = evaluation;
  if (costs && cost !== undefined) {
    const fixed = Math.min(costs.missed * rate, costs.falseAlarm * (1 - rate));
    return `its errors cost ${number(cost)} a row, against ${number(fixed)} for the best fixed answer`;
  }
  const masses = confusion.map(sum);
  const fixed = Math.max(...masses) / sum(masses);
  return `it is right ${percent(accuracy)} of the time, against ${percent(fixed)} for always naming the most common class`;
}

function lead(subject: Subject): string {
  const { model, evaluation, outcomes } = subject;
  const { classes, data } = model;
  const task =
    classes.length === 2
      ? `tells the class ${listed([classes[1]])} from ${listed([classes[0]])}`
      : `tells ${classes.length} classes apart`;
  return (
    `This model ${task}, and was trained on ${counted(sum(data.training.classRows), "row")}. ` +
    `On the ${counted(evaluation.rows, outcomes.weights ? "weighted row" : "row")} of ${fileName(subject)}, ${verdict(subject)}.`
  );
}

/** A part of a spec with its fields, such as ball(l2, radius 1). */
function spelt(part: unknown): string {
  if (Array.isArray(part))
    return part.slice(0, MOST_PARTS).map(spelt).join(", ") + (part.length > MOST_PARTS ? ", …" : "");
  if (typeof part !== "object" || part === null)
    return typeof part === "number" ? String(Number(part.toPrecision(6))) : String(part);
  const { type = "", ...fields } = part as Record<string, unknown>;
  const inner = Object.entries(fields).map(
    ([name, value]) => `${typeof value === "object" ? "" : `${name} `}${spelt(value)}`,
  );
  return inner.length > 0 ? `${type}(${inner.join(", ")})` : String(type);
}

function problemLine({ model }: Subject): string {
  const [{ spec }, ...others] = model.data.classifiers;
  const terms = [spec.risk, spec.regularizer ?? []].flat().map(spelt).join(" + ");
  return `minimise ${shortened(terms, 400)}${others.length > 0 ? " for the first class" : ""}`;
}

function provenanceNote(subject: Subject): Content {
  const flattery =
    "The model has seen these rows, so the figures flatter it. " +
    (subject.model.data.tuning
      ? "The search's estimate below is for new rows."
      : "Judge it on rows that were held out.");
  const notes = {
    training: ["This is the training data.", flattery],
    alike: [
      "This may be the training data.",
      "It has as many rows; if they are the same, the figures flatter the model.",
    ],
    other: ["This is not the training data.", "The figures are a fair test if the two have no rows in common."],
  };
  const provenance = provenanceOf(subject);
  const [finding, meaning] = notes[provenance];
  return callout(html`<strong>${finding}</strong> ${meaning}`, { warning: provenance !== "other" });
}

function tiles({ evaluation, model }: Subject): Content {
  const score = (name: keyof Metrics) => [headingOf(name), figure(Number(evaluation[name]), 3)] as const;
  const share = (name: keyof Metrics) => [headingOf(name), percent(Number(evaluation[name]))] as const;
  return definitions(
    "tiles",
    model.classes.length === 2
      ? [
          score("auc"),
          evaluation.cost !== undefined ? [headingOf("cost"), number(evaluation.cost)] : share("accuracy"),
          share("recall"),
          share("precision"),
        ]
      : [score("auc"), score("averagePrecision"), share("accuracy"), share("balancedAccuracy")],
  );
}

function certificate({ model }: Subject): Content {
  const { status, objective, lowerBound, gap } = certificateOf(model.data);
  const bound = Number.isFinite(gap)
    ? `the optimum is at least ${number(lowerBound, 9)}, a relative gap of ${number(gap, 2)}`
    : "no lower bound was proved";
  const approximate = model.data.classifiers.some((classifier) => "approximation" in classifier);
  const finding = status === "optimal" ? "Proven optimal." : "Stopped by a time limit, before its proof.";
  return callout(
    html`<strong>${finding}</strong> The training objective is ${number(objective, 9)}, and ${bound}.${approximate && " The problem is that of the kernel's approximation by landmarks."}`,
    {
      warning: status !== "optimal",
    },
  );
}

export const summary = (subject: Subject): Content => [
  html`<p class="lead">${lead(subject)}</p>`,
  provenanceNote(subject),
  tiles(subject),
  certificate(subject),
  definitions(
    "account",
    accountOf(subject.model.data).map(([heading, text]) =>
      heading === "Result" ? ["Problem", problemLine(subject)] : [heading, text],
    ),
  ),
];
