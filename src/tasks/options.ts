import type { NormSpec, Spec } from "../catalogue/spec.js";
import { lossOf } from "../catalogue/without-rows.js";
import type { Progress } from "../solver/types.js";
import type { DateOrder } from "../table/dates.js";
import type { DecisionOptions, FoldOptions, GuardOptions } from "./decision/options.js";
import type { KernelChoice } from "./kernel-options.js";
import type { Label } from "./labels.js";
import type { TaskName } from "./predictions.js";
import { PRESET_NAMES, PRESET_OPTIONS, PRESETS, type PresetName, takes } from "./presets.js";

/** Which columns are learned from, and how. */
export interface TableOptions {
  /** The column to predict; the last one by default. Anomalies need none. */
  readonly label?: string;
  /** By default the larger of two numbers, or true or yes, or else the rarer label. */
  readonly positive?: Label;
  /** A column of row weights. A weight of 2 acts as two copies of the row. */
  readonly weights?: string;
  /** A column of times or sizes, to which the amounts of `poisson` are proportional. */
  readonly exposure?: string;
  /** The only columns to learn from; all others by default. */
  readonly features?: readonly string[];
  readonly ignore?: readonly string[];
  /** Columns to take as categories, or as numbers, whatever they look like. */
  readonly categorical?: readonly string[];
  readonly numeric?: readonly string[];
  /** Columns to split into words, even if they look like categories or ids. */
  readonly text?: readonly string[];
  /** Gives each date column its weekday, month and hour, beside its trend. */
  readonly dateParts?: boolean;
  /** For dates such as 01/02/2024, where the column leaves it open. */
  readonly dateOrder?: DateOrder;
  /** `standard` by default, and `none` for LIBSVM files. */
  readonly scale?: "none" | "standard";
  /** For curves: the levels of an ordered category, from low to high. */
  readonly order?: Readonly<Record<string, readonly string[]>>;
  /** For curves: values that are codes and not amounts, beside those that are found. Each gets an effect of its own. */
  readonly codes?: Readonly<Record<string, readonly number[]>>;
  /** Adds a 0/1 column for each numeric column that has missing values. */
  readonly missingIndicators?: boolean;
}

/** Which problem is solved. */
export interface ModelOptions extends KernelChoice, Pick<TableOptions, "exposure"> {
  /** By default, what the other options or else the label leave no doubt about. */
  readonly task?: TaskName;
  /** The whole problem, over the prepared columns, in place of a preset. */
  readonly spec?: Spec;
  /** By default the one that takes the options given, and else `squared-svm` or `ridge`; with a kernel, `c-svm` or `svr`. */
  readonly preset?: PresetName;
  /** The cost of each row's loss; 1 by default, or for an amount its like in the label's units. */
  readonly c?: number;
  /** The share of the rows that the risk attends to; by default one inside the useful range. */
  readonly nu?: number;
  /** In the label's units: the error that `svr` ignores, and the one from which `huber` grows linearly. */
  readonly epsilon?: number;
  readonly delta?: number;
  /** Several give an interval, with the median as its prediction. */
  readonly quantile?: number | readonly number[];
  /** Trains for this worst share of the losses, in place of their mean. */
  readonly tail?: number;
  /** Fits the logarithm of an amount, and still predicts the amount. */
  readonly logLabel?: boolean;
  /** One problem for all classes, which is the default of `logistic`, or each against the rest. */
  readonly multiclass?: "joint" | "ovr";
  readonly norm?: NormSpec;
  /** Gives each number and date a curve, with its smoothness taken from the data. `tune` tries them unless this is false. */
  readonly curves?: boolean;
  /** The most surfaces on pairs of columns, beside the curves. By default `fit` has none, and `tune` tries some. */
  readonly pairs?: number;
  readonly intercept?: boolean;
  /** Multiplies the row weights. `balanced` gives each side the same total. */
  readonly classWeights?: "balanced" | Readonly<Record<string, number>>;
}

/** The state of one solve. A label of more than two classes takes a classifier for each. */
export interface FitProgress extends Progress {
  readonly classifiersDone?: number;
  readonly classifiers?: number;
  /** For a table in an engine. */
  readonly scans?: number;
  readonly rowsFetched?: number;
}

export interface RunOptions {
  /** The relative gap to reach; 1e-6 by default. */
  readonly tolerance?: number;
  /** In seconds. When it runs out, the best model so far is returned, marked `stopped`. */
  readonly timeLimit?: number;
  /** Rejects the fit with the signal's reason. */
  readonly signal?: AbortSignal;
  /** The most threads for classes, folds and candidates; all cores by default. It never changes a result. */
  readonly threads?: number;
  readonly onProgress?: (progress: FitProgress) => void;
  readonly onNotice?: (notice: string) => void;
}

export interface FitOptions
  extends TableOptions,
    ModelOptions,
    RunOptions,
    FoldOptions,
    DecisionOptions,
    GuardOptions {}

export const LABEL_NAME = /^(label|target)$/i;

/** Whether a column is the label only because it comes last. */
export const isLabelGuessed = ({ name }: { name: string }, { label }: TableOptions) =>
  label === undefined && !LABEL_NAME.test(name);

/** The options that only some tasks have. Each is a sign of the first of those. */
export const TASKS_OF: { readonly [name in keyof FitOptions]?: readonly TaskName[] } = {
  ...Object.fromEntries(["exposure", "epsilon", "delta", "quantile", "logLabel"].map((name) => [name, ["regression"]])),
  ...Object.fromEntries(
    ["classWeights", "multiclass", "means", "costs", "targetRecall", "targetPrecision", "maxFalseAlarmRate"].map(
      (name) => [name, ["classification"]],
    ),
  ),
  ...Object.fromEntries(["positive", "budget", "calibrate"].map((name) => [name, ["classification", "anomaly"]])),
};

/** Pairs, orders and codes are parts of a curved model, so each of them asks for one. */
export const hasCurves = ({ curves, pairs, order, codes }: FitOptions) => curves ?? Boolean(pairs || order || codes);

export const taskOptionsIn = (options: FitOptions) =>
  (Object.keys(TASKS_OF) as (keyof FitOptions)[]).filter(
    (name) => options[name] !== undefined && options[name] !== false,
  );

export const taskOfSpec = (spec: Spec): TaskName =>
  ["signs", "classes"].includes(lossOf(spec).labels) ? "classification" : "regression";

/** The task that the options name, or leave no doubt about. */
export function taskNamedBy(options: FitOptions): TaskName | undefined {
  const { task, preset, spec } = options;
  return (
    task ?? (preset && PRESETS[preset].task) ?? (spec && taskOfSpec(spec)) ?? TASKS_OF[taskOptionsIn(options)[0]]?.[0]
  );
}

export function presetOf(options: ModelOptions): PresetName {
  if (options.preset) return options.preset;
  const task = taskNamedBy(options) ?? "classification";
  if (options.exposure !== undefined) return "poisson";
  const usual = {
    classification: ["squared-svm", "c-svm"],
    regression: ["ridge", "svr"],
    anomaly: ["outliers", "outliers"],
  } as const;
  const first = usual[task][(options.kernel ?? options.kernels) ? 1 : 0];
  const given = PRESET_OPTIONS.filter((name) => options[name] !== undefined);
  const suits = (preset: PresetName) => PRESETS[preset].task === task && given.every((name) => takes(preset, name));
  return (
    [first, ...PRESET_NAMES].find(suits) ??
    PRESET_NAMES.find((preset) => PRESETS[preset].task === task && takes(preset, given[given.length - 1])) ??
    first
  );
}

/** The parameter that a search varies. The worst pairs are the same at every length of w, so they leave C no say. */
export function parameterOf(options: ModelOptions): "c" | "nu" | undefined {
  const preset = presetOf(options);
  return options.spec || (preset === "auc" && options.tail !== undefined) ? undefined : PRESETS[preset].parameter;
}
