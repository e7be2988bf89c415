import { describeValue, InputError } from "../../errors.js";
import { gather, sum } from "../../linalg/arrays.js";
import { leakWarning } from "../../model/decision-description.js";
import { pacer } from "../../pool/pace.js";
import type { TableLike } from "../../table/from-values.js";
import { afterDecision } from "../../tasks/decision/threshold.js";
import type { AnyMetrics, MetricsOf } from "../../tasks/metrics/by-task.js";
import { meanOfDefined, type Outcomes } from "../../tasks/metrics/measure.js";
import { byOutput } from "../../tasks/multiclass.js";
import type { FitOptions } from "../../tasks/options.js";
import type { TaskName } from "../../tasks/predictions.js";
import { taskOf } from "../../tasks/task-of.js";
import { outcomesOn, type TrainingSet, trainingSetInSteps, withTimeLeft } from "../../tasks/training-set.js";
import { leakingColumns } from "../leaks.js";
import { copiesOf } from "./copies.js";
import { makeFolds } from "./folds.js";
import { leaveOneOut } from "./leave-one-out.js";
import { foldsOf, outOfFold, timeText } from "./out-of-fold.js";

/** Counts are over all held-out rows. So are the other metrics, except that with K folds a ranking is judged by fold. */
export type Validation<T extends TaskName = "classification"> = MetricsOf[T] & {
  readonly classes: TrainingSet["labelling"]["classes"];
  readonly folds: number | "loo";
  /** The problems that were solved. */
  readonly fits: number;
  /** Folds in time also tell their first and last moment. */
  readonly byFold?: readonly (MetricsOf[T] & { readonly from?: string | number; readonly to?: string | number })[];
  /** The columns that give the label away on their own. */
  readonly leaks?: readonly string[];
};

/** Judges the model that `fit` would train, on rows that it has not seen. */
export async function validate<T extends TaskName = "classification">(
  table: TableLike,
  options: FitOptions & { readonly task?: T } = {},
): Promise<Validation<T>> {
  const start = Date.now();
  const set = await pacer(options.signal)(trainingSetInSteps(table, options));
  const leaks = leakingColumns(set);
  const found = await (options.folds === "loo" ? byRow : byFold)(withTimeLeft(set, start));
  if (leaks.length > 0) options.onNotice?.(leakWarning(leaks));
  return { classes: set.labelling.classes, ...found, ...(leaks.length > 0 && { leaks }) } as Validation<T>;
}

async function byRow(set: TrainingSet) {
  const task = taskOf(set);
  if (set.options.group !== undefined || set.options.time !== undefined || task.calibration.isWanted(set.options))
    throw new InputError(
      "leave-one-out takes no group, time, calibration, threshold or interval; give a number of folds",
      {
        code: "unsupported",
        field: "folds",
      },
    );
  const strata = task.strata(set);
  const { foldOf } = makeFolds({ ...strata, weights: set.weights }, { count: 2 });
  const lone = foldOf.findIndex((fold, row) => fold < 0 && set.weights?.[row] !== 0);
  if (lone >= 0)
    throw new InputError(
      `the class ${describeValue(strata.classes[strata.truth[lone]])} has only 1 row, which cannot be left out; use folds`,
      { code: "data", field: "folds" },
    );
  // Copies of a row leave together, as one row with the weight of them all.
  const copies = copiesOf(set);
  const weights = copies && new Float64Array(copies.length);
  if (weights) for (const [row, first] of copies.entries()) weights[first] += set.weights?.[row] ?? 1;
  const start = Date.now();
  const scores: Float64Array[] = [];
  let fits = 0;
  for (const k of task.problems(set).keys()) {
    const leftOut = await leaveOneOut(withTimeLeft({ ...set, weights: weights ?? set.weights }, start), k);
    for (const own of byOutput(leftOut.scores, leftOut.scores.length / set.truth.length))
      scores.push(copies ? gather(own, copies) : own);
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
  if (rule && held.folds.length < 2)
    throw new InputError(
      "a fold is calibrated on the others, and only one was fitted; give more time or more periods",
      {
        code: "fit",
      },
    );
  const head = task.headOf(set);
  const judged = held.folds.map((fold) => {
    const { own, others } = held.of(fold);
    // A fold has no say in its own probabilities or threshold.
    const decision = rule && decide(set, others, rule);
    const outcomes = decision ? afterDecision(own, decision) : own;
    const period = folds.periods?.[fold];
    const dates = period && { from: timeText(set, period.from), to: timeText(set, period.to) };
    return { outcomes, metrics: { ...dates, ...task.measure(outcomes, { ...head, ...decision }, set.options.costs) } };
  });
  const byFold = judged.map(({ metrics }) => metrics);
  const overall = task.measure(joined(judged.map(({ outcomes }) => outcomes)), head, set.options.costs);
  return {
    folds: byFold.length,
    fits: byFold.length * task.problems(set).length,
    ...overall,
    ...meansOf(byFold),
    byFold,
  };
}

function joined(parts: readonly Outcomes[]): Outcomes {
  const all = (of: (part: Outcomes) => Iterable<number> | undefined) =>
    Float64Array.from(parts.flatMap((part) => [...(of(part) ?? [])]));
  const [{ scores, weights, exposure }] = parts;
  return {
    scores: scores.map((_, k) => all((part) => part.scores[k])),
    truth: all((part) => part.truth),
    weights: weights && all((part) => part.weights),
    exposure: exposure && all((part) => part.exposure),
  };
}

/** The folds' scores need not share a scale or a calibration, so the metrics that depend on those are averaged. */
function meansOf(parts: readonly AnyMetrics[]): Partial<AnyMetrics> {
  const masses = parts.map((part) => sum(part.confusion?.flat() ?? []));
  const mean = (name: keyof AnyMetrics) => meanOfDefined(parts.map((part) => Number(part[name])));
  const weighted = (name: keyof AnyMetrics) =>
    sum(parts.map((part, k) => masses[k] * Number(part[name]))) / sum(masses);
  const each = { auc: mean, averagePrecision: mean, logLoss: weighted, brier: weighted, meanProbability: weighted };
  return Object.fromEntries(
    Object.entries(each).flatMap(([name, of]) => (name in parts[0] ? [[name, of(name as keyof AnyMetrics)]] : [])),
  );
}
