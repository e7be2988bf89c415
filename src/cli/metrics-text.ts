// Metrics, for a terminal.
import type { Label } from "../tasks/labels.js";
import type { Metrics } from "../tasks/metrics/measure.js";
import { figure, headingOf, namesIn, significant } from "../tasks/metrics/wording.js";
import { aligned } from "./output.js";

/** A larger confusion matrix does not fit a terminal. */
const MOST_CLASSES = 20;

export function metricsText(metrics: Metrics, classes: readonly Label[]): string {
  const list = [
    ["Rows", String(metrics.rows)],
    ["Errors", String(metrics.errors)],
    ...namesIn(metrics).map((name) => [headingOf(name), figure(metrics[name])]),
  ];
  const confusion = [
    ["", ...classes.map((label) => `predicted ${label}`)],
    ...metrics.confusion.map((row, k) => [`truly ${classes[k]}`, ...row.map((mass) => significant(mass, 10))]),
  ];
  const matrix = classes.length > MOST_CLASSES ? "Add --json for the confusion matrix." : aligned(confusion);
  return `${aligned(list)}\n\n${matrix}`;
}

/** One line for each part of the rows. */
export function partsText(heading: string, parts: readonly (readonly [name: string, metrics: Metrics])[]): string {
  const names = namesIn(parts[0][1]).filter((name) => name !== "balancedAccuracy" && name !== "brier");
  return aligned([
    [heading, "Rows", ...names.map(headingOf)],
    ...parts.map(([part, metrics]) => [part, String(metrics.rows), ...names.map((name) => figure(metrics[name]))]),
  ]);
}
