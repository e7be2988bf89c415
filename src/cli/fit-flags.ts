// The flags that all commands that fit share.
import { readFileSync } from "node:fs";
import { type Command, InvalidArgumentError, Option } from "commander";
import { STRATEGIES } from "../catalogue/kernels/kernel.js";
import type { NormSpec } from "../catalogue/spec.js";
import { readModel } from "../formats/files.js";
import { settingsOf } from "../model/settings.js";
import { hasRule, RULES } from "../tasks/decision/threshold.js";
import { KERNEL_NAMES } from "../tasks/kernel-options.js";
import type { FitOptions } from "../tasks/options.js";
import { TASK_NAMES } from "../tasks/predictions.js";
import { PRESET_NAMES } from "../tasks/presets.js";
import {
  type CostFlags,
  costOptions,
  costsFrom,
  foldOptions,
  guardOptions,
  thresholdOptions,
} from "./decision-flags.js";
import { addReadFlags, listFlag, numberFlag, pairsFlag, type ReadFlags } from "./flags.js";
import { notice } from "./output.js";

/** JSON, or the name of a file that holds it. */
export function jsonFlag(text: string): unknown {
  try {
    return JSON.parse((/^\s*[{[]/.test(text) ? text : readFileSync(text, "utf8")).trim());
  } catch (error) {
    throw new InvalidArgumentError(`Give JSON or the name of a JSON file (${(error as Error).message}).`);
  }
}

const NORM_PARAMETERS = new Map(
  Object.entries({ lp: "p", cvar: "alpha", dualCvar: "alpha", deltoidal: "tau", dualDeltoidal: "tau" }),
);

/** l1, or a norm with its parameter, such as cvar:0.8. */
export function normFlag(text: string): NormSpec {
  const [isGrouped, outer = "l1"] = /^grouped(?::(.+))?$/.exec(text) ?? [];
  if (isGrouped) return { type: "grouped", outer: normFlag(outer) };
  const [type, value] = text.split(/[:=]/);
  const parameter = NORM_PARAMETERS.get(type);
  if (parameter && value) return { type, [parameter]: numberFlag(value) } as NormSpec;
  if (["l1", "l2", "linf"].includes(text)) return { type } as NormSpec;
  const others = [...NORM_PARAMETERS].map(([name, field]) => `${name}:${field.toUpperCase()}`);
  throw new InvalidArgumentError(
    `Give l1, l2, linf, ${others.join(", ")}, grouped or grouped:NORM; for example cvar:0.8.`,
  );
}

/** Kernels between commas, each with the columns that it sees after a colon: rbf:age+income, or rbf:each. */
function kernelsFlag(text: string, earlier: readonly object[] = []): object[] {
  if (/^\s*\[|\.json$/.test(text)) return [...earlier, ...[jsonFlag(text) as object].flat()];
  const kernels = listFlag(text).map((item) => {
    const [, type, columns] = /^([^:]*)(?::(.+))?$/s.exec(item) ?? [];
    if (!KERNEL_NAMES.some((name) => name === type))
      throw new InvalidArgumentError(
        `Give ${KERNEL_NAMES.join(", ")}, each with any columns, such as linear,rbf:age+income.`,
      );
    return { type, ...(columns && { columns: columns === "each" ? columns : columns.split("+") }) };
  });
  return [...earlier, ...kernels];
}

/** A column and a list. The flag is repeated for further columns. */
const listsFlag =
  <T>(parse: (item: string) => T) =>
  (text: string, earlier?: Record<string, T[]>) => {
    const [, column, items] = /^([^=]+)=(.+)$/s.exec(text) ?? [];
    if (!column) throw new InvalidArgumentError("Give a column, = and a list.");
    return { ...earlier, [column.trim()]: listFlag(items).map((item) => parse(item)) };
  };

const columnOptions = () => [
  new Option("--label <column>", "the column to predict (default: the last)"),
  new Option("--positive <value>", "the positive class (default: the larger number, true or yes, or the rarer label)"),
  new Option("--weights <column>", "a column of row weights"),
  new Option("--exposure <column>", "for poisson: the time or size that a count grows with"),
  new Option("--features <columns>", "the only columns to learn from").argParser(listFlag),
  new Option("--ignore <columns>", "columns not to learn from").argParser(listFlag),
  new Option("--categorical <columns>", "take these columns as categories").argParser(listFlag),
  new Option("--numeric <columns>", "take these columns as numbers, even if they look like ids").argParser(listFlag),
  new Option("--scale <how>", "standard by default, none for LIBSVM files").choices(["none", "standard"]),
  new Option("--text <columns>", "split these columns into words, even if they look like categories or ids").argParser(
    listFlag,
  ),
  new Option("--date-parts", "learn from each date's weekday, month and hour too"),
  new Option("--order <column=levels>", "for curves, such as size=small,medium,large").argParser(listsFlag(String)),
  new Option("--codes <column=values>", "for curves, values that are no amounts, such as age=-1,999").argParser(
    listsFlag(numberFlag),
  ),
  new Option("--missing-indicators", "add a 0/1 column for each numeric column with missing values"),
];

const modelOptions = () => [
  new Option("--task <name>", "what to predict (default: what the label leaves no doubt about)").choices(TASK_NAMES),
  new Option("--preset <name>", "the model (default: squared-svm, ridge or outliers)").choices(PRESET_NAMES),
  new Option("--c <cost>", "the cost of each row's loss (default: 1)").argParser(numberFlag),
  new Option("--nu <share>", "for nu-svm, lpboost and nu-svr; for anomalies, the share of alarms").argParser(
    numberFlag,
  ),
  new Option("--quantile <levels>", "predict this quantile; several, such as 0.1,0.9, give an interval").argParser(
    (text, earlier: number[] = []) => [...earlier, ...listFlag(text).map(numberFlag)],
  ),
  new Option("--epsilon <error>", "the error that svr ignores, in the label's units").argParser(numberFlag),
  new Option("--delta <error>", "the error from which huber grows linearly").argParser(numberFlag),
  new Option("--tail <share>", "train for this worst share of the losses, such as 0.1").argParser(numberFlag),
  new Option("--log-label", "fit the logarithm of an amount"),
  new Option(
    "--multiclass <how>",
    "one problem for all classes (default for logistic), or each against the rest",
  ).choices(["joint", "ovr"]),
  new Option(
    "--norm <norm>",
    "l1, l2, linf, lp:P, cvar:ALPHA, deltoidal:TAU or their duals; grouped drops whole columns",
  ).argParser(normFlag),
  new Option("--curves", "give each number and date a curve"),
  new Option("--no-curves", "in tune, try only straight models"),
  new Option("--pairs <count>", "add up to this many surfaces on pairs of columns").argParser(numberFlag),
  new Option("--no-intercept", "fix b = 0"),
  new Option("--class-weights <weights>", "balanced, or pairs such as bad=5,good=1").argParser((text) =>
    text === "balanced" ? text : pairsFlag(text),
  ),
  new Option("--spec <json|file>", "the whole model, in place of a preset").argParser(jsonFlag),
  new Option("--tolerance <gap>", "the relative gap to prove (default: 1e-6)").argParser(numberFlag),
  new Option("--threads <count>", "the most threads to use (default: all cores)").argParser(numberFlag),
  new Option("--time-limit <seconds>", "for the whole command; then keep the best model so far").argParser(numberFlag),
];

const kernelOptions = () => [
  new Option("--kernel <name>", "the kernel; the default model is then c-svm or svr").choices(KERNEL_NAMES),
  new Option("--kernels <list>", "several, such as linear,rbf:age+income or rbf:each; --norm l1 picks few").argParser(
    kernelsFlag,
  ),
  new Option("--gamma <number>", "of rbf and polynomial (default: 1/(columns × variance))").argParser(numberFlag),
  new Option("--degree <number>", "of polynomial (default: 3)").argParser(numberFlag),
  new Option("--coef0 <number>", "of polynomial (default: 0)").argParser(numberFlag),
  new Option("--strategy <name>", "what the norm measures (default: representer)").choices(STRATEGIES),
  new Option("--rank <count>", "keep only this many leading eigenvectors").argParser(numberFlag),
  new Option("--landmarks <count>", "approximate the kernel from this many rows").argParser(numberFlag),
  new Option("--cache <MiB>", "memory for kernel values (default: 1024)").argParser(numberFlag),
];

export type FitFlags = FitOptions & ReadFlags & CostFlags & { readonly like?: string };

/** Adds the fitting and the reading flags. Each fitting flag has the name of its option in the library. */
export function addFitFlags(command: Command): Command {
  for (const option of columnOptions()) command.addOption(option.helpGroup("Columns:"));
  for (const option of modelOptions()) command.addOption(option.helpGroup("Model:"));
  command.addOption(
    new Option("--like <model>", "take the settings of a saved model; other flags change them").helpGroup("Model:"),
  );
  for (const option of guardOptions()) command.addOption(option.helpGroup("Guards:"));
  for (const option of [...costOptions(), ...thresholdOptions()]) command.addOption(option.helpGroup("Decision:"));
  for (const option of foldOptions()) command.addOption(option.helpGroup("Folds:"));
  for (const option of kernelOptions()) command.addOption(option.helpGroup("Kernel:"));
  return addReadFlags(command);
}

/** Reading the table counts against a time limit, but leaves the fit at least this share of it. */
const LEAST_SHARE = 0.1;

/** `start` is when the command began, by `performance.now()`. */
export async function fitOptionsFrom(flags: FitFlags, start: number): Promise<FitOptions> {
  const names = [
    ...columnOptions(),
    ...modelOptions(),
    ...kernelOptions(),
    ...guardOptions(),
    ...thresholdOptions(),
    ...foldOptions(),
  ].map((option) => option.attributeName());
  // Commander sets `intercept` to true unless it is turned off.
  const given = Object.entries(flags).filter(
    ([name, value]) => names.includes(name) && (name !== "intercept" || !value),
  );
  const { timeLimit = 0 } = flags;
  const left = Math.max(LEAST_SHARE * timeLimit, timeLimit - (performance.now() - start) / 1000);
  const costs = costsFrom(flags);
  const own = { ...Object.fromEntries(given), ...(timeLimit > 0 && { timeLimit: left }), ...(costs && { costs }) };
  const saved = flags.like === undefined ? {} : settingsOf(await readModel(flags.like));
  const replaced = hasRule(own) && Object.fromEntries(RULES.map((name) => [name, undefined]));
  return { ...saved, ...replaced, ...own, onNotice: notice };
}
