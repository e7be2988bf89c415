// An amount: its mean, a robust centre, its rate for each unit of exposure, or some of its quantiles.

import { absoluteError, l2, mean, squared } from "../catalogue/index.js";
import { widened } from "../encoders/outliers.js";
import { describeValue, InputError } from "../errors.js";
import { plusScaled } from "../linalg/arrays.js";
import type { Steps } from "../linalg/steps.js";
import { quietly } from "../linalg/steps.js";
import { decisionFunction } from "../solver/score.js";
import { solveInSteps } from "../solver/solve.js";
import { numberFormatOf, numbersOf } from "../table/number-column.js";
import { type Column, cellError, columnOf, type Table } from "../table/table.js";
import type { Labelling } from "./labels.js";
import { type AmountMetrics, measureAmounts } from "./metrics/amounts.js";
import type { Criterion } from "./metrics/criteria.js";
import { outcomesOfRows } from "./metrics/measure.js";
import { centred, massOf, meanOf, quantileOf, robustDeviation } from "./moments.js";
import { type FitOptions, hasCurves, presetOf } from "./options.js";
import type { Head } from "./predictions.js";
import { takes } from "./presets.js";
import { lossOfFit } from "./spec-of.js";
import type { Task, TaskData } from "./task.js";
import type { TrainingSet } from "./training-set.js";

/** In robust deviations: of the label for ε, and of the residuals for δ, where it costs 5% under normal noise. */
const [EPSILON, DELTA] = [0.1, 1.345];

const isOfCounts = (options: FitOptions) => lossOfFit(options).labels === "counts";

/** In increasing order. An interval always has the median too, which is its prediction. */
function quantilesOf(options: FitOptions): number[] | undefined {
  const { quantile } = lossOfFit(options);
  if (quantile === undefined) return undefined;
  const given = [options.quantile ?? quantile].flat();
  return [...new Set(given.length > 1 ? [...given, 0.5] : given)].sort((a, b) => a - b);
}

/** How far the ceiling lies above the largest amount. A straight model may follow a trend, whereas curves end flat. */
const HEADROOM = { curves: 1, straight: 2, most: 10 };

/**
 * An exponential turns one outlying cell into an absurd amount, so it is cut off at the largest amount to expect in ten
 * times the rows. In a Pareto tail, that exceeds the largest by as much as the largest exceeds the tenth (Weissman).
 */
function ceilingOf({ options, truth, weights, exposure, largestAmount = 0 }: TrainingSet): number {
  const top = new Float64Array(10);
  for (let i = 0; i < truth.length; i++) {
    const rate = weights?.[i] === 0 || exposure?.[i] === 0 ? 0 : truth[i] / (exposure?.[i] ?? 1);
    if (rate > top[0]) top.fill(rate, 0, 1).sort();
  }
  const largest = Math.max(top[9], largestAmount);
  const least = HEADROOM[hasCurves(options) ? "curves" : "straight"];
  return widened(0, largest * Math.max(least, Math.min(HEADROOM.most, largest / top[0])))[1] || 1;
}

function headOf(set: TrainingSet): Head {
  const { options, labelling } = set;
  const quantiles = quantilesOf(options);
  const isLog = options.logLabel || isOfCounts(options);
  return {
    task: "regression",
    label: { ...labelling, ...(isLog && { link: "log", ceiling: ceilingOf(set) }), ...(quantiles && { quantiles }) },
  };
}

function amountsOf(table: Table, { column, format }: Labelling, weights?: Float64Array): Float64Array {
  const amounts = numbersOf(table, column, format, "regression needs a number in each row of the label");
  const row = amounts.findIndex((amount, i) => Number.isNaN(amount) && weights?.[i] !== 0);
  if (row >= 0) throw cellError(table, columnOf(table, column), row, "the label is empty; fill it in or drop the row");
  return amounts.map((amount) => amount || 0);
}

/** Refuses amounts that the model cannot have given. */
function checkAmounts({ table, options, labelling, truth, weights, exposure }: TrainingSet): void {
  const refuse = (isBad: (amount: number, row: number) => boolean, complaint: string) => {
    const row = truth.findIndex((amount, i) => weights?.[i] !== 0 && isBad(amount, i));
    if (row >= 0) throw cellError(table, { name: labelling.column }, row, `${truth[row]} ${complaint}`);
  };
  if (options.logLabel) refuse((amount) => amount <= 0, "has no logarithm; use the preset poisson, which takes 0");
  if (isOfCounts(options)) refuse((amount) => amount < 0, "is negative, which no count is; use another preset");
  if (exposure)
    refuse((amount, row) => amount > 0 && exposure[row] === 0, "comes from an exposure of 0; correct one of them");
}

/** The deviation of the residuals, by a rough fit of the median. */
function* residualDeviation(data: TaskData, deviation: number, options: FitOptions): Steps<number> {
  const regularizer = [squared(l2(), 1 / (deviation * massOf(data.weights, data.y.length)))];
  const spec = { loss: absoluteError(), risk: mean(), regularizer, intercept: options.intercept };
  const steps = solveInSteps(data, spec, { tolerance: 1e-3, timeLimit: options.timeLimit && options.timeLimit / 4 });
  const residuals = plusScaled(data.y, -1, decisionFunction(yield* quietly(steps), data.x));
  // A fit with as many columns as rows leaves no residual to go by.
  return Math.max(robustDeviation(residuals, data.weights), 0.01 * deviation);
}

/** Whether a mean of logarithms is fitted, whose exponential falls short of the mean. */
export const restoresMean = (options: FitOptions) => Boolean(options.logLabel) && !lossOfFit(options).link?.polyhedral;

export const regression: Task = {
  readLabel(table, column, weights, options) {
    const { name } = column as Column;
    const format = numberFormatOf(table, name, "regression needs a number in each row of the label");
    const exposure = options.exposure === undefined ? undefined : columnOf(table, options.exposure).name;
    const labelling = { column: name, classes: [], format, ...(exposure !== undefined && { exposure }) };
    const amounts = amountsOf(table, labelling, weights).filter((_, row) => weights?.[row] !== 0);
    if (amounts.every((amount) => amount === amounts[0]))
      throw new InputError(
        `the label column ${describeValue(name)} has ${amounts.length ? `only the value ${amounts[0]}` : "no row with a weight"}, so there is nothing to predict`,
        { code: "data", column: name },
      );
    return labelling;
  },
  truthOf: amountsOf,

  problems: ({ options }) => quantilesOf(options)?.map((level) => `the fit of the quantile ${level}`) ?? ["the fit"],

  dataFor(set, x, _k, rows) {
    checkAmounts(set);
    const all = { ...set, scores: [] };
    const { truth, weights: given, exposure } = rows ? outcomesOfRows(all, rows) : all;
    const logOf = (value: number) => (value > 0 ? Math.log(value) : 0);
    const y = set.options.logLabel ? Float64Array.from(truth, logOf) : Float64Array.from(truth);
    if (!exposure) return { x, y, weights: given };
    // A row without exposure tells nothing.
    const weights = exposure.includes(0) ? exposure.map((time, i) => (time > 0 ? (given?.[i] ?? 1) : 0)) : given;
    return { x, y, weights, offset: exposure.map(logOf) };
  },

  // Each default grows with the label, so a change of its unit changes nothing but the unit of the predictions.
  *parameters({ options }, given, k) {
    if (options.spec) return {};
    const data = given as TaskData;
    const deviation = robustDeviation(data.y, data.weights) || 1;
    const normDegree = (options.norm?.type ?? "l2") === "l2" ? 2 : 1;
    const lossDegree = lossOfFit(options).link?.homogeneous ? 1 : 2;
    const c = isOfCounts(options) ? 1 / (meanOf(data.y, data.weights) || 1) : deviation ** (normDegree - lossDegree);
    const preset = presetOf(options);
    return {
      c: options.c ?? c,
      ...(takes(preset, "nu") && { nu: options.nu ?? 0.5 }),
      ...(takes(preset, "epsilon") && { epsilon: options.epsilon ?? EPSILON * deviation }),
      ...(takes(preset, "delta") && {
        delta: options.delta ?? DELTA * (yield* residualDeviation(data, deviation, options)),
      }),
      ...(takes(preset, "quantile") && { quantile: quantilesOf(options)?.[k] }),
    };
  },

  nullSlopes({ options }, { y, weights, offset }) {
    if (offset) {
      const exposure = Float64Array.from(offset, Math.exp);
      return [centred(plusScaled(y, -meanOf(y, weights) / meanOf(exposure, weights), exposure), weights)];
    }
    const loss = lossOfFit(options).link?.scalar?.loss;
    if (!loss?.kinks) return [centred(y, weights)];
    const halfJump = (loss.slopes[1] - loss.slopes[0]) / 2;
    const centre = quantileOf(y, weights, quantilesOf(options)?.[0] ?? 0.5);
    return [
      centred(
        y.map((amount) => Math.sign(amount - centre) * halfJump),
        weights,
      ),
    ];
  },

  /** The exponential of a mean logarithm falls short of the mean, so b is set to make the training totals agree. */
  afterSolve(result, _spec, data, { options }) {
    if (!restoresMean(options)) return result;
    const { x, y, weights } = data as TaskData;
    const [truth, fitted] = [y, decisionFunction(result, x)].map((logs) => meanOf(logs.map(Math.exp), weights));
    return { ...result, b: result.b - Math.log(truth / fitted) };
  },

  headOf,
  strata: ({ truth }) => ({ classes: [], truth: new Int32Array(truth.length) }),

  measure: measureAmounts,
  criteria({ options }) {
    const own: Criterion[] = quantilesOf(options) ? ["pinball"] : isOfCounts(options) ? ["deviance"] : [];
    return [...own, "rmse", "mae", "r2"];
  },
  judge: (set, criterion, outcomes) => Number(measureAmounts(outcomes, headOf(set))[criterion as keyof AmountMetrics]),

  calibration: {
    isWanted: (options) => Number(quantilesOf(options)?.length) > 1,
    rescales: false,
    ruleOf: () => ({}),
    decide(set, held) {
      const { coverage } = measureAmounts(held, headOf(set));
      return { shifts: held.scores.map(() => 0), ...(coverage !== undefined && { coverage }) };
    },
  },
};
