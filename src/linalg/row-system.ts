import { conjugateGradients, type PositiveOperator } from "./conjugate-gradients.js";
import type { Matrix } from "./matrix.js";
import type { Steps } from "./steps.js";
import { SymmetricMatrix } from "./symmetric.js";
import type { Address, Workspace } from "./workspace.js";

/** The largest dense system that is factored; it takes 0.75 GB. */
export const LARGEST_FACTORED = 8000;

/** diag(diagonal) + A·diag(columnWeights)·Aᵀ, solved by Cholesky, or by conjugate gradients if it is too large. */
export class RowSystem implements PositiveOperator {
  readonly size: number;
  readonly work: number;
  /** The caller fills these three before `factor`; the last is the diagonal of the second term. */
  readonly diagonal: Address;
  readonly columnWeights: Address;
  readonly gramDiagonal: Address;
  private readonly dense?: SymmetricMatrix;
  private readonly columns: Address;
  private readonly jacobi: Address;

  constructor(
    private readonly workspace: Workspace,
    private readonly matrix: Matrix,
  ) {
    this.size = matrix.rows;
    this.work = 2 * matrix.entries;
    [this.diagonal, this.gramDiagonal, this.jacobi] = [0, 1, 2].map(() => workspace.vector(matrix.rows));
    [this.columnWeights, this.columns] = [0, 1].map(() => workspace.vector(matrix.cols));
    if (this.size <= LARGEST_FACTORED && matrix.addRowGram) this.dense = new SymmetricMatrix(workspace, this.size);
  }

  *factor(): Steps<boolean> {
    const { dense, size } = this;
    if (!dense) {
      const { f64 } = this.workspace;
      for (let i = 0; i < size; i++)
        f64[this.jacobi / 8 + i] = 1 / (f64[this.diagonal / 8 + i] + f64[this.gramDiagonal / 8 + i]);
      return true;
    }
    dense.clear();
    yield* this.matrix.addRowGram?.(this.columnWeights, dense) ?? [];
    dense.addDiagonal(this.diagonal, size);
    return yield* dense.factor();
  }

  /** `out` may be `right`. */
  *solve(right: Address, out: Address): Steps {
    if (!this.dense) return yield* conjugateGradients(this.workspace, this, right, out, 1e-10, 2000);
    this.workspace.simd.copy(out, right, this.size);
    this.dense.solve(out);
  }

  apply(v: Address, out: Address): void {
    const { matrix, columns } = this;
    const { simd } = this.workspace;
    simd.clear(columns, matrix.cols);
    matrix.addTransposed(v, columns);
    simd.multiplyElements(columns, columns, this.columnWeights, matrix.cols);
    matrix.multiply(columns, out);
    simd.addProducts(out, this.diagonal, v, this.size);
  }

  precondition(v: Address, out: Address): void {
    this.workspace.simd.multiplyElements(out, this.jacobi, v, this.size);
  }
}
