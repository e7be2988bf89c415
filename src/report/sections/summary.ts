// What a reviewer needs first: what the model does, how well, and any reason to doubt it.

import { sum } from "../../linalg/arrays.js";
import { listed } from "../../table/names.js";
import { headingOf } from "../../tasks/metrics/wording.js";
import type { TaskName } from "../../tasks/predictions.js";
import { counted } from "../../wording.js";
import { type Content, html } from "../html.js";
import { callout, tiles } from "../page.js";
import type { Presentation, Subject } from "../subject.js";
import { count, fileName, metricText } from "../words.js";

function provenanceNote({ model, table, provenance: { kind, shared = 0 } }: Subject<TaskName>): Content {
  const { score = null, standardError, metric = "" } = model.data.tuning ?? {};
  const remedy =
    score === null
      ? "Judge it on rows that were held out."
      : `On new rows, the search expects ${headingOf(metric)} ${metricText(metric, score)}${standardError ? ` ± ${metricText(metric, standardError)}` : ""}.`;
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

export function summary<T extends TaskName>(subject: Subject<T>, presentation: Presentation<T>): Content {
  const { model, table, evaluation, outcomes } = subject;
  const rows = counted(evaluation.rows, outcomes.weights ? "weighted row" : "row");
  const { training, tuning } = model.data;
  const fault = presentation.fault(subject);
  return [
    html`<p class="lead">This model ${presentation.purpose(subject)}, and was trained on ${counted(sum(training.classRows) || training.rows, "row")}. On the ${rows} of ${fileName(table.source)}, ${presentation.result(subject)}.</p>`,
    fault && callout(...fault, { warning: true }),
    tuning?.leaks &&
      callout(
        `${listed(tuning.leaks)} may give the answer away.`,
        "If that is known only after the outcome, leave it out and train again, or new rows will do far worse.",
        { warning: true },
      ),
    tiles(presentation.tiles(subject)),
    provenanceNote(subject),
    model.status !== "optimal" &&
      callout("Training ran out of time.", "A longer limit may give another model.", { warning: true }),
  ];
}
