// The lines of a model's account that say how it was guarded and chosen, and how it decides.

import { listed } from "../table/names.js";
import type { GuardOptions } from "../tasks/decision/options.js";
import { significant } from "../tasks/metrics/wording.js";
import { type ModelData, quotedLabel } from "./model-data.js";

/** The probability of the positive class at and above which a calibrated two-class model predicts it. */
export const thresholdOf = ({ offset }: { offset: number }) => 1 / (1 + Math.exp(-offset));

function guardLine({
  worstGroup,
  worstGroupShare,
  shift,
  divergence = "kl",
  means,
  noise,
  signs,
}: GuardOptions): string {
  const each = (values: Readonly<Record<string, number>>, spell: (value: number) => string) =>
    Object.entries(values)
      .map(([column, value]) => `${listed([column])} ${spell(value)}`)
      .join(", ");
  return [
    worstGroup !== undefined &&
      `the worst group of ${listed([worstGroup])}${worstGroupShare ? `, at a share of ${worstGroupShare}` : ""}`,
    shift &&
      `a shift of ${shift} (${divergence})${means ? `, with bounds on ${listed(means.map(({ column }) => column))}` : ""}`,
    noise && `noise of ${each(noise, (size) => `±${size}`)}`,
    signs && `signs ${each(signs, (sign) => (sign > 0 ? "+" : "−"))}`,
  ]
    .filter(Boolean)
    .join("; ");
}

function searchLine({
  metric,
  score,
  standardError,
  candidates,
  folds,
  group,
  time,
}: NonNullable<ModelData["tuning"]>) {
  const by = group !== undefined ? ` by ${listed([group])}` : time !== undefined ? ` along ${listed([time])}` : "";
  const error = standardError === null ? "" : ` ± ${standardError.toFixed(4)}`;
  const estimate = score === null ? "" : `; expect ${metric} ${score.toFixed(4)}${error} on new rows`;
  return `${candidates.length} candidate${candidates.length === 1 ? "" : "s"} in ${folds} folds${by}${estimate}`;
}

function decisionLine(data: ModelData): string {
  const { label, calibration, decision = { shifts: [] } } = data;
  if (!calibration) return "";
  if (label.classes.length > 2) return "the most probable class, which has the highest score";
  const { costs, targetRecall, targetPrecision } = decision;
  const why =
    (costs && `, since a miss costs ${significant(costs.missed)} and a false alarm ${significant(costs.falseAlarm)}`) ||
    (targetRecall && `, for a recall of ${targetRecall}`) ||
    (targetPrecision && `, for a precision of ${targetPrecision}`) ||
    "";
  return `${quotedLabel(data, label.classes[1])} from a probability of ${significant(thresholdOf(calibration))} (a score of 0)${why}`;
}

export const decisionLines = (data: ModelData): [heading: string, text: string][] => [
  ["Guards", guardLine(data.training.guards ?? {})],
  ["Search", data.tuning ? searchLine(data.tuning) : ""],
  ["Decision", decisionLine(data)],
];
