// From scores to predictions, for every task. `risksvm/predict` holds this file, so keep the solver out.
import { type Calibration, classOf, probabilitiesOf } from "./decision/probability.js";
import type { Labelling } from "./labels.js";

export const TASK_NAMES = ["classification"] as const;
export type TaskName = (typeof TASK_NAMES)[number];

/** The part of a model that comes after its scores. */
export interface Head {
  readonly task: TaskName;
  readonly label: Labelling;
  readonly calibration?: Calibration;
}

/** What the model says of each row. With more than two classes, score and probability are the predicted class's. */
export interface Decisions {
  /** The predicted class, as its place in `classes`. */
  readonly classes: Int32Array;
  readonly score: Float64Array;
  readonly probability?: Float64Array;
}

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

export function decisionsOf({ calibration }: Head, scores: readonly Float64Array[]): Decisions {
  const classes = new Int32Array(scores[0].length).map((_, i) => classOf(scores, i));
  const score = scores.length === 1 ? scores[0] : scores[0].map((_, i) => scores[classes[i]][i]);
  if (!calibration) return { classes, score };
  const row = new Float64Array(Math.max(2, scores.length));
  const probability = score.map(
    (_, i) => probabilitiesOf(scores, i, calibration, row)[scores.length > 1 ? classes[i] : 1],
  );
  return { classes, score, probability };
}
