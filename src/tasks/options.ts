import * as v from "valibot";
import { parseFields } from "../catalogue/compile.js";
import { callable, flag, numberThat, oneOf, positive } from "../catalogue/entry.js";
import type { NormSpec, Spec } from "../catalogue/spec.js";
import { InputError } from "../errors.js";
import type { Progress } from "../solver/types.js";
import type { DateOrder } from "../table/dates.js";
import { type DecisionOptions, decisionFields, type FoldOptions, type GuardOptions } from "./decision/options.js";
import { columnName, label } from "./fields.js";
import { type KernelChoice, kernelFields, kernelOf } from "./kernel-options.js";
import type { Label } from "./labels.js";
import type { TaskName } from "./predictions.js";
import { PRESET_NAMES, PRESETS, type PresetName } from "./presets.js";

/** Which columns are learned from, and how. */
export interface TableOptions {
  readonly task?: TaskName;
  /** The column of classes; the last one by default. */
  readonly label?: string;
  /** By default the larger of two numbers, or true or yes, or else the rarer label. */
  readonly positive?: Label;
  /** A column of row weights. A weight of 2 acts as two copies of the row. */
  readonly weights?: string;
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
export interface ModelOptions extends KernelChoice {
  /** The whole problem, over the prepared columns, in place of a preset. */
  readonly spec?: Spec;
  /** `squared-svm` by default, `c-svm` with a kernel, or `nu-svm` if `nu` is given. */
  readonly preset?: PresetName;
  /** The cost of each row's loss; 1 by default. */
  readonly c?: number;
  /** The share of the rows that the risk attends to; by default one inside the useful range. */
  readonly nu?: number;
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

/** Each has up to 150 columns. */
const MOST_PAIRS = 500;

const names = v.array(columnName, "a list of column names");
const isClassWeights = (value: unknown) =>
  value === "balanced" ||
  (typeof value === "object" && value !== null && Object.values(value).every((weight) => v.is(positive, weight)));

const optionsSchema = v.partial(
  v.strictObject({
    task: oneOf(["classification"]),
    label: columnName,
    positive: label,
    weights: columnName,
    features: names,
    ignore: names,
    categorical: names,
    numeric: names,
    text: names,
    dateParts: flag,
    dateOrder: oneOf(["dmy", "mdy"]),
    scale: oneOf(["none", "standard"]),
    missingIndicators: flag,
    order: v.record(v.string(), v.array(v.string()), "a list of levels for each of some columns"),
    codes: v.record(v.string(), v.array(v.pipe(v.number(), v.finite())), "a list of numbers for each of some columns"),
    curves: flag,
    pairs: numberThat(
      (count) => Number.isInteger(count) && count >= 0 && count <= MOST_PAIRS,
      `a whole number from 0 to ${MOST_PAIRS}`,
    ),
    spec: v.custom((value) => typeof value === "object" && value !== null, "an object"),
    preset: oneOf(PRESET_NAMES),
    c: positive,
    nu: numberThat((nu) => nu > 0 && nu <= 1, "a number above 0 and at most 1"),
    norm: v.custom((value) => typeof value === "object" && value !== null, "an object, such as l1()"),
    ...kernelFields,
    intercept: flag,
    classWeights: v.custom(isClassWeights, '"balanced", or a number above 0 for each of some classes'),
    tolerance: positive,
    timeLimit: positive,
    threads: numberThat((count) => Number.isInteger(count) && count >= 1, "a whole number of at least 1"),
    signal: v.instance(AbortSignal, "an AbortSignal"),
    onProgress: callable(),
    onNotice: callable(),
    ...decisionFields,
  } satisfies Record<keyof FitOptions, v.GenericSchema>),
);

export const LABEL_NAME = /^(label|target)$/i;

/** Whether a column is the label only because it comes last. */
export const isLabelGuessed = ({ name }: { name: string }, { label }: TableOptions) =>
  label === undefined && !LABEL_NAME.test(name);

export const presetOf = (options: ModelOptions): PresetName =>
  options.preset ?? (options.nu !== undefined ? "nu-svm" : options.kernel ? "c-svm" : "squared-svm");

/** Pairs, orders and codes are parts of a curved model, so each of them asks for one. */
export const hasCurves = ({ curves, pairs, order, codes }: FitOptions) => curves ?? Boolean(pairs || order || codes);

function checkCurves(options: FitOptions): void {
  const part = (["pairs", "order", "codes"] as const).find((name) => options[name]);
  if (part && options.curves === false)
    throw new InputError(
      (option) => `${option(part)} needs curves; leave out either it or ${option("curves", false)}`,
      { field: part },
    );
  if (hasCurves(options) && (kernelOf(options) || options.task === "anomaly"))
    throw new InputError(
      (option) => `a model with a kernel, as for anomalies, bends by itself; leave out ${option(part ?? "curves")}`,
      { field: part ?? "curves" },
    );
}

/** Refuses what is misspelt, out of range, or would have no effect. */
export function checkOptions(options: FitOptions): void {
  parseFields(optionsSchema, options, "options");
  kernelOf(options);
  checkCurves(options);
  if (options.spec) {
    const clash = (["preset", "c", "nu", "norm", "intercept"] as const).find((key) => options[key] !== undefined);
    if (clash) throw new InputError(`a spec is the whole model, so ${clash} cannot go with it; give one or the other`);
    return;
  }
  const preset = presetOf(options);
  const { parameter } = PRESETS[preset];
  const other = parameter === "c" ? "nu" : "c";
  if (options[other] !== undefined)
    throw new InputError(
      `the preset ${preset} takes ${parameter}, not ${other}; leave ${other} out or change the preset`,
    );
}
