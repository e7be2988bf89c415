// The likelihoods under which smoothness is chosen. Each has its canonical link, so the gradient of a row's loss is the
// mean less the target, and its curvature is the variance.

export interface Targets {
  readonly likelihood: "binomial" | "multinomial" | "normal" | "poisson";
  /** The scores of a row: one for each class if there are more than two, and else one. */
  readonly outputs: number;
  /** A class counted from 0, or an amount. */
  readonly y: Float64Array;
  readonly weights: Float64Array;
  readonly offset?: Float64Array;
}

/** Output k of row i stands at k·stride + i. The residuals and variances are times the row's weight. */
export interface RowValues {
  readonly stride: number;
  readonly scores: Float64Array;
  readonly means: Float64Array;
  readonly residuals: Float64Array;
  readonly variances: Float64Array;
}

/** Fills in the first `count` rows from their scores, and gives their summed loss. */
type Likelihood = (targets: Targets, rows: RowValues, count: number) => number;

export const LIKELIHOODS: Record<Targets["likelihood"], Likelihood> = {
  normal({ y, weights }, { scores, residuals, variances }, count) {
    let loss = 0;
    for (let i = 0; i < count; i++) {
      residuals[i] = weights[i] * (y[i] - scores[i]);
      variances[i] = weights[i];
      loss += (residuals[i] * (y[i] - scores[i])) / 2;
    }
    return loss;
  },

  poisson({ y, weights }, { scores, residuals, variances }, count) {
    let loss = 0;
    for (let i = 0; i < count; i++) {
      const mean = Math.exp(scores[i]);
      residuals[i] = weights[i] * (y[i] - mean);
      variances[i] = weights[i] * mean;
      loss += weights[i] * (mean - y[i] + (y[i] > 0 ? y[i] * (Math.log(y[i]) - scores[i]) : 0));
    }
    return loss;
  },

  binomial({ y, weights }, { scores, residuals, variances }, count) {
    let loss = 0;
    for (let i = 0; i < count; i++) {
      const sign = 2 * y[i] - 1;
      const odds = Math.exp(Math.min(-sign * scores[i], 300));
      const miss = odds / (1 + odds);
      residuals[i] = weights[i] * sign * miss;
      variances[i] = (weights[i] * miss) / (1 + odds);
      loss += weights[i] * Math.log(1 + odds);
    }
    return loss;
  },

  multinomial({ y, weights, outputs }, { stride, scores, means, residuals, variances }, count) {
    let loss = 0;
    for (let i = 0; i < count; i++) {
      const [own, end] = [y[i] * stride + i, outputs * stride];
      let total = 0;
      for (let at = i; at < end; at += stride) {
        means[at] = Math.exp(Math.min(scores[at] - scores[own], 300));
        total += means[at];
      }
      for (let at = i; at < end; at += stride) {
        means[at] /= total;
        residuals[at] = weights[i] * (+(at === own) - means[at]);
        variances[at] = weights[i] * means[at] * (1 - means[at]);
      }
      loss += weights[i] * Math.log(total);
    }
    return loss;
  },
};
