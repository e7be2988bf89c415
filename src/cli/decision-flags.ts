// The flags for folds, thresholds and guards, which all commands that fit share.

import { InvalidArgumentError, Option } from "commander";
import type { GuardOptions, RiskCap } from "../tasks/decision/options.js";
import { DIVERGENCES, type MeanBound } from "../tasks/decision/options.js";
import type { Costs } from "../tasks/metrics/measure.js";
import { listFlag, numberFlag, pairsFlag } from "./flags.js";

export interface CostFlags {
  readonly costMissed?: number;
  readonly costFalseAlarm?: number;
}

export const costOptions = () => [
  new Option("--cost-missed <cost>", "the cost of calling a positive row negative").argParser(numberFlag),
  new Option("--cost-false-alarm <cost>", "the cost of calling a negative row positive").argParser(numberFlag),
];

/** Only the ratio matters to a threshold, so a cost that is left out is 1. */
export const costsFrom = ({ costMissed, costFalseAlarm }: CostFlags): Costs | undefined =>
  (costMissed ?? costFalseAlarm) === undefined
    ? undefined
    : { missed: costMissed ?? 1, falseAlarm: costFalseAlarm ?? 1 };

export const shareFlag = (text: string) =>
  text.endsWith("%") ? numberFlag(text.slice(0, -1)) / 100 : numberFlag(text);

export const targetOptions = () => [
  new Option("--target-recall <share>", "catch this share of the positive rows").argParser(numberFlag),
  new Option("--target-precision <share>", "make this share of the alarms right").argParser(numberFlag),
  new Option("--budget <rows>", "flag at most this many rows, such as 1% or 200").argParser(shareFlag),
  new Option("--max-false-alarm-rate <share>", "flag at most this share of the negative rows").argParser(shareFlag),
];

export const thresholdOptions = () => [
  new Option("--calibrate", "learn probabilities from out-of-fold scores; any rule for the threshold implies it"),
  ...targetOptions(),
];

export const foldOptions = () => [
  new Option("--folds <count>", "how many (default: 5)").argParser((text) =>
    text.toLowerCase() === "loo" ? "loo" : numberFlag(text),
  ),
  new Option("--seed <number>", "deals the rows into folds (default: 1)").argParser(numberFlag),
  new Option("--group <column>", "keep rows with the same value in one fold"),
  new Option("--time <column>", "train on the past, and judge on the future"),
  new Option("--gap <days>", "with --time, leave out this long before each period").argParser(numberFlag),
];

function meansFlag(text: string, earlier: readonly MeanBound[] = []): MeanBound[] {
  const bounds = listFlag(text).map((item) => {
    const [, label, column, min, max] = /^(.+?):(.+)=([^=]*?)\.\.([^=]*)$/.exec(item) ?? [];
    if (!(min || max)) throw new InvalidArgumentError("Give class:column=low..high, such as bad:income=900..1200.");
    return { class: label, column, ...(min && { min: numberFlag(min) }), ...(max && { max: numberFlag(max) }) };
  });
  return [...earlier, ...bounds];
}

function signsFlag(text: string, earlier?: Record<string, number>) {
  const spelt = text.replace(/=\s*([+-])\s*(?=,|"|$)/g, "=$11");
  if (!listFlag(spelt).every((pair) => /=[+-]?1$/.test(pair)))
    throw new InvalidArgumentError("Give pairs such as debt=+,income=-.");
  return pairsFlag(spelt, earlier);
}

function sizesFlag(text: string, earlier?: Record<string, number>) {
  const sizes = pairsFlag(text, earlier);
  if (Object.values(sizes).some((size) => size < 0)) throw new InvalidArgumentError("Give sizes of at least 0.");
  return sizes;
}

const riskCapsFlag = (text: string, earlier: readonly RiskCap[] = []): RiskCap[] => [
  ...earlier,
  ...Object.entries(pairsFlag(text)).map(([name, max]) => {
    const [, column, group] = /^(.+?)(?::(.+))?$/s.exec(name) ?? [];
    return { column, ...(group && { group }), max };
  }),
];

function boundsFlag(text: string, earlier: GuardOptions["bounds"] = {}) {
  const bounds = listFlag(text).map((item) => {
    const [, column, min, max] = /^(.+)=([^=]*?)\.\.([^=]*)$/.exec(item) ?? [];
    if (!(min || max)) throw new InvalidArgumentError("Give column=low..high, such as income=0..0.002 or age=..0.");
    return [column, { ...(min && { min: numberFlag(min) }), ...(max && { max: numberFlag(max) }) }];
  });
  return { ...earlier, ...Object.fromEntries(bounds) };
}

export const guardOptions = () => [
  new Option("--worst-group <column>", "minimise the risk of the worst-off group"),
  new Option("--worst-group-share <share>", "its part in the risk, beside all rows (default: 1)").argParser(numberFlag),
  new Option("--shift <size>", "guard against a shift in the population, such as 0.05").argParser(numberFlag),
  new Option("--divergence <name>", "how a shift is measured (default: kl)").choices(DIVERGENCES),
  new Option("--means <bounds>", "what a shift respects, such as bad:income=900..1200").argParser(meansFlag),
  new Option("--noise <sizes>", "how far off columns may be, such as income=200,age=1").argParser(sizesFlag),
  new Option("--signs <signs>", "hold coefficients to a sign, such as debt=+,income=-").argParser(signsFlag),
  new Option(
    "--bounds <bounds>",
    "hold coefficients within bounds, in their columns' units, such as age=0..0.02",
  ).argParser(boundsFlag),
  new Option("--max-gap <gaps>", "cap the gap between groups' mean scores, such as sex=0.1").argParser(sizesFlag),
  new Option("--max-risk <caps>", "cap the mean loss of each group or of one, such as region:north=0.5").argParser(
    riskCapsFlag,
  ),
];
