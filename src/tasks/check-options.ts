import * as v from "valibot";
import { callable, flag, nonnegative, numberThat, oneOf, positive } from "../catalogue/entry.js";
import { parseFields } from "../catalogue/parse-fields.js";
import { InputError } from "../errors.js";
import { decisionFields } from "./decision/options.js";
import { columnName, label, optionError } from "./fields.js";
import { kernelFields, usesKernels } from "./kernel-options.js";
import {
  type FitOptions,
  hasCurves,
  parameterOf,
  presetOf,
  TASKS_OF,
  taskNamedBy,
  taskOfSpec,
  taskOptionsIn,
} from "./options.js";
import { TASK_NAMES } from "./predictions.js";
import { PRESET_NAMES, PRESET_OPTIONS, PRESETS, takes } from "./presets.js";
import { lossOfFit } from "./spec-of.js";

/** Each has up to 150 columns. */
const MOST_PAIRS = 500;

const names = v.array(columnName, "a list of column names");
const share = numberThat((value) => value > 0 && value <= 1, "a number above 0 and at most 1");
const MAX_QUANTILES = 99;
const isQuantiles = (value: unknown, levels = [value].flat()) =>
  levels.length > 0 &&
  levels.length <= MAX_QUANTILES &&
  levels.every((level) => typeof level === "number" && level > 0 && level < 1);
const isClassWeights = (value: unknown) =>
  value === "balanced" ||
  (typeof value === "object" && value !== null && Object.values(value).every((weight) => v.is(positive, weight)));

const optionsSchema = v.partial(
  v.strictObject({
    task: oneOf(TASK_NAMES),
    label: columnName,
    positive: label,
    weights: columnName,
    exposure: columnName,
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
    nu: share,
    epsilon: nonnegative,
    delta: positive,
    quantile: v.custom(isQuantiles, `a number above 0 and below 1, or a list of up to ${MAX_QUANTILES} of them`),
    tail: share,
    logLabel: flag,
    multiclass: oneOf(["joint", "ovr"]),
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

function checkCurves(options: FitOptions): void {
  const part = (["pairs", "order", "codes"] as const).find((name) => options[name]);
  if (part && options.curves === false)
    throw new InputError(
      (option) => `${option(part)} needs curves; leave out either it or ${option("curves", false)}`,
      { field: part },
    );
  if (hasCurves(options) && (usesKernels(options) || options.task === "anomaly"))
    throw new InputError(
      (option) => `a model with a kernel, as for anomalies, bends by itself; leave out ${option(part ?? "curves")}`,
      { field: part ?? "curves" },
    );
}

/** Refuses what is misspelt or out of range. */
export const parseOptions = (options: FitOptions): void => void parseFields(optionsSchema, options, "options");

/** Also refuses what would have no effect. */
export function checkOptions(options: FitOptions): void {
  parseOptions(options);
  usesKernels(options);
  checkCurves(options);
  const { spec } = options;
  const task = taskNamedBy(options) ?? "classification";
  for (const name of taskOptionsIn(options))
    if (!TASKS_OF[name]?.includes(task))
      throw optionError(name, `is for ${TASKS_OF[name]?.[0]}, and the task is ${task}; leave it out`, "unsupported");
  if (task === "anomaly" && options.signs) throw optionError("signs", "needs a label to learn from", "unsupported");
  if (spec) {
    const clash = (["preset", ...PRESET_OPTIONS, "norm", "intercept"] as const).find(
      (key) => options[key] !== undefined,
    );
    if (clash)
      throw new InputError(
        (option) => `a spec is the whole model, so ${option(clash)} cannot go with it; give one or the other`,
        { field: clash },
      );
    if (taskOfSpec(spec) !== (task === "anomaly" ? "classification" : task))
      throw optionError(
        "spec",
        `needs a loss that suits ${task}, such as ${task === "regression" ? "squaredError" : "margin"}`,
      );
  } else {
    const preset = presetOf(options);
    if (PRESETS[preset].task !== task)
      throw optionError(
        "preset",
        `${preset} is for ${PRESETS[preset].task}, and the task is ${task}; change one of them`,
      );
    const other = PRESET_OPTIONS.find((name) => options[name] !== undefined && !takes(preset, name));
    if (other)
      throw new InputError(
        (option) =>
          `the preset ${preset} takes ${PRESET_OPTIONS.filter((name) => takes(preset, name)).join(" and ")}, not ${other}; ` +
          `leave ${option(other)} out or change the preset`,
        { field: other },
      );
    if (options.tail !== undefined && options.epsilon !== undefined)
      throw optionError("epsilon", "has no effect on the worst errors; leave it out, or the tail");
    if (options.c !== undefined && !parameterOf(options))
      throw optionError("c", "has no effect on the worst pairs; leave it out, or the tail");
  }
  const isOfCounts = lossOfFit(options).labels === "counts";
  if (options.exposure !== undefined && !isOfCounts)
    throw optionError("exposure", "needs the preset or the loss poisson");
  if (options.logLabel && isOfCounts)
    throw optionError("logLabel", "cannot go with poisson, whose score is a logarithm already");
}
