// Which candidate wins.
import { meanOfDefined } from "../../tasks/metrics/measure.js";

export interface Contender {
  /** Its value on each fold, signed so that more is better. Absent if a fit failed. */
  readonly values?: readonly number[];
  /** Whether the values are minus a loss, which suffers from too much regularisation as a ranking does not. */
  readonly isLoss?: boolean;
  readonly nonzeros: number;
  /** Within a family, earlier contenders are more regularised. */
  readonly family: number;
}

export function standardError(values: readonly number[]): number {
  const defined = values.filter((value) => !Number.isNaN(value));
  const mean = meanOfDefined(defined);
  return Math.sqrt(meanOfDefined(defined.map((value) => (value - mean) ** 2)) / (defined.length - 1));
}

/** A noisy contender ties with anything, so a tie may cost at most this share of the best value. */
const WIDEST_TIE = { metric: 0.002, loss: 0.015 };

/**
 * The simplest contender that ties with the best, or −1 if none has a value. Two tie if they differ by no more than the
 * standard error of their differences, fold by fold. By a loss, the best of those with the fewest coefficients wins.
 * By another metric they decide the family, and its most regularised member that ties wins.
 */
export function choose(contenders: readonly Contender[]): number {
  // A fold that lacks a class has no value for anyone. Any other NaN disqualifies.
  const telling = (fold: number) => contenders.some(({ values }) => Number.isFinite(values?.[fold]));
  const ranked = contenders
    .flatMap(({ values: all = [], ...rest }, place) => {
      const values = all.filter((_, fold) => telling(fold));
      const usable = values.length > 0 && values.every(Number.isFinite);
      return usable ? [{ ...rest, place, values, mean: meanOfDefined(values) }] : [];
    })
    .sort((a, b) => b.mean - a.mean);
  if (ranked.length === 0) return -1;
  const [best] = ranked;
  const tied = ranked.filter(({ mean, values }) => {
    const noise = standardError(values.map((value, fold) => best.values[fold] - value)) || 0;
    return best.mean - mean <= Math.min(noise, WIDEST_TIE[best.isLoss ? "loss" : "metric"] * Math.abs(best.mean));
  });
  const sparsest = tied.reduce((a, b) => (Math.round(b.nonzeros) < Math.round(a.nonzeros) ? b : a));
  if (best.isLoss) return sparsest.place;
  // Within a family, counts can mislead: under l2, a looser model has fewer support rows, and so uses fewer words.
  const peers = tied.filter(({ family }) => family === sparsest.family);
  return Math.min(...peers.map(({ place }) => place));
}
