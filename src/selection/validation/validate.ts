import { describeValue, InputError } from "../../errors.js";
import { leakWarning } from "../../model/decision-account.js";
import { pacer } from "../../pool/pace.js";
import type { TableLike } from "../../table/from-values.js";
import { afterDecision } from "../../tasks/decision/threshold.js";
import { type Metrics, meanOfDefined, ratesOf } from "../../tasks/metrics/measure.js";
import type { FitOptions } from "../../tasks/options.js";
import { taskOf } from "../../tasks/task-of.js";
import { outcomesOn, type TrainingSet, trainingSetInSteps, withTimeLeft } from "../../tasks/training-set.js";
import { leakingColumns } from "../leaks.js";
import { copiesOf } from "./copies.js";
import { makeFolds } from "./folds.js";
import { leaveOneOut } from "./leave-one-out.js";
import { foldsOf, outOfFold, timeText } from "./out-of-fold.js";

/** Counts are over all held-out rows. So are the other metrics, except that with K folds a ranking is judged by fold. */
export interface Validation extends Metrics {
  readonly classes: TrainingSet["labelling"]["classes"];
  readonly folds: number | "loo";
  /** The problems that were solved. */
  readonly fits: number;
  /** Folds in time also tell their first and last moment. */
  readonly byFold?: readonly (Metrics & { readonly from?: string | number; readonly to?: string | number })[];
  /** The columns that give the label away on their own. */
  readonly leaks?: readonly string[];
}

/** Judges the model that `fit` would train, on rows that it has not seen. */
export async function validate(table: TableLike, options: FitOptions = {}): Promise<Validation> {
  const start = Date.now();
  const set = await pacer(options.signal)(trainingSetInSteps(table, options));
  const leaks = leakingColumns(set);
  const found = await (options.folds === "loo" ? byRow : byFold)(withTimeLeft(set, start));
  if (leaks.length > 0) options.onNotice?.(leakWarning(leaks));
  return { classes: set.labelling.classes, ...found, ...(leaks.length > 0 && { leaks }) };
}

async function byRow(set: TrainingSet) {
  const task = taskOf(set);
  if (set.options.group !== undefined || set.options.time !== undefined || task.calibration.isWanted(set.options))
    throw new InputError("leave-one-out takes no group, time, calibration or threshold; give a number of folds", {
      code: "unsupported",
      field: "folds",
    });
  const strata = task.strata(set);
  const { foldOf } = makeFolds({ ...strata, weights: set.weights }, { count: 2 });
  const lone = foldOf.findIndex((fold, row) => fold < 0 && set.weights?.[row] !== 0);
  if (lone >= 0)
    throw new InputError(
      `the class ${describeValue(strata.classes[strata.truth[lone]])} has only 1 row, which cannot be left out; use folds`,
      { code: "data", field: "folds" },
    );
  if (copiesOf(set))
    set.options.onNotice?.("some rows are copies of others, which flatters leave-one-out; folds keep them together");
  const start = Date.now();
  const scores: Float64Array[] = [];
  let fits = 0;
  for (const k of task.problems(set).keys()) {
    const leftOut = await leaveOneOut(withTimeLeft(set, start), k);
    scores.push(leftOut.scores);
    fits += leftOut.fits;
  }
  return { folds: "loo" as const, fits, ...task.measure(outcomesOn(set, scores), task.headOf(set)) };
}

async function byFold(set: TrainingSet) {
  const task = taskOf(set);
  const { isWanted, ruleOf, decide } = task.calibration;
  const rule = isWanted(set.options) ? ruleOf(set) : undefined;
  const folds = foldsOf(set);
  const held = await outOfFold(set, folds, "validating", rule ? undefined : "raw");
  const head = task.headOf(set);
  const parts = held.folds.map((fold) => {
    const { own, others } = held.of(fold);
    if (!rule) return task.measure(own, head);
    // A fold has no say in its own probabilities or threshold.
    const decision = decide(set, others, rule);
    return task.measure(afterDecision(own, decision), { ...head, ...decision }, set.options.costs);
  });
  const dated = parts.map((part, k) => {
    const period = folds.periods?.[held.folds[k]];
    return period ? { from: timeText(set, period.from), to: timeText(set, period.to), ...part } : part;
  });
  return { folds: parts.length, fits: parts.length * task.problems(set).length, ...pooled(parts), byFold: dated };
}

/** The scores of different models need not share a scale, so their rankings are averaged, not merged. */
function pooled(parts: readonly Metrics[]): Metrics {
  const total = (value: (part: Metrics) => number) => parts.reduce((sum, part) => sum + value(part), 0);
  const confusion = parts[0].confusion.map((row, k) => row.map((_, l) => total((part) => part.confusion[k][l])));
  const massOf = (part: Metrics) => part.confusion.flat().reduce((a, b) => a + b);
  const means = (["logLoss", "brier", "meanProbability", "cost"] as const)
    .filter((name) => name in parts[0])
    .map((name) => [name, total((part) => massOf(part) * Number(part[name])) / total(massOf)]);
  return {
    rows: total((part) => part.rows),
    errors: total((part) => part.errors),
    ...ratesOf(confusion),
    auc: meanOfDefined(parts.map((part) => part.auc)),
    averagePrecision: meanOfDefined(parts.map((part) => part.averagePrecision)),
    ...Object.fromEntries(means),
    confusion,
  };
}
