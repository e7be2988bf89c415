// The lines of a model's description that say how it was guarded and chosen, and how it decides.

import type { OptionSpeller } from "../errors.js";
import { listed } from "../table/names.js";
import type { GuardOptions } from "../tasks/decision/options.js";
import { hasRule } from "../tasks/decision/threshold.js";
import { figure, percent, significant } from "../tasks/metrics/wording.js";
import { counted } from "../wording.js";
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

/** A constraint whose value lies farther inside than this share does not bind, whatever rounding leaves of its price. */
const SLACK = 1e-3;

function constraintLine(constraint: NonNullable<ModelData["training"]["constraints"]>[number]): string {
  const { subject, min, max, training, heldOut, price } = constraint;
  const limits = [min !== undefined && `at least ${min}`, max !== undefined && `at most ${max}`].filter(Boolean);
  const bound = [min, max].find((one) => one !== undefined && Math.abs(training - one) <= SLACK * Math.abs(one) + 1e-7);
  return [
    `${subject} is held to ${limits.join(" and ")}: it is ${significant(bound ?? training)}`,
    heldOut !== undefined && ` on the training rows and ${significant(heldOut)} on held-out rows`,
    bound !== undefined && `, at a price of ${significant(price, 3)} in the objective for each unit`,
  ]
    .filter(Boolean)
    .join("");
}

function searchLine({
  metric,
  score,
  standardError,
  candidates,
  folds,
  foldsRun,
  group,
  time,
}: NonNullable<ModelData["tuning"]>) {
  const by =
    (group === undefined ? "" : ` by ${listed([group])}`) + (time === undefined ? "" : ` along ${listed([time])}`);
  const error = standardError === null ? "" : ` ± ${figure(standardError)}`;
  const estimate = score === null ? "" : `; expect ${metric} ${figure(score)}${error} on new rows`;
  return `${counted(candidates.length, "candidate")} in ${foldsRun ? `${foldsRun} of ` : ""}${folds} folds${by}${estimate}`;
}

function decisionLine(data: ModelData): string {
  const { label, calibration, decision = { shifts: [] } } = data;
  if (decision.coverage !== undefined && label.quantiles) {
    const [low, high] = [label.quantiles[0], label.quantiles[label.quantiles.length - 1]];
    return `${percent(decision.coverage)} of held-out rows lie ${low === high ? "at or below the prediction" : "within the interval"}; the aim is ${percent(high - low || high)}`;
  }
  if (!calibration && !hasRule(decision)) return "";
  if (label.classes.length > 2) return "the most probable class, which has the highest score";
  const { costs, targetRecall, targetPrecision, budget, maxFalseAlarmRate } = decision;
  const why =
    (costs && `, since a miss costs ${significant(costs.missed)} and a false alarm ${significant(costs.falseAlarm)}`) ||
    (targetRecall && `, for a recall of ${targetRecall}`) ||
    (targetPrecision && `, for a precision of ${targetPrecision}`) ||
    (budget && `, to flag ${percent(budget)} of the rows`) ||
    (maxFalseAlarmRate && `, for false alarms on ${percent(maxFalseAlarmRate)} of the other class`) ||
    "";
  const line = calibration
    ? `a probability of ${significant(thresholdOf(calibration))} (a score of 0)`
    : "a score of 0";
  return `${quotedLabel(data, label.classes[1])} from ${line}${why}`;
}

export const leakWarning = (columns: readonly string[]) =>
  `${listed(columns)} alone ${columns.length > 1 ? "each separate" : "separates"} the rows by their label; if that is ` +
  "known only after the outcome, ignore it, or new rows will do far worse";

function missedLine(data: ModelData, option: OptionSpeller): string {
  const { missed } = data.training;
  if (!missed || hasRule(data.decision ?? {})) return "";
  const [cost, target] = [option("costs"), option("targetRecall", 0.8)];
  return (
    `the model catches ${percent(missed.recall)} of the rare class ${quotedLabel(data, data.label.classes[missed.class])}; ` +
    `give the cost of a miss (${cost}) or a target (${target})` +
    (missed.class === 0 ? `, with it as ${option("positive")}` : "")
  );
}

export const decisionLines = (data: ModelData, option: OptionSpeller): [heading: string, text: string][] => [
  ["Guards", guardLine(data.training.guards ?? {})],
  ...(data.training.constraints ?? []).map((one): [string, string] => ["Constraint", constraintLine(one)]),
  ["Search", data.tuning ? searchLine(data.tuning) : ""],
  ["Decision", decisionLine(data)],
  ["Warning", data.tuning?.leaks ? leakWarning(data.tuning.leaks) : ""],
  ["Warning", missedLine(data, option)],
];
