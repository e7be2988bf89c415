// From scores to a class and to probabilities. With two classes there is one score, and class 1 is the positive one.

/** The log-odds of the positive class are slope·score + offset. With more classes, p_k ∝ exp(slope·score_k). */
export interface Calibration {
  /** Above 0, so that probability never falls as the score rises. */
  readonly slope: number;
  readonly offset: number;
}

/** Of a model whose scores are log-odds as they stand. */
export const IDENTITY: Calibration = { slope: 1, offset: 0 };

/** The class of row i. A tie goes to the positive class, or among many classes to the first. */
export function classOf(scores: readonly Float64Array[], i: number): number {
  if (scores.length === 1) return +(scores[0][i] >= 0);
  let best = 0;
  for (let k = 1; k < scores.length; k++) if (scores[k][i] > scores[best][i]) best = k;
  return best;
}

/** Fills `out`, which has an entry for each class, with the probabilities of row i. */
export function probabilitiesOf(
  scores: readonly Float64Array[],
  i: number,
  { slope, offset }: Calibration,
  out: Float64Array,
): Float64Array {
  if (scores.length === 1) {
    const logOdds = slope * scores[0][i] + offset;
    out[0] = 1 / (1 + Math.exp(logOdds));
    out[1] = 1 / (1 + Math.exp(-logOdds));
    return out;
  }
  const top = scores[classOf(scores, i)][i];
  let total = 0;
  for (let k = 0; k < scores.length; k++) {
    out[k] = Math.exp(slope * (scores[k][i] - top));
    total += out[k];
  }
  for (let k = 0; k < scores.length; k++) out[k] /= total;
  return out;
}
