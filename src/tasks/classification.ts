// Two classes by one classifier, and more by one for each class against the rest.

import type { Spec } from "../catalogue/spec.js";
import { lossOf } from "../catalogue/without-rows.js";
import { gather, sum } from "../linalg/arrays.js";
import type { Steps } from "../linalg/steps.js";
import type { Data } from "../problem/sample.js";
import type { Column } from "../table/table.js";
import { type Calibration, IDENTITY } from "./decision/probability.js";
import { refitIntercept } from "./decision/refit-intercept.js";
import { afterDecision, type DecisionRule, decide, hasRule, ruleFrom } from "./decision/threshold.js";
import { defaultNu } from "./default-nu.js";
import { optionError } from "./fields.js";
import { guardsOf } from "./guards.js";
import { classCodes, classNamed, findLabelling, type Labelling, labelNotices, targetsOf } from "./labels.js";
import {
  hasTwoClasses,
  type Metrics,
  meanOfDefined,
  measure,
  type Outcomes,
  oneAgainstRest,
} from "./metrics/measure.js";
import { auc, averagePrecision, rank } from "./metrics/ranking.js";
import { centred } from "./moments.js";
import type { FitOptions } from "./options.js";
import { type ModelOptions, presetOf } from "./options.js";
import type { PresetParameters } from "./presets.js";
import { PRESETS } from "./presets.js";
import { lossOfFit } from "./spec-of.js";
import type { Task } from "./task.js";
import type { TrainingSet } from "./training-set.js";

/** The factor that class weights give each class by name. It is 1 for the others. */
export function namedFactors(classWeights: Readonly<Record<string, number>>, labelling: Labelling): Float64Array {
  const factors = new Float64Array(labelling.classes.length).fill(1);
  for (const [label, factor] of Object.entries(classWeights))
    factors[classNamed(labelling, label, "classWeights")] = factor;
  return factors;
}

/** What multiplies the row weights of each class while `target` is told from the rest. `totals` are their sums. */
function classFactors({ classWeights = {} }: ModelOptions, labelling: Labelling, target: number, totals: Float64Array) {
  if (classWeights !== "balanced") return namedFactors(classWeights, labelling);
  const total = sum(totals);
  return totals.map((own, k) => total / (2 * (k === target ? own : total - totals[target])));
}

export function classTotals({ classes }: Labelling, truth: ArrayLike<number>, weights?: Float64Array): Float64Array {
  const totals = new Float64Array(classes.length);
  for (let i = 0; i < truth.length; i++) totals[truth[i]] += weights?.[i] ?? 1;
  return totals;
}

/** Without a rule in the options, class weights say which errors matter, so they act as the costs. */
function ruleOf({ options, labelling, truth, weights }: TrainingSet): DecisionRule {
  if (hasRule(options)) return ruleFrom(options, labelling.classes.length, truth.length);
  if (!options.classWeights || labelling.classes.length > 2) return {};
  const [falseAlarm, missed] = classFactors(options, labelling, 1, classTotals(labelling, truth, weights));
  return { costs: { missed, falseAlarm } };
}

const OF_RANKING = { auc, averagePrecision };

/** Whether many classes are fitted in one problem. */
export function isJoint({ options, labelling }: Pick<TrainingSet, "options"> & Partial<TrainingSet>): boolean {
  const { multiclass, spec } = options;
  const count = labelling?.classes.length ?? 0;
  const isOwn = spec !== undefined && lossOf(spec).labels === "classes";
  if (isOwn && (count === 2 || multiclass === "ovr"))
    throw optionError("spec", "has a loss for many classes in one problem; for two at a time, use margin or logLoss");
  if (multiclass === "joint" && lossOfFit(options).riskOfPairs)
    throw optionError("multiclass", "cannot be joint for pairs, which rank one class against the rest; leave it out");
  // Noise has no formula among many scores, and the dual strategy needs a threshold for each.
  const isUsual = !spec && presetOf(options) === "logistic" && !options.noise && options.strategy !== "dual";
  return count > 2 && (isOwn || (multiclass ? multiclass === "joint" : isUsual));
}

/** Whether the scores are log-odds. Class weights and guards tilt the rows, and with them the odds. */
function givesLogits({ options, labelling }: TrainingSet): boolean {
  const isPlain = !options.spec && !options.classWeights && !guardsOf(options) && options.strategy !== "dual";
  return (
    isPlain &&
    presetOf(options) === "logistic" &&
    !options.tail &&
    (labelling.classes.length === 2 || isJoint({ options, labelling }))
  );
}

/** The parameter of the preset. The model's `problems` share the time limit, and each leaves half of its share to the fit. */
export function* costOrNu(options: FitOptions, data: Data, specOf: () => Spec, problems = 1): Steps<PresetParameters> {
  if (options.spec) return {};
  if (PRESETS[presetOf(options)].parameter === "c") return { c: options.c ?? 1 };
  const timeLimit = options.timeLimit && options.timeLimit / (2 * problems);
  return { nu: options.nu ?? (yield* defaultNu(data, specOf(), timeLimit)) };
}

export const classification: Task = {
  readLabel(table, label, weights, options) {
    const column = label as Column;
    const labelling = findLabelling(table, column.name, weights, options.positive, options.categorical);
    for (const notice of labelNotices(column, labelling)) options.onNotice?.(notice);
    return labelling;
  },
  truthOf: classCodes,

  problems: ({ labelling: { classes } }) =>
    classes.length === 2 ? ["the fit"] : classes.map((name) => `the fit of ${JSON.stringify(name)} against the rest`),

  dataFor({ options, labelling, ...set }, x, k, rows) {
    const target = targetsOf(labelling)[k];
    const truth = rows ? gather(set.truth, rows) : set.truth;
    const y = new Float64Array(truth.length);
    for (let i = 0; i < y.length; i++) y[i] = truth[i] === target ? 1 : -1;
    const weights = set.weights && rows ? gather(set.weights, rows) : set.weights;
    if (!options.classWeights) return { x, y, weights };
    const factors = classFactors(options, labelling, target, classTotals(labelling, truth, weights));
    return { x, y, weights: y.map((_, i) => (weights?.[i] ?? 1) * factors[truth[i]]) };
  },

  parameters: ({ options, labelling }, data, _k, specAt) =>
    costOrNu(options, data, () => specAt({}), targetsOf(labelling).length),
  nullSlopes: (_set, { y, weights }) => [
    centred(
      y.map((side) => +(side > 0)),
      weights,
    ),
  ],
  afterSolve: refitIntercept,

  headOf: (set) => ({
    task: "classification",
    label: set.labelling,
    ...(givesLogits(set) && { calibration: IDENTITY }),
  }),
  strata: ({ labelling, truth }) => ({ classes: labelling.classes.map(String), truth }),

  measure: (outcomes, { calibration }, costs) => measure(outcomes, { calibration, costs }),
  criteria: () => ["auc", "averagePrecision", "accuracy", "logLoss", "brier", "cost"],
  judge(set, criterion, outcomes, basis = outcomes) {
    const { costs } = set.options;
    const ranking = criterion === "auc" || criterion === "averagePrecision" ? OF_RANKING[criterion] : undefined;
    const ranked = (scored: Outcomes, calibration?: Calibration) =>
      meanOfDefined(oneAgainstRest(scored, calibration).map((one) => Number(ranking?.(rank(one)))));
    if (ranking && (outcomes.scores.length === 1 || givesLogits(set))) return ranked(outcomes, IDENTITY);
    if (!hasTwoClasses(basis)) return Number.NaN;
    // Rows that calibrate themselves flatter every candidate alike, so then none keeps its own probabilities.
    const decision = decide(basis, { costs }, basis !== outcomes && givesLogits(set));
    const decided = afterDecision(outcomes, decision);
    if (ranking) return ranked(decided, decision.calibration);
    return Number(measure(decided, { ...decision, costs })[criterion as keyof Metrics]);
  },

  calibration: {
    isWanted: (options) => Boolean(options.calibrate) || hasRule(options),
    rescales: true,
    ruleOf,
    decide: (set, held, rule) => decide(held, rule, givesLogits(set)),
  },
};
