import type { ColumnCopy } from "./column-copy.js";
import type { Steps } from "./steps.js";
import type { SymmetricMatrix } from "./symmetric.js";
import type { Address } from "./workspace.js";

/** Which rows merge: row i enters row `groups[i]` of the result, times `shares[i]`. A group of −1 leaves it out. */
export interface Aggregation {
  readonly count: number;
  readonly groups: Int32Array;
  readonly shares: Float64Array;
}

/** A matrix A in a workspace. A vector of length `cols` must be followed by a finite spare entry if `cols` is odd. */
export interface Matrix {
  readonly rows: number;
  readonly cols: number;
  /** The stored entries, which is what one product costs. */
  readonly entries: number;
  /** Above 1, each run of this many rows belongs together, and `addColumnGram` takes a square block of weights for each. */
  readonly outputs?: number;
  /** out = A·v, on all rows or on `count` of them. */
  multiply(v: Address, out: Address, from?: number, count?: number): void;
  /** out += Aᵀ·u, on all rows or on `count` of them. */
  addTransposed(u: Address, out: Address, from?: number, count?: number): void;
  /** Adds Aᵀ·diag(weights)·A to the top left of `out`. */
  addColumnGram(weights: Address, out: SymmetricMatrix): Steps;
  /** Adds A·diag(weights)·Aᵀ to the top left of `out`. */
  addRowGram?(weights: Address, out: SymmetricMatrix): Steps;
  /** out[i] = Σ_j weights[j]·A[i, j]² */
  rowSquares(weights: Address, out: Address): void;
  aggregate(aggregation: Aggregation): Matrix;
  /** A copy of the given columns, which increase. */
  select(columns: Int32Array): Matrix;
  /** Makes a copy by columns, which must stay in the workspace as long as the matrix does. */
  keepColumns?(): void;
  /** That copy. With it, a product with a sparse vector is quickest on all rows at once. */
  readonly byColumns?: ColumnCopy;
  /** The addresses of the starts, indices and values, for loops that visit single rows. Dense: 0, stride, values. */
  layout?(): readonly [Address, number, Address];
}
