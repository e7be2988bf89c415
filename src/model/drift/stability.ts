// Whether two samples differ by more than chance, and by enough to matter.
import { sum } from "../../linalg/arrays.js";

/** By convention a population stability index below this is no change. */
const STABLE = 0.1;
/** A share of odd cells must move by this much. */
const LEAST_CHANGE = 0.05;
/** The chance that rows like the training ones set off any one of a model's tests. */
const FALSE_ALARMS = 1e-3;
/** In deviations. A skewed column has such cells. */
const FAR_CELL = 30;

export interface Stability {
  /** The population stability index, Σ (q − p)·ln(q/p) over the bins. */
  readonly psi: number;
  /** The index above which a batch of this size has drifted. */
  readonly limit: number;
}

/** The rows behind the training shares and behind the new ones, and how many tests are made on them. */
export interface Sizes {
  readonly training: number;
  readonly batch: number;
  readonly tests: number;
}

const surpriseOf = ({ tests }: Sizes) => Math.log(tests / FALSE_ALARMS);

/**
 * Without drift the index is about (1/m + 1/n)·χ² (Yurdakul and Naranjo, 2020), and χ² with d degrees of freedom exceeds
 * d + 2√(d·t) + 2t with a chance below exp(−t) (Laurent and Massart, 2000).
 */
function limitOf(freedom: number, sizes: Sizes): number {
  const [unit, t] = [1 / sizes.training + 1 / sizes.batch, surpriseOf(sizes)];
  return Math.max(STABLE + unit * freedom, unit * (freedom + 2 * Math.sqrt(freedom * t) + 2 * t));
}

/** Half a row is added to each bin of both samples, so that an empty one is no infinity. */
export function stabilityOf(shares: readonly number[], counts: readonly number[], sizes: Sizes): Stability {
  const smoothed = (count: number, of: number) => (count + 0.5) / (of + shares.length / 2);
  const terms = Float64Array.from(shares, (share, k) => {
    const [p, q] = [smoothed(share * sizes.training, sizes.training), smoothed(counts[k], sizes.batch)];
    return share || counts[k] ? (q - p) * Math.log(q / p) : 0;
  });
  return { psi: sum(terms), limit: limitOf(Math.max(1, shares.filter(Boolean).length - 1), sizes) };
}

/** The index of two normal distributions whose means lie this many deviations apart. The limit allows for one far cell. */
export const stabilityOfMeans = (distance: number, sizes: Sizes): Stability => ({
  psi: distance ** 2,
  limit: limitOf(1, sizes) + (FAR_CELL / sizes.batch) ** 2,
});

/** Whether a share has moved from p to q. Chernoff's bound on the chance of that is exp(−n·KL(q, p)). */
export function hasMoved(p: number, q: number, sizes: Sizes): boolean {
  const held = Math.min(Math.max(p, 1 / sizes.training), 1 - 1 / sizes.training);
  const term = (now: number, then: number) => (now > 0 ? now * Math.log(now / then) : 0);
  const rows = 1 / (1 / sizes.training + 1 / sizes.batch);
  return Math.abs(q - p) >= LEAST_CHANGE && rows * (term(q, held) + term(1 - q, 1 - held)) > surpriseOf(sizes);
}
