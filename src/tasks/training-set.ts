// The steps of a fit that come before the solver. Validation and tuning redo the later ones in each fold.

import type { Scaling } from "../encoders/encoder.js";
import { fitInSteps } from "../encoders/fit.js";
import { fitIndexed } from "../encoders/indexed.js";
import { type Ignored, planColumn } from "../encoders/plan.js";
import type { Preparation } from "../encoders/preparation.js";
import type { ColumnPlan } from "../encoders/registry.js";
import { describeValue, InputError } from "../errors.js";
import { gather, range } from "../linalg/arrays.js";
import type { Rows } from "../linalg/rows.js";
import { drain, type Steps } from "../linalg/steps.js";
import type { Data } from "../solver/types.js";
import { numbersOf } from "../table/cells.js";
import { type TableLike, toTable } from "../table/from-values.js";
import { type Column, cellError, columnOf, type Table } from "../table/table.js";
import { classCodes, classNamed, findLabelling, type Labelling, labelNotices } from "./labels.js";
import { checkOptions, type FitOptions, type ModelOptions } from "./options.js";

/** A table, with the part that each column plays. */
export interface TrainingSet {
  readonly table: Table;
  readonly options: FitOptions;
  readonly labelling: Labelling;
  /** Each row's place in `labelling.classes`. */
  readonly truth: Int32Array;
  /** The row weights, without the class weights. */
  readonly weights?: Float64Array;
  readonly plans: readonly ColumnPlan[];
  /** The columns that were found to be of no use. */
  readonly ignored: readonly Ignored[];
}

export function rowWeights(table: Table, name: string): Float64Array {
  const weights = numbersOf(table, name);
  const bad = weights.findIndex((weight) => !(weight >= 0));
  if (bad < 0) return weights;
  const found = Number.isNaN(weights[bad]) ? "missing" : weights[bad];
  throw cellError(table, columnOf(table, name), bad, `the weight is ${found}; give a number of at least 0`);
}

const LABEL_NAME = /^(label|target)$/i;
const isGuessed = ({ name }: { name: string }, { label }: FitOptions) => label === undefined && !LABEL_NAME.test(name);
/** More whole numbers than this, in a column that nobody called the label, are likelier ages or counts than classes. */
const MOST_GUESSED_CLASSES = 20;

/** The label and the possible features, by their names alone. `kind` is set where the options give it. */
export function chooseColumns(table: Table, options: FitOptions) {
  const named = (names: readonly (string | undefined)[] = []) =>
    new Set(names.flatMap((name) => (name === undefined ? [] : [columnOf(table, name)])));
  const [categorical, numeric] = [named(options.categorical), named(options.numeric)];
  const unused = named([options.weights, options.group, options.time, ...(options.ignore ?? [])]);
  const label =
    options.label === undefined
      ? table.columns.findLast((column) => !unused.has(column))
      : columnOf(table, options.label);
  if (!label) throw new InputError(`${table.source} has no column left to be the label`);
  const likelier =
    isGuessed(label, options) && table.columns.find((column) => LABEL_NAME.test(column.name) && !unused.has(column));
  if (likelier)
    throw new InputError(
      `${table.source}: the label could be the last column, ${describeValue(label.name)}, ` +
        `or ${describeValue(likelier.name)}; name it with --label`,
    );
  if (unused.has(label))
    throw new InputError(
      `column ${describeValue(label.name)} is the label, so it cannot be ignored or be the weights, group or time`,
    );
  const kindOf = (column: Column): ColumnPlan["kind"] | undefined =>
    categorical.has(column) ? "category" : numeric.has(column) ? "number" : undefined;
  const features = table.columns.filter((column) => column !== label && !unused.has(column));
  return { label, features: features.map((column) => ({ column, kind: kindOf(column) })) };
}

export function noFeatures(source: string, ignored: readonly Ignored[]): InputError {
  const reasons = ignored.slice(0, 5).map(({ column, reason }) => `; ${describeValue(column)} is ${reason}`);
  const remedy = reasons.length ? ". Name a column in --numeric or --categorical to use it all the same" : "";
  return new InputError(`${source} has no feature to learn from beside the label${reasons.join("")}${remedy}`);
}

/** Checks the options, and chooses the label, the weights and the features. */
export const trainingSetOf = (input: TableLike, options: FitOptions = {}) => drain(trainingSetInSteps(input, options));

export function* trainingSetInSteps(input: TableLike, options: FitOptions): Steps<TrainingSet> {
  checkOptions(options);
  const table = toTable(input);
  if (table.columns.length === 1 && !table.indexed)
    throw new InputError(`${table.source} has only one column; give features and a label, or name the --delimiter`);
  if (table.rowCount === 0) throw new InputError(`${table.source} has no rows to learn from`);
  const { label, features } = chooseColumns(table, options);
  const weights = options.weights === undefined ? undefined : rowWeights(table, options.weights);
  const labelling = findLabelling(table, label.name, weights, options.positive);
  if (isGuessed(label, options) && label.words.length === 0 && labelling.classes.length > MOST_GUESSED_CLASSES)
    throw new InputError(
      `${table.source}: the last column, ${describeValue(label.name)}, has ${labelling.classes.length} different ` +
        "numbers, which may not be classes; name the label with --label",
    );
  for (const notice of labelNotices(label, labelling)) options.onNotice?.(notice);
  const plans: ColumnPlan[] = [];
  const ignored: Ignored[] = [];
  for (const { column, kind } of features) {
    const plan = kind ? ({ column: column.name, kind } as const) : planColumn(table, column, options.dateOrder);
    if ("reason" in plan) ignored.push(plan);
    else plans.push(plan);
    yield;
  }
  if (table.indexed ? table.indexed.values.length === 0 : plans.length === 0) throw noFeatures(table.source, ignored);
  return { table, options, labelling, truth: classCodes(table, labelling, weights), weights, plans, ignored };
}

export const scalingOf = (options: FitOptions): Scaling => ({
  standardise: options.scale !== "none",
  centre: (options.spec ?? options).intercept !== false,
  missingIndicators: options.missingIndicators ?? false,
});

/** Fits the preparation on the given rows, or on all. */
export const fitPreparation = (set: TrainingSet, rows?: Int32Array) => drain(fitPreparationInSteps(set, rows));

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
  return yield* fitInSteps(plans, { table, rows: kept, weights }, scalingOf(options));
}

/** What multiplies the row weights of each class while `target` is told from the rest. `totals` are their sums. */
export function classFactors(
  { classWeights }: ModelOptions,
  labelling: Labelling,
  target: number,
  totals: ArrayLike<number>,
) {
  const factors = new Float64Array(totals.length).fill(1);
  if (classWeights === "balanced") {
    const total = Array.from(totals).reduce((a, b) => a + b);
    factors.fill(total / (2 * (total - totals[target])));
    factors[target] = total / (2 * totals[target]);
  } else
    for (const [label, factor] of Object.entries(classWeights ?? {}))
      factors[classNamed(labelling, label, "classWeights")] = factor;
  return factors;
}

/** The solver's data for class `target` against the rest. `x` holds the given rows, prepared. */
export function dataFor(
  set: TrainingSet,
  x: Rows,
  target: number,
  rows?: Int32Array,
): Data & { y: Float64Array; weights?: Float64Array } {
  const classes = rows ? rows.map((row) => set.truth[row]) : set.truth;
  const y = new Float64Array(classes.length);
  for (let i = 0; i < y.length; i++) y[i] = classes[i] === target ? 1 : -1;
  const given = set.weights && rows ? gather(set.weights, rows) : set.weights;
  if (!set.options.classWeights) return { x, y, weights: given };

  const weights = given?.slice() ?? new Float64Array(y.length).fill(1);
  const totals = new Float64Array(set.labelling.classes.length);
  for (let i = 0; i < y.length; i++) totals[classes[i]] += weights[i];
  const factors = classFactors(set.options, set.labelling, target, totals);
  for (let i = 0; i < y.length; i++) weights[i] *= factors[classes[i]];
  return { x, y, weights };
}
