// The figures by which a scorecard or a queue of alerts is judged. All follow from one ranking.
import { auc, type Ranking } from "./ranking.js";

export type Interval = readonly [low: number, high: number];

/** A tenth of the rows, counted from the highest scores. */
export interface LiftBand {
  /** The share of the rows in this band and those above it. */
  readonly share: number;
  /** The share of the band that is positive, and that over the share of all rows. */
  readonly rate: number;
  readonly lift: number;
  /** The share of the positive rows that this band and those above it catch. */
  readonly recall: number;
}

/** The intervals are of 95%. */
export interface Gains {
  /** 2·AUC − 1 */
  readonly gini: number;
  readonly giniInterval: Interval;
  /** The Kolmogorov–Smirnov statistic: the most by which a threshold's recall exceeds its false-alarm rate. */
  readonly ks: number;
  readonly ksInterval: Interval;
  readonly lift: readonly LiftBand[];
  /** The share that is positive among the `k` highest scores. */
  readonly precisionAtK?: number;
  readonly k?: number;
}

const BANDS = 10;

function interval(value: number, variance: number, least: number): Interval {
  const reach = 1.96 * Math.sqrt(variance);
  return [Math.max(least, value - reach), Math.min(1, value + reach)];
}

/** The positive weight within the given weight of the highest scores. Rows that tie at the edge count in proportion. */
function hitsInTop({ truePositives, falsePositives, positives }: Ranking, weight: number): number {
  const k = truePositives.findIndex((hits, at) => hits + falsePositives[at] >= weight);
  if (k < 0) return positives;
  const [hits, alarms] = [truePositives[k - 1] ?? 0, falsePositives[k - 1] ?? 0];
  const [newHits, newAlarms] = [truePositives[k] - hits, falsePositives[k] - alarms];
  return hits + (newHits * (weight - hits - alarms)) / (newHits + newAlarms);
}

/** `rows` says how much evidence the weights stand for. `top` is a count of rows, or below 1 a share. */
export function gainsOf(ranking: Ranking, rows: number, top?: number): Gains {
  const { truePositives, falsePositives, positives, negatives } = ranking;
  const total = positives + negatives;
  const [positiveRows, negativeRows] = [(rows * positives) / total, (rows * negatives) / total];
  const area = auc(ranking);
  // The AUC's variance is that of each row's place among the other class (DeLong, DeLong and Clarke-Pearson, 1988).
  let [ofPositives, ofNegatives, ks, ksVariance] = [0, 0, 0 * area, 0];
  for (let k = 0, [recall, alarmRate] = [0, 0]; k < truePositives.length; k++) {
    const [nextRecall, nextAlarmRate] = [truePositives[k] / positives, falsePositives[k] / negatives];
    ofPositives += (nextRecall - recall) * (1 - (alarmRate + nextAlarmRate) / 2 - area) ** 2;
    ofNegatives += (nextAlarmRate - alarmRate) * ((recall + nextRecall) / 2 - area) ** 2;
    [recall, alarmRate] = [nextRecall, nextAlarmRate];
    if (!(recall - alarmRate > ks)) continue;
    ks = recall - alarmRate;
    ksVariance = (recall * (1 - recall)) / positiveRows + (alarmRate * (1 - alarmRate)) / negativeRows;
  }
  // The best of many thresholds is partly lucky. The power is from cube-root asymptotics, and the ½ suits normal scores.
  const ksBias = Math.min(Math.sqrt(ksVariance), (1 / positiveRows + 1 / negativeRows) ** (2 / 3) / 2);
  const hits = Array.from({ length: BANDS + 1 }, (_, band) => hitsInTop(ranking, (band * total) / BANDS));
  const k = top && Math.min(rows, top < 1 ? Math.max(1, Math.round(top * rows)) : top);
  return {
    gini: 2 * area - 1,
    giniInterval: interval(2 * area - 1, 4 * (ofPositives / (positiveRows - 1) + ofNegatives / (negativeRows - 1)), -1),
    ks,
    ksInterval: interval(ks - ksBias, ksVariance, 0),
    lift: hits.slice(1).map((caught, band) => ({
      share: (band + 1) / BANDS,
      rate: (BANDS * (caught - hits[band])) / total,
      lift: (BANDS * (caught - hits[band])) / positives,
      recall: caught / positives,
    })),
    ...(k && { k, precisionAtK: hitsInTop(ranking, (k * total) / rows) / ((k * total) / rows) }),
  };
}
