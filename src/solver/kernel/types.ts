import type { KernelOnColumns, KernelSpec } from "../../catalogue/spec.js";
import type { DenseRows, SparseRows } from "../../linalg/rows.js";
import type { Outcome } from "../types.js";

/** Several kernels, each with a function of its own. */
export interface KernelSum {
  readonly type: "sum";
  readonly kernels: readonly KernelOnColumns[];
}

/** The score of a row x is Σ_i coefficients[i]·k(supportRows[i], x) − b. */
export interface KernelClassifier<B = number | ArrayLike<number>> {
  /** With its gamma filled in. */
  readonly kernel: KernelSpec | KernelSum;
  /** Copies of the training rows that scoring needs. For a precomputed kernel, unit vectors that pick their columns. */
  readonly supportRows: DenseRows | SparseRows;
  /** v_i·y_i. A list for each class, and within that for each kernel of a sum, one after the other. */
  readonly coefficients: ArrayLike<number>;
  readonly b: B;
}

/** How far the kernel matrix K̃ that the landmarks give lies from the true K. K − K̃ is positive semidefinite. */
export interface Approximation {
  readonly landmarks: number;
  /** trace(K − K̃)/trace(K) */
  readonly traceError: number;
  /** The largest entry of K − K̃. */
  readonly largestError: number;
}

export interface KernelResult<B = number> extends Outcome, KernelClassifier<B> {
  readonly coefficients: Float64Array;
  /** The input row behind each support row, in increasing order. */
  readonly support: Int32Array;
  /** The coefficients without their labels' signs. */
  readonly v: Float64Array;
  /** With several kernels, the length of each one's function. It is 0 for a kernel that is not used. */
  readonly lengths?: Float64Array;
  /** With `landmarks`: the certificate is then for the approximate kernel. */
  readonly approximation?: Approximation;
}
