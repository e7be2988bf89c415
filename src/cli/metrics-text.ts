// Metrics, for a terminal.
import type { Label } from "../learn/labels.js";
import type { Metrics } from "../learn/metrics/measure.js";
import { aligned } from "./output.js";

export const figure = (value: number | null | undefined, digits = 4) =>
  Number.isFinite(value) ? Number(value).toFixed(digits) : "-";

export const significant = (value: number, digits = 4) => String(Number(value.toPrecision(digits)));

const HEADINGS = {
  accuracy: "Accuracy",
  balancedAccuracy: "Balanced accuracy",
  auc: "AUC",
  averagePrecision: "Average precision",
  precision: "Precision",
  recall: "Recall",
  logLoss: "Log loss",
  brier: "Brier score",
  meanProbability: "Mean probability",
  rate: "Positive rate",
  cost: "Cost per row",
} as const;

export const headingOf = (metric: string) => HEADINGS[metric as keyof typeof HEADINGS] ?? metric;

const namesIn = (metrics: Metrics) =>
  (Object.keys(HEADINGS) as (keyof typeof HEADINGS)[]).filter((key) => key in metrics);

/** A larger confusion matrix does not fit a terminal. */
const MOST_CLASSES = 20;

export function metricsText(metrics: Metrics, classes: readonly Label[]): string {
  const list = [
    ["Rows", String(metrics.rows)],
    ["Errors", String(metrics.errors)],
    ...namesIn(metrics).map((name) => [HEADINGS[name], figure(metrics[name])]),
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
