import type { KernelResult } from "./kernel/types.js";
import type { TraceEntry } from "./trace.js";

export type { Data } from "../problem/sample.js";
export type { Approximation, KernelClassifier, KernelResult } from "./kernel/types.js";
export type { TraceEntry } from "./trace.js";

/** A number or, with many classes, one for each. */
export type Intercept = number | Float64Array;

/** An earlier result, or just a model. */
export interface WarmStart {
  readonly w?: ArrayLike<number>;
  readonly b: number | ArrayLike<number>;
  readonly dual?: Float64Array;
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
  /** The most threads that share large matrix products, in Node; up to 8 cores by default. It never changes a result. */
  readonly threads?: number;
  /** An earlier result on similar data with the same columns. It affects only the speed. */
  readonly warmStart?: WarmStart;
  readonly onProgress?: (progress: Progress) => void;
  /** Once aborted, the best point so far is returned as `stopped`. */
  readonly signal?: { readonly aborted: boolean };
}

/**
 * - `optimal`: the gap is within the tolerance, and the model beats every model with w = 0.
 * - `trivial`: w = 0 is optimal.
 * - `unbounded`: the infimum is −∞.
 * - `infeasible`: no point meets the constraints.
 * - `stopped`: by the time limit or a cancel.
 * - `stalled`: arithmetic ran out before the tolerance was reached.
 */
export type Status = "optimal" | "trivial" | "unbounded" | "infeasible" | "stopped" | "stalled";

/** How a solve ended, and its proof. */
export interface Outcome {
  readonly status: Status;
  /** The cause and the way out, unless the status is `optimal`. */
  readonly reason?: string;
  /** Things to know about a valid result. */
  readonly notices: readonly string[];
  /** The risk plus the regularizer, evaluated at the model on all rows. */
  readonly objective: number;
  /** The dual objective at a feasible λ: no model has a lower objective. */
  readonly lowerBound: number;
  /** objective − lowerBound, relative to the larger magnitude. A difference at the level of rounding counts as 0. */
  readonly gap: number;
  /** λ, with one entry for each input row and output: the slope of the risk in the row's margin, residual or scores. */
  readonly dual: Float64Array;
  /** The distribution that the adversary of a `worstCase` or `envelope` picks, with one entry for each input row. */
  readonly worstCase?: Float64Array;
  /** For each constraint, how fast the optimum falls as its bounds rise. It is negative where a lower bound binds. */
  readonly prices?: readonly number[];
  /** The algorithms and reductions that ran. */
  readonly trace: readonly TraceEntry[];
}

/** The score of a row x is w·x − b. With K classes, w holds K rows one after the other, and b adds up to 0. */
export interface Result<B = number> extends Outcome {
  readonly w: Float64Array;
  readonly b: B;
}

export type AnyResult<B = number> = Result<B> | KernelResult<B>;
