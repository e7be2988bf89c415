// From scores to predictions, for every task. `risksvm/predict` holds this file, so keep the solver out.
import { type Calibration, classOf, probabilitiesOf } from "./decision/probability.js";
import type { Label, Labelling } from "./labels.js";

export const TASK_NAMES = ["classification", "regression", "anomaly"] as const;
export type TaskName = (typeof TASK_NAMES)[number];

/** The part of a model that comes after its scores. */
export interface Head {
  readonly task: TaskName;
  readonly label: Labelling;
  readonly calibration?: Calibration;
}

/** What the model says of each row. With more than two classes, score and probability are the predicted class's. */
export interface Decisions {
  /** The predicted class, as its place in `classes`. Empty for an amount. */
  readonly classes: Int32Array;
  readonly score: Float64Array;
  readonly probability?: Float64Array;
  /** In regression: the prediction, and with several quantiles each of them. */
  readonly amount?: Float64Array;
  readonly quantiles?: readonly Float64Array[];
}

/** The classifier whose score predicts an amount: among several quantiles, the median's. */
export const centralOf = ({ quantiles = [] }: Labelling) => Math.max(0, quantiles.indexOf(0.5));

/** Under a link, a higher score predicts no more than this one. */
export const highestScore = ({ ceiling = 1e300 }: Labelling) => Math.log(ceiling);

/** A quantile is raised or lowered to its neighbour towards the median, so that none cross. */
function amountsOf(label: Labelling, scores: readonly Float64Array[], exposure?: Float64Array): Decisions {
  const central = centralOf(label);
  const all = [...scores];
  for (let k = central + 1; k < all.length; k++) all[k] = all[k].map((score, i) => Math.max(score, all[k - 1][i]));
  for (let k = central - 1; k >= 0; k--) all[k] = all[k].map((score, i) => Math.min(score, all[k + 1][i]));
  const highest = highestScore(label);
  const amountAt = (score: number, i: number) => Math.exp(Math.min(score, highest)) * (exposure?.[i] ?? 1);
  const quantiles = label.link ? all.map((own) => own.map(amountAt)) : all;
  return {
    classes: new Int32Array(0),
    score: all[central],
    amount: quantiles[central],
    ...(all.length > 1 && { quantiles }),
  };
}

/** The prediction of one row, as a user sees it. */
export const predictionAt = ({ classes }: Labelling, decisions: Decisions, row: number): Label =>
  decisions.amount?.[row] ?? classes[decisions.classes[row]];

export const quantileNames = ({ quantiles = [] }: Labelling) =>
  quantiles.length > 1 ? quantiles.map((level) => `quantile_${level}`) : [];

/** The probability of each class, with one array for each. */
export function classProbabilities(scores: readonly Float64Array[], calibration: Calibration): Float64Array[] {
  const row = new Float64Array(Math.max(2, scores.length));
  const result = Array.from(row, () => new Float64Array(scores[0].length));
  for (let i = 0; i < scores[0].length; i++) {
    probabilitiesOf(scores, i, calibration, row);
    for (let k = 0; k < row.length; k++) result[k][i] = row[k];
  }
  return result;
}

export function decisionsOf(
  { task, label, calibration }: Head,
  scores: readonly Float64Array[],
  exposure?: Float64Array,
): Decisions {
  if (task === "regression") return amountsOf(label, scores, exposure);
  const classes = new Int32Array(scores[0].length).map((_, i) => classOf(scores, i));
  const score = scores.length === 1 ? scores[0] : scores[0].map((_, i) => scores[classes[i]][i]);
  if (!calibration) return { classes, score };
  const row = new Float64Array(Math.max(2, scores.length));
  const probability = score.map(
    (_, i) => probabilitiesOf(scores, i, calibration, row)[scores.length > 1 ? classes[i] : 1],
  );
  return { classes, score, probability };
}

/** The class that each classifier speaks for, or the name of its amount. */
export function outputNames(label: Labelling): readonly Label[] {
  const { classes, column, quantiles = [] } = label;
  if (classes.length > 0) return classes.length > 2 ? classes : [classes[1]];
  return quantiles.length > 1 ? quantileNames(label) : [column];
}
