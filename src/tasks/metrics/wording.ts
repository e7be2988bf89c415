// How metrics are named and printed, in a terminal and on a page.
import { rounded } from "../../linalg/rounding.js";
import type { AnyMetrics } from "./by-task.js";

/** With four decimals or more, a very small or large amount keeps a readable number of digits instead. */
export function figure(value: number | null | undefined, digits = 4): string {
  if (typeof value !== "number" || !Number.isFinite(value)) return "-";
  const size = Math.abs(value);
  if (digits < 4 || size === 0) return value.toFixed(digits);
  if (size < 1e-3) return value.toPrecision(3);
  return value.toFixed(Math.max(0, Math.min(digits, 4 - Math.floor(Math.log10(size)))));
}

export const significant = (value: number, digits = 4) => String(rounded(value, digits));

export const percent = (share: number) => `${significant(100 * share, 3)}%`;

const HEADINGS = {
  alarmRate: "Alarm rate",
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
  rmse: "RMSE",
  mae: "MAE",
  r2: "R²",
  deviance: "Deviance",
  pinball: "Pinball loss",
  coverage: "Coverage",
  width: "Interval width",
} as const;

export const headingOf = (metric: string) => HEADINGS[metric as keyof typeof HEADINGS] ?? metric;

export const namesIn = <M extends AnyMetrics>(metrics: M) =>
  (Object.keys(HEADINGS) as (keyof typeof HEADINGS & keyof M)[]).filter((key) => key in metrics);

/** An entry of a spec as `--norm` spells it, such as cvar:0.8. */
export const nameOf = ({ type, outer, ...parameters }: { type?: string; outer?: object } = {}): string =>
  [
    type,
    ...(outer ? [nameOf(outer)] : []),
    ...Object.values(parameters).filter((value) => typeof value === "number"),
  ].join(":");
