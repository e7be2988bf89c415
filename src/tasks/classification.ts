// Two classes by one classifier, and more by one for each class against the rest.
import { describeValue, InputError } from "../errors.js";
import { gather } from "../linalg/arrays.js";
import { refitIntercept } from "./decision/refit-intercept.js";
import { afterDecision, checkRule, type DecisionRule, decide } from "./decision/threshold.js";
import { defaultNu } from "./default-nu.js";
import { classCodes, classNamed, findLabelling, type Labelling, labelNotices, targetsOf } from "./labels.js";
import { classCountOf, meanOfDefined, measure, type Outcomes, oneAgainstRest } from "./metrics/measure.js";
import { auc, averagePrecision, rank } from "./metrics/ranking.js";
import { isLabelGuessed, type ModelOptions, presetOf } from "./options.js";
import { PRESETS } from "./presets.js";
import type { Task } from "./task.js";
import type { TrainingSet } from "./training-set.js";

/** More whole numbers than this, in a column that nobody called the label, are likelier ages or counts than classes. */
const MOST_GUESSED_CLASSES = 20;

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

function classTotals({ classes }: Labelling, truth: ArrayLike<number>, weights?: Float64Array): Float64Array {
  const totals = new Float64Array(classes.length);
  for (let i = 0; i < truth.length; i++) totals[truth[i]] += weights?.[i] ?? 1;
  return totals;
}

/** Without a rule in the options, class weights say which errors matter, so they act as the costs. */
function ruleOf({ options, labelling, truth, weights }: TrainingSet): DecisionRule {
  const { costs, targetRecall, targetPrecision } = options;
  checkRule(options, labelling.classes.length);
  if (costs) return { costs: { missed: costs.missed, falseAlarm: costs.falseAlarm } };
  if (targetRecall) return { targetRecall };
  if (targetPrecision) return { targetPrecision };
  if (!options.classWeights || labelling.classes.length > 2) return {};
  const [falseAlarm, missed] = classFactors(options, labelling, 1, classTotals(labelling, truth, weights));
  return { costs: { missed, falseAlarm } };
}

const OF_RANKING = { auc, averagePrecision };

const hasEveryClass = (outcomes: Outcomes) =>
  new Set(outcomes.truth.filter((_, i) => outcomes.weights?.[i] !== 0)).size === classCountOf(outcomes);

export const classification: Task = {
  readLabel(table, column, weights, options) {
    const labelling = findLabelling(table, column.name, weights, options.positive);
    const count = labelling.classes.length;
    if (isLabelGuessed(column, options) && column.words.length === 0 && count > MOST_GUESSED_CLASSES)
      throw new InputError(
        (option) =>
          `${table.source}: the last column, ${describeValue(column.name)}, has ${count} different numbers, which ` +
          `may not be classes; name the label with ${option("label")}`,
        { code: "ambiguous", column: column.name },
      );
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

  *parameters({ options, labelling }, data, _k, specAt) {
    if (PRESETS[presetOf(options)].parameter === "c") return { c: options.c ?? 1 };
    // The classes share the time limit, and each leaves at least half of its share to the fit.
    const timeLimit = options.timeLimit && options.timeLimit / (2 * targetsOf(labelling).length);
    return { nu: options.nu ?? (yield* defaultNu(data, specAt({}), timeLimit)) };
  },
  afterSolve: refitIntercept,

  headOf: ({ labelling }) => ({ task: "classification", label: labelling }),
  strata: ({ labelling, truth }) => ({ classes: labelling.classes.map(String), truth }),

  measure: (outcomes, { calibration }, costs) => measure(outcomes, { calibration, costs }),
  criteria: () => ["auc", "averagePrecision", "accuracy", "logLoss", "brier", "cost"],
  judge({ options: { costs } }, criterion, outcomes, basis = outcomes) {
    if (criterion === "auc" || criterion === "averagePrecision")
      return meanOfDefined(oneAgainstRest(outcomes).map((scored) => OF_RANKING[criterion](rank(scored))));
    if (!hasEveryClass(basis)) return Number.NaN;
    const decision = decide(basis, { costs });
    return measure(afterDecision(outcomes, decision), { ...decision, costs })[criterion] ?? Number.NaN;
  },

  calibration: {
    isWanted: ({ calibrate, costs, targetRecall, targetPrecision }) =>
      Boolean(calibrate) || (costs ?? targetRecall ?? targetPrecision) !== undefined,
    standardises: () => true,
    ruleOf,
    decide: (_set, held, rule) => decide(held, rule),
  },
};
