import type { Rows } from "../linalg/rows.js";
import type { KernelResult } from "./kernel/types.js";

export type { Approximation, KernelClassifier, KernelResult } from "./kernel/types.js";

export interface Data {
  readonly x: Rows;
  /** +1 or −1 for each row. */
  readonly y: ArrayLike<number>;
  /** Rows of weight 0 are dropped; the other weights are normalised to add up to 1. */
  readonly weights?: ArrayLike<number>;
}

export interface Progress {
  /** The best objective so far. */
  readonly objective: number;
  /** The best proven bound so far, or −∞. */
  readonly lowerBound: number;
  readonly gap: number;
  readonly seconds: number;
}

export interface SolveOptions {
  /** The relative gap to reach; 1e-6 by default. */
  readonly tolerance?: number;
  /** In seconds. When it runs out, the best point so far is returned as `stopped`. */
  readonly timeLimit?: number;
  /** An earlier result on similar data with the same columns. It affects only the speed. */
  readonly warmStart?: AnyResult;
  readonly onProgress?: (progress: Progress) => void;
  /** Once aborted, the best point so far is returned as `stopped`. */
  readonly signal?: { readonly aborted: boolean };
}

/**
 * - `optimal`: the gap is within the tolerance, and the model beats every model with w = 0.
 * - `trivial`: w = 0 is optimal.
 * - `unbounded`: the infimum is −∞.
 * - `stopped`: by the time limit or a cancel.
 * - `stalled`: arithmetic ran out before the tolerance was reached.
 */
export type Status = "optimal" | "trivial" | "unbounded" | "stopped" | "stalled";

/** How a solve ended, and its proof. */
export interface Outcome {
  readonly status: Status;
  /** The cause and the way out, unless the status is `optimal`. */
  readonly reason?: string;
  /** Things to know about a valid result. */
  readonly notices: readonly string[];
  /** The risk plus the regularizer, evaluated at the classifier on all rows. */
  readonly objective: number;
  /** The dual objective at a feasible λ: no classifier has a lower objective. */
  readonly lowerBound: number;
  /** objective − lowerBound, relative to the larger magnitude. A difference at the level of rounding counts as 0. */
  readonly gap: number;
  /** λ, with one entry for each input row. */
  readonly dual: Float64Array;
  /** The distribution that the adversary of a `worstCase` or `envelope` picks, with one entry for each input row. */
  readonly worstCase?: Float64Array;
}

/** The score of a row x is w·x − b. */
export interface Result extends Outcome {
  readonly w: Float64Array;
  readonly b: number;
}

export type AnyResult = Result | KernelResult;
