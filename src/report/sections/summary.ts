// What a reviewer needs first: what the model does, how well, and any reason to doubt it.
import { counted } from "../../encoders/wording.js";
import { sum } from "../../linalg/arrays.js";
import { figure, headingOf } from "../../tasks/metrics/wording.js";
import { type Content, html } from "../html.js";
import { callout, tiles } from "../page.js";
import type { Presentation, Subject } from "../subject.js";
import { count, fileName } from "../words.js";

function provenanceNote({ model, table, provenance: { kind, shared = 0 } }: Subject): Content {
  const { score = null, standardError, metric = "" } = model.data.tuning ?? {};
  const remedy =
    score === null
      ? "Judge it on rows that were held out."
      : `On new rows, the search expects ${headingOf(metric)} ${figure(score, 3)}${standardError ? ` ± ${figure(standardError, 3)}` : ""}.`;
  const notes = {
    training: ["This is the training data.", `The model has seen these rows, so the figures flatter it. ${remedy}`],
    overlapping: [
      `${count(shared)} of these ${counted(table.rowCount, "row")} are also in the training data.`,
      "The model has seen them, so the figures flatter it. Take them out for a fair test.",
    ],
    apart: [
      "These rows were held out.",
      shared > 0
        ? `${count(shared)} of them look like a training row, which is no more than training rows repeat each other.`
        : "None of them is in the training data, so this is a fair test.",
    ],
    alike: [
      "This may be the training data.",
      "It has as many rows; if they are the same, the figures flatter the model.",
    ],
    other: ["This is not the training table.", "The figures are a fair test only if none of its rows came from there."],
  };
  return callout(notes[kind][0], notes[kind][1], { warning: kind !== "other" && kind !== "apart" });
}

export function summary(subject: Subject, presentation: Presentation): Content {
  const { model, table, evaluation, outcomes } = subject;
  const rows = counted(evaluation.rows, outcomes.weights ? "weighted row" : "row");
  const fault = presentation.fault(subject);
  return [
    html`<p class="lead">This model ${presentation.purpose(subject)}, and was trained on ${counted(sum(model.data.training.classRows), "row")}. On the ${rows} of ${fileName(table.source)}, ${presentation.result(subject)}.</p>`,
    fault && callout(...fault, { warning: true }),
    tiles(presentation.tiles(subject)),
    provenanceNote(subject),
    model.status !== "optimal" &&
      callout("Training ran out of time.", "A longer limit may give another model.", { warning: true }),
  ];
}
