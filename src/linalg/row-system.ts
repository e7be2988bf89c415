import { conjugateGradients, type PositiveOperator } from "./conjugate-gradients.js";
import type { Matrix } from "./matrix.js";
import type { Steps } from "./steps.js";
import { SymmetricMatrix } from "./symmetric.js";
import { Vector } from "./vector.js";
import type { Address, Workspace } from "./workspace.js";

/** The largest dense system that is factored; it takes 0.75 GB. */
export const LARGEST_FACTORED = 8000;

/** diag(diagonal) + A·diag(columnWeights)·Aᵀ, solved by Cholesky, or by conjugate gradients if it is too large. */
export class RowSystem implements PositiveOperator {
  readonly size: number;
  readonly work: number;
  /** The caller fills these three before `factor`; the last is the diagonal of the second term. */
  readonly diagonal: Vector;
  readonly columnWeights: Vector;
  readonly gramDiagonal: Vector;
  private readonly dense?: SymmetricMatrix;
  private readonly columns: Vector;
  private readonly jacobi: Vector;

  constructor(
    private readonly workspace: Workspace,
    private readonly matrix: Matrix,
  ) {
    this.size = matrix.rows;
    this.work = 2 * matrix.entries;
    [this.diagonal, this.gramDiagonal, this.jacobi] = Vector.several(workspace, 3, matrix.rows);
    [this.columnWeights, this.columns] = Vector.several(workspace, 2, matrix.cols);
    if (this.size <= LARGEST_FACTORED && matrix.addRowGram) this.dense = new SymmetricMatrix(workspace, this.size);
  }

  *factor(): Steps<boolean> {
    const { dense, size } = this;
    if (!dense) {
      for (let i = 0; i < size; i++) this.jacobi.set(i, 1 / (this.diagonal.get(i) + this.gramDiagonal.get(i)));
      return true;
    }
    dense.clear();
    yield* this.matrix.addRowGram?.(this.columnWeights.address, dense) ?? [];
    dense.addDiagonal(this.diagonal.address, size);
    return yield* dense.factor();
  }

  /** `out` may be `right`. */
  *solve(right: Vector, out: Vector): Steps {
    if (this.dense) this.dense.solve(out.assign(right).address);
    else yield* conjugateGradients(this.workspace, this, right.address, out.address, 1e-10, 2000);
  }

  apply(v: Address, out: Address): void {
    const { matrix, columns } = this;
    matrix.addTransposed(v, columns.fill(0).address);
    matrix.multiply(columns.multiply(this.columnWeights).address, out);
    this.workspace.simd.addProducts(out, this.diagonal.address, v, this.size);
  }

  precondition(v: Address, out: Address): void {
    this.workspace.simd.multiplyElements(out, this.jacobi.address, v, this.size);
  }
}
