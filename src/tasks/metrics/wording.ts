// How metrics are named and printed, in a terminal and on a page.
import type { Metrics } from "./measure.js";

export const figure = (value: number | null | undefined, digits = 4) =>
  Number.isFinite(value) ? Number(value).toFixed(digits) : "-";

export const significant = (value: number, digits = 4) => String(Number(value.toPrecision(digits)));

export const percent = (share: number) => `${significant(100 * share, 3)}%`;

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

export const namesIn = (metrics: Metrics) =>
  (Object.keys(HEADINGS) as (keyof typeof HEADINGS)[]).filter((key) => key in metrics);

/** An entry of a spec as `--norm` spells it, such as cvar:0.8. */
export const nameOf = ({ type, ...parameters }: { type?: string } = {}) =>
  [type, ...Object.values(parameters).filter((value) => typeof value === "number")].join(":");
