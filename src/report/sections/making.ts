// What was trained, and its proof: for the reader who wants to check the fit, or to repeat it.
import { rounded } from "../../linalg/rounding.js";
import { certificateOf, descriptionOf } from "../../model/description.js";
import { headingOf, namesIn } from "../../tasks/metrics/wording.js";
import type { TaskName } from "../../tasks/predictions.js";
import { definitions, panel, section, table } from "../page.js";
import type { Subject } from "../subject.js";
import { metricText, number, shortened } from "../words.js";

const MOST_PARTS = 8;

/** A part of a spec with its fields, such as ball(l2, radius 1). */
function spelt(part: unknown): string {
  if (Array.isArray(part))
    return part.slice(0, MOST_PARTS).map(spelt).join(", ") + (part.length > MOST_PARTS ? ", …" : "");
  if (typeof part !== "object" || part === null)
    return typeof part === "number" ? String(rounded(part, 6)) : String(part);
  const { type = "", ...fields } = part as Record<string, unknown>;
  const inner = Object.entries(fields).map(
    ([name, value]) => `${typeof value === "object" ? "" : `${name} `}${spelt(value)}`,
  );
  return inner.length > 0 ? `${type}(${inner.join(", ")})` : String(type);
}

function problemLine({ model }: Subject<TaskName>): string {
  const [{ spec }, ...others] = model.data.classifiers;
  const terms = [spec.risk, spec.regularizer ?? []].flat().map(spelt).join(" + ");
  const loss = spec.loss ? `, with the loss ${spelt(spec.loss)}` : "";
  const separate = others.length > 0 && !model.data.training.multiclass;
  return `minimise ${shortened(terms, 400)}${loss}${separate ? `; this is the first of ${others.length + 1} fits` : ""}`;
}

function proofLine({ model }: Subject<TaskName>): string {
  const { status, objective, lowerBound, gap } = certificateOf(model.data);
  const bound = Number.isFinite(gap)
    ? `the optimum is at least ${number(lowerBound, 9)}, a relative gap of ${number(gap, 2)}`
    : "no lower bound was proved";
  const approximate = model.data.classifiers.some((classifier) => "approximation" in classifier);
  return (
    `${status === "optimal" ? "solved to a proven optimum" : "stopped by a time limit"}: the objective is ${number(objective, 9)}, and ${bound}` +
    (approximate ? ". The problem is that of the kernel's approximation by landmarks" : "")
  );
}

const metrics = ({ evaluation }: Subject<TaskName>) =>
  panel(
    "All metrics",
    "On the rows of this report.",
    table(
      ["Metric", "Value"],
      namesIn(evaluation).map((name) => [headingOf(name), metricText(name, evaluation[name])]),
    ),
  );

export function making(subject: Subject<TaskName>) {
  const lines = descriptionOf(subject.model.data).flatMap(([heading, text]): [string, string][] =>
    heading === "Result"
      ? [
          ["Problem", problemLine(subject)],
          ["Proof", proofLine(subject)],
        ]
      : // The summary gives the warnings, in the reader's words.
        heading === "Warning"
        ? []
        : [[heading, text]],
  );
  const caption =
    "The proof says that training found the best answer to its problem, and nothing of how well it predicts.";
  return section("For the record", [panel("How it was trained", caption, definitions(lines)), metrics(subject)]);
}
