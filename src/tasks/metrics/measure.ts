import { gather, sum } from "../../linalg/arrays.js";
import { type Calibration, classOf, probabilitiesOf } from "../decision/probability.js";
import { classProbabilities } from "../predictions.js";
import { auc, averagePrecision, rank, type Scored } from "./ranking.js";

/** Each row's class, counted from 0, or its amount. */
export type Truth = Int32Array | Float64Array;

/** Scores beside the truth, for any number of classes. */
export interface Outcomes {
  /** One vector for two classes, of which class 1 is the positive one; otherwise one for each class. */
  readonly scores: readonly Float64Array[];
  readonly truth: Truth;
  /** Row weights, never class weights. */
  readonly weights?: Float64Array;
  readonly exposure?: Float64Array;
}

export interface Costs {
  /** The cost of calling a positive row negative. */
  readonly missed: number;
  /** The cost of calling a negative row positive. */
  readonly falseAlarm: number;
}

/** Everything but `rows` and `errors` is weighted. What the rows cannot define, such as an AUC of one class, is NaN. */
export interface Metrics {
  /** The rows of positive weight. */
  readonly rows: number;
  /** How many of them got the wrong class. */
  readonly errors: number;
  readonly accuracy: number;
  /** The mean recall of the classes that occur. */
  readonly balancedAccuracy: number;
  /** With many classes, the mean over those that occur, each against the rest. So is `averagePrecision`. */
  readonly auc: number;
  readonly averagePrecision: number;
  /** confusion[true class][predicted class] */
  readonly confusion: number[][];
  /** With two classes: of the positive one. `rate` is its true share. */
  readonly precision?: number;
  readonly recall?: number;
  readonly rate?: number;
  /** With probabilities. With many classes, `brier` adds up the squared errors of all of them. */
  readonly logLoss?: number;
  readonly brier?: number;
  readonly meanProbability?: number;
  /** With costs: the mean per row. */
  readonly cost?: number;
}

export function meanOfDefined(values: readonly number[]): number {
  const defined = values.filter((value) => !Number.isNaN(value));
  return sum(defined) / defined.length;
}

export const classCountOf = ({ scores }: Outcomes) => Math.max(2, scores.length);

export const hasTwoClasses = ({ truth, weights }: Outcomes) =>
  new Set(weights ? truth.filter((_, i) => weights[i] > 0) : truth).size >= 2;

/** Each score less the highest of the others, which is what its log-odds tend to as the probabilities sharpen. */
function leadsOf(scores: readonly Float64Array[]): Float64Array[] {
  const best = scores[0].map((_, i) => classOf(scores, i));
  const second = best.map((k, i) => scores.reduce((top, own, l) => (l === k ? top : Math.max(top, own[i])), -Infinity));
  return scores.map((own, k) => own.map((score, i) => score - (best[i] === k ? second[i] : scores[best[i]][i])));
}

/** Each class against the rest. Among many, a score means little without the others, so rows rank by probability. */
export function oneAgainstRest({ scores, truth, weights }: Outcomes, calibration?: Calibration): Scored[] {
  if (scores.length === 1) return [{ scores: scores[0], y: truth, weights }];
  const ranked = calibration ? classProbabilities(scores, calibration) : leadsOf(scores);
  return ranked.map((own, k) => ({ scores: own, y: truth.map((of) => +(of === k)), weights }));
}

export function measure(outcomes: Outcomes, use: { calibration?: Calibration; costs?: Costs } = {}): Metrics {
  const { scores, truth, weights } = outcomes;
  const count = classCountOf(outcomes);
  const confusion = Array.from({ length: count }, () => new Array<number>(count).fill(0));
  let [rows, errors] = [0, 0];
  for (let i = 0; i < truth.length; i++) {
    const weight = weights ? weights[i] : 1;
    if (weight === 0) continue;
    const predicted = classOf(scores, i);
    confusion[truth[i]][predicted] += weight;
    rows++;
    if (predicted !== truth[i]) errors++;
  }
  const mass = sum(confusion.map(sum));
  const rankings = oneAgainstRest(outcomes, use.calibration).map(rank);
  const [[, falseAlarms], [missed]] = confusion;
  return {
    rows,
    errors,
    ...ratesOf(confusion),
    auc: meanOfDefined(rankings.map(auc)),
    averagePrecision: meanOfDefined(rankings.map(averagePrecision)),
    ...(use.calibration && probabilityMetrics(outcomes, use.calibration, mass)),
    ...(count === 2 && use.costs && { cost: (use.costs.missed * missed + use.costs.falseAlarm * falseAlarms) / mass }),
    confusion,
  };
}

/** The metrics that follow from a confusion matrix. */
export function ratesOf(confusion: readonly (readonly number[])[]) {
  const masses = confusion.map(sum);
  const mass = sum(masses);
  const [[, falseAlarms], [, hits]] = confusion;
  return {
    accuracy: sum(confusion.map((row, k) => row[k])) / mass,
    balancedAccuracy: meanOfDefined(confusion.map((row, k) => row[k] / masses[k])),
    ...(masses.length === 2 && {
      precision: hits / (hits + falseAlarms),
      recall: hits / masses[1],
      rate: masses[1] / mass,
    }),
  };
}

function probabilityMetrics(outcomes: Outcomes, calibration: Calibration, mass: number) {
  const { scores, truth, weights } = outcomes;
  const p = new Float64Array(classCountOf(outcomes));
  let [logLoss, brier, meanProbability] = [0, 0, 0];
  for (let i = 0; i < truth.length; i++) {
    const share = (weights ? weights[i] : 1) / mass;
    probabilitiesOf(scores, i, calibration, p);
    logLoss -= share * Math.log(Math.max(p[truth[i]], Number.EPSILON));
    for (let k = 0; k < p.length; k++) brier += share * (p[k] - +(k === truth[i])) ** 2;
    meanProbability += share * p[1];
  }
  return p.length === 2 ? { logLoss, brier: brier / 2, meanProbability } : { logLoss, brier };
}

/** The outcomes of some rows. */
export function outcomesOfRows({ scores, truth, weights, exposure }: Outcomes, rows: Int32Array): Outcomes {
  return {
    scores: scores.map((own) => gather(own, rows)),
    truth: gather(truth, rows),
    weights: weights && gather(weights, rows),
    exposure: exposure && gather(exposure, rows),
  };
}
