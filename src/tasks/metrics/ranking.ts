// How well scores order the rows, whatever the threshold.
import { increasingOrder } from "../../linalg/order.js";

/** Scores with the truth. A row may stand for many, such as a bin of a histogram, through its weight. */
export interface Scored {
  readonly scores: Float64Array;
  /** Above 0 for a positive row. */
  readonly y: ArrayLike<number>;
  readonly weights?: ArrayLike<number>;
}

/** Entry k tells what happens when the rows that score at least `cuts[k]` are called positive. The cuts fall. */
export interface Ranking {
  readonly cuts: Float64Array;
  readonly truePositives: Float64Array;
  readonly falsePositives: Float64Array;
  readonly positives: number;
  readonly negatives: number;
}

/** Ranks the rows of positive weight. A NaN score makes the totals NaN, and with them every metric. */
export function rank({ scores, y, weights }: Scored): Ranking {
  const hasNaN = scores.includes(Number.NaN);
  const order = hasNaN ? new Int32Array(0) : increasingOrder(scores);
  const [cuts, truePositives, falsePositives] = [0, 1, 2].map(() => new Float64Array(order.length));
  let positives = hasNaN ? Number.NaN : 0;
  let negatives = positives;
  let last = -1;
  for (let k = order.length - 1; k >= 0; k--) {
    const i = order[k];
    const weight = weights ? weights[i] : 1;
    if (weight === 0) continue;
    if (y[i] > 0) positives += weight;
    else negatives += weight;
    if (last < 0 || scores[i] !== cuts[last]) cuts[++last] = scores[i];
    truePositives[last] = positives;
    falsePositives[last] = negatives;
  }
  return {
    cuts: cuts.subarray(0, last + 1),
    truePositives: truePositives.subarray(0, last + 1),
    falsePositives: falsePositives.subarray(0, last + 1),
    positives,
    negatives,
  };
}

/** The chance that a positive row outscores a negative one, with ties as a half. NaN without both classes. */
export function auc({ truePositives, falsePositives, positives, negatives }: Ranking): number {
  let area = 0;
  for (let k = 0, hits = 0, alarms = 0; k < truePositives.length; hits = truePositives[k], alarms = falsePositives[k++])
    area += (falsePositives[k] - alarms) * ((truePositives[k] + hits) / positives);
  return positives > 0 && negatives > 0 ? Math.min(1, area / negatives / 2) : Number.NaN;
}

/** Σ precision × rise in recall, without interpolation. NaN without a positive row. */
export function averagePrecision({ truePositives, falsePositives, positives }: Ranking): number {
  let area = 0;
  for (let k = 0, hits = 0; k < truePositives.length; hits = truePositives[k++])
    area += (truePositives[k] - hits) * (truePositives[k] / (truePositives[k] + falsePositives[k]));
  return area / positives;
}
