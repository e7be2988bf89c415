// The steps of a fit that come before the solver. Validation and tuning redo the later ones in each fold.

import { calendarPlans } from "../encoders/calendar.js";
import type { Scaling } from "../encoders/encoder.js";
import { fitInSteps } from "../encoders/fit.js";
import { fitIndexed } from "../encoders/indexed.js";
import { type Ignored, type PlanOptions, planColumn } from "../encoders/plan.js";
import type { Preparation } from "../encoders/preparation.js";
import type { ColumnPlan } from "../encoders/registry.js";
import { describeValue, InputError } from "../errors.js";
import { range } from "../linalg/arrays.js";
import { drain, type Steps } from "../linalg/steps.js";
import { type TableLike, toTable } from "../table/from-values.js";
import { nameKey } from "../table/names.js";
import { type Column, columnOf, columnsAt, type Table } from "../table/table.js";
import { checkOptions, parseOptions } from "./check-options.js";
import { inferTask } from "./infer-task.js";
import type { Labelling } from "./labels.js";
import type { Outcomes, Truth } from "./metrics/measure.js";
import { outcomesOfRows } from "./metrics/measure.js";
import { type FitOptions, hasCurves, isLabelGuessed, LABEL_NAME, taskNamedBy } from "./options.js";
import { taskOf } from "./task-of.js";
import { exposureOf, rowWeights } from "./weights.js";

/** A table, with the part that each column plays. */
export interface TrainingSet {
  readonly table: Table;
  readonly options: FitOptions;
  readonly labelling: Labelling;
  readonly truth: Truth;
  /** The row weights, without the class weights. */
  readonly weights?: Float64Array;
  readonly exposure?: Float64Array;
  readonly plans: readonly ColumnPlan[];
  /** The columns that were found to be of no use. */
  readonly ignored: readonly Ignored[];
  /** If the table is a sample: the largest amount of all rows, for each unit of any exposure. */
  readonly largestAmount?: number;
  /** The seconds beyond its time limit that are kept for later work. */
  readonly reserve?: number;
}

/** The label and the possible features, by their names alone. `kind` is set where the options give it. */
export function chooseColumns(table: Table, options: FitOptions) {
  const named = (names: readonly (string | undefined)[] = []) =>
    new Set(names.flatMap((name) => (name === undefined ? [] : columnsAt(table, name))));
  const [categorical, numeric, text] = [options.categorical, options.numeric, options.text].map((names) =>
    named(names),
  );
  const unused = named([options.weights, options.exposure, options.group, options.time, ...(options.ignore ?? [])]);
  const spare = table.columns.filter((column) => !unused.has(column));
  // Anomalies need no label, but a column that is called one must not be learned from.
  const needsLabel = taskNamedBy(options) !== "anomaly";
  const guess = needsLabel ? spare.at(-1) : spare.find(({ name }) => LABEL_NAME.test(name));
  const label = options.label === undefined ? guess : columnOf(table, options.label);
  if (!label && needsLabel)
    throw new InputError(`${table.source} has no column left to be the label`, { code: "data" });
  const likelier = label && isLabelGuessed(label, options) && spare.find(({ name }) => LABEL_NAME.test(name));
  if (label && likelier)
    throw new InputError(
      (option) =>
        `${table.source}: the label could be the last column, ${describeValue(label.name)}, ` +
        `or ${describeValue(likelier.name)}; name it with ${option("label")}`,
      { code: "ambiguous", field: "label" },
    );
  if (label && unused.has(label))
    throw new InputError(
      `column ${describeValue(label.name)} is the label, so it cannot be ignored or be the weights, exposure, group or time`,
      { field: "label" },
    );
  const kindOf = (column: Column): PlanOptions["kind"] =>
    categorical.has(column) ? "category" : numeric.has(column) ? "number" : text.has(column) ? "text" : undefined;
  const wanted = options.features ? named(options.features) : new Set(table.columns);
  const features = table.columns.filter((column) => column !== label && wanted.has(column) && !unused.has(column));
  return { label, features: features.map((column) => ({ column, kind: kindOf(column) })) };
}

export function noFeatures(source: string, ignored: readonly Ignored[]): InputError {
  const reasons = ignored.slice(0, 5).map(({ column, reason }) => `; ${describeValue(column)} is ${reason}`);
  return new InputError(
    (option) =>
      `${source} has no feature to learn from beside the label${reasons.join("")}` +
      (reasons.length
        ? `. Name a column in ${option("numeric")}, ${option("categorical")} or ${option("text")} to use it all the same`
        : ""),
    { code: "data" },
  );
}

/** The options, checked, with the task that they or the label imply. */
export function withTask(given: FitOptions, table: Table, label?: Column): FitOptions {
  const task = taskNamedBy(given) ?? inferTask(table, label as Column, given);
  const needsKernel = task === "anomaly" && !given.spec && !given.kernel && !given.kernels;
  const options: FitOptions = { ...given, task, ...(needsKernel && { kernel: "rbf" }) };
  checkOptions(options);
  return options;
}

/** Checks the options, and chooses the label, the weights and the features. */
export const trainingSetOf = (input: TableLike, options: FitOptions = {}) => drain(trainingSetInSteps(input, options));

export function* trainingSetInSteps(input: TableLike, given: FitOptions): Steps<TrainingSet> {
  parseOptions(given);
  const table = toTable(input, (path) => !given.ignore?.includes(path));
  if (table.columns.length === 1 && !table.indexed && taskNamedBy(given) !== "anomaly")
    throw new InputError(
      (option) => `${table.source} has only one column; give features and a label, or name the ${option("delimiter")}`,
      { code: "data" },
    );
  if (table.rowCount === 0) throw new InputError(`${table.source} has no rows to learn from`, { code: "data" });
  const { label, features } = chooseColumns(table, given);
  const options = withTask(given, table, label);
  const weights = options.weights === undefined ? undefined : rowWeights(table, options.weights);
  const task = taskOf({ options });
  const labelling = task.readLabel(table, label, weights, options);
  const plans: ColumnPlan[] = [];
  const ignored: Ignored[] = [];
  for (const { column, kind } of features) {
    const plan = planColumn(table, column, { ...options, kind, weights });
    if ("reason" in plan) ignored.push(plan);
    else plans.push(plan);
    yield;
  }
  if (table.indexed ? table.indexed.values.length === 0 : plans.length === 0) throw noFeatures(table.source, ignored);
  return {
    table,
    options,
    labelling,
    truth: task.truthOf(table, labelling, weights),
    weights,
    exposure: exposureOf(labelling, table),
    plans,
    ignored,
  };
}

export const scalingOf = (options: FitOptions): Scaling => ({
  standardise: options.scale !== "none",
  centre: (options.spec ?? options).intercept !== false,
  missingIndicators: options.missingIndicators ?? false,
});

/** Fits the preparation on the given rows, or on all. */
export function* fitPreparationInSteps(
  { table, options, plans, weights }: TrainingSet,
  rows?: Int32Array,
): Steps<Preparation> {
  const given = rows ?? range(0, table.rowCount);
  const kept = weights ? given.filter((row) => weights[row] > 0) : given;
  if (table.indexed)
    return {
      features: [],
      indexed: fitIndexed(table, table.indexed, options.scale === "standard" ? kept : undefined, weights),
    };
  // A sign holds for the whole effect of a column, which a cycle would break.
  const signed = Object.keys(options.signs ?? {}).map(nameKey);
  const withParts = plans.flatMap((plan): ColumnPlan[] =>
    (options.dateParts ?? hasCurves(options)) && plan.kind === "date" && !signed.includes(nameKey(plan.column))
      ? [plan, ...calendarPlans(table, plan)]
      : [plan],
  );
  return yield* fitInSteps(withParts, { table, rows: kept, weights }, scalingOf(options));
}

/** The same rows under other options. */
export const withOptions = (set: TrainingSet, options: FitOptions): TrainingSet => ({
  ...set,
  options: { ...set.options, ...options },
});

/** The truth of the given rows, or of all, beside their scores. */
export const outcomesOn = (
  { truth, weights, exposure }: TrainingSet,
  scores: readonly Float64Array[],
  rows?: Int32Array,
): Outcomes => ({
  ...(rows ? outcomesOfRows({ scores: [], truth, weights, exposure }, rows) : { truth, weights, exposure }),
  scores,
});

/** The table's columns that are learned from. */
export const featureColumns = ({ table, plans }: TrainingSet): Column[] => [
  ...new Set(plans.map(({ column }) => columnOf(table, column))),
];

/** The set with a share of what is left of its time limit, which began at `start`, by `Date.now`. */
export function withTimeLeft(set: TrainingSet, start: number, share = 1): TrainingSet {
  const { timeLimit } = set.options;
  if (timeLimit === undefined) return set;
  const left = Math.max(1e-6, timeLimit - (Date.now() - start) / 1000);
  return { ...withOptions(set, { timeLimit: share * left }), reserve: (set.reserve ?? 0) + (1 - share) * left };
}
