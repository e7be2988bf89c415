// Metrics, for a terminal.

import type { Comparison } from "../model/compare.js";
import type { Label } from "../tasks/labels.js";
import type { AnyMetrics } from "../tasks/metrics/by-task.js";
import type { Gains, Interval } from "../tasks/metrics/gains.js";
import { figure, headingOf, namesIn, percent, significant } from "../tasks/metrics/wording.js";
import { aligned } from "./output.js";

/** A larger confusion matrix does not fit a terminal. */
const MOST_CLASSES = 20;

const intervalText = ([low, high]: Interval) => `${figure(low)} to ${figure(high)}`;

export function metricsText(metrics: AnyMetrics & Partial<Gains>, classes: readonly Label[]): string {
  const { gini, giniInterval, ks, ksInterval, k, precisionAtK } = metrics;
  const list = [
    ["Rows", String(metrics.rows)],
    ...(metrics.errors === undefined ? [] : [["Errors", String(metrics.errors)]]),
    ...namesIn(metrics).map((name) => [headingOf(name), figure(metrics[name])]),
    ...(giniInterval && ksInterval
      ? [
          ["Gini", `${figure(gini)} (${intervalText(giniInterval)})`],
          ["KS", `${figure(ks)} (${intervalText(ksInterval)})`],
        ]
      : []),
    ...(k ? [[`Precision at ${k}`, figure(precisionAtK)]] : []),
  ];
  if (!metrics.confusion) return aligned(list);
  const confusion = [
    ["", ...classes.map((label) => `predicted ${label}`)],
    ...metrics.confusion.map((row, k) => [`truly ${classes[k]}`, ...row.map((mass) => significant(mass, 10))]),
  ];
  const matrix = classes.length > MOST_CLASSES ? "Add --json for the confusion matrix." : aligned(confusion);
  return `${aligned(list)}\n\n${matrix}`;
}

/** One line for each part of the rows. */
export function partsText(heading: string, parts: readonly (readonly [name: string, metrics: AnyMetrics])[]): string {
  const names = namesIn(parts[0][1]).filter((name) => name !== "balancedAccuracy" && name !== "brier");
  return aligned([
    [heading, "Rows", ...names.map(headingOf)],
    ...parts.map(([part, metrics]) => [part, String(metrics.rows), ...names.map((name) => figure(metrics[name]))]),
  ]);
}

export const liftText = (bands: Gains["lift"]) =>
  aligned([
    ["Top", "Positive rate", "Lift", "Recall"],
    ...bands.map(({ share, rate, lift, recall }) => [percent(share), figure(rate), figure(lift, 2), figure(recall)]),
  ]);

/** `names` are those of the model and of the other. */
export function comparisonText({ rows, metrics, flips }: Comparison, names: readonly string[]): string {
  const table = aligned([
    ["", ...names, "Difference", "95% interval"],
    ...metrics.map(({ metric, model, other, difference, interval }) => [
      headingOf(metric),
      ...[model, other, difference].map((value) => figure(value)),
      intervalText(interval),
    ]),
  ]);
  if (!flips) return table;
  const count = flips.reduce((total, flip) => total + flip.rows.length, 0);
  const lines = flips
    .slice(0, MOST_CLASSES)
    .map(
      ({ from, to, rows: { length }, right }) =>
        `\n  ${length} from ${from} to ${to}${right === undefined ? "" : `, ${right} of them rightly`}`,
    );
  return `${table}\n\n${count} of ${rows} decisions (${percent(count / rows)}) flip from ${names[1]} to ${names[0]}${lines.join("")}`;
}
