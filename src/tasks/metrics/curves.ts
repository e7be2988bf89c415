// Curves to draw. Their size does not grow with the rows.

import { increasingOrder } from "../../linalg/order.js";
import { massOf } from "../moments.js";
import type { Ranking, Scored } from "./ranking.js";

/** What follows from calling the rows that score at least `cut` positive. */
export interface OperatingPoint {
  readonly cut: number;
  readonly recall: number;
  readonly falseAlarmRate: number;
  readonly precision: number;
  /** Shares of all the weight. The cost per row is their sum, each times its cost. */
  readonly missed: number;
  readonly falseAlarms: number;
}

/**
 * At most `limit` points for the ROC, precision-recall and cost curves, from the highest cut to the lowest, evenly
 * spaced along the ROC curve. The point that calls nothing positive is left out.
 */
export function operatingPoints(ranking: Ranking, limit = 200): OperatingPoint[] {
  const { cuts, truePositives, falsePositives, positives, negatives } = ranking;
  const total = positives + negatives;
  const points: OperatingPoint[] = [];
  let lastStep = -1;
  for (let k = 0; k < cuts.length; k++) {
    const recall = truePositives[k] / positives;
    const falseAlarmRate = falsePositives[k] / negatives;
    const step = Math.floor((((recall || 0) + (falseAlarmRate || 0)) / 2) * (limit - 1));
    if (step === lastStep && cuts.length > limit) continue;
    lastStep = step;
    points.push({
      cut: cuts[k],
      recall,
      falseAlarmRate,
      precision: truePositives[k] / (truePositives[k] + falsePositives[k]),
      missed: (positives - truePositives[k]) / total,
      falseAlarms: falsePositives[k] / total,
    });
  }
  return points;
}

export interface ReliabilityBin {
  readonly meanProbability: number;
  /** The share of the bin that is positive. */
  readonly rate: number;
  readonly weight: number;
}

/** Probability against outcome, in bins of about equal weight. `scores` holds the probabilities. */
export function reliability({ scores, y, weights }: Scored, count = 10): ReliabilityBin[] {
  const total = massOf(weights, scores.length);
  const bins = Array.from({ length: count }, () => ({ expected: 0, positives: 0, weight: 0 }));
  let [below, previous, bin] = [0, Number.NaN, bins[0]];
  for (const i of increasingOrder(scores)) {
    const weight = weights ? weights[i] : 1;
    // Equal probabilities share a bin, so the order of the rows does not matter.
    if (scores[i] !== previous) bin = bins[Math.min(count - 1, Math.floor((count * below) / total))];
    previous = scores[i];
    below += weight;
    bin.weight += weight;
    bin.expected += weight * scores[i];
    if (y[i] > 0) bin.positives += weight;
  }
  return bins
    .filter(({ weight }) => weight > 0)
    .map(({ expected, positives, weight }) => ({
      meanProbability: expected / weight,
      rate: positives / weight,
      weight,
    }));
}
