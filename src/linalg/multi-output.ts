import { range } from "./arrays.js";
import { DenseMatrix } from "./dense.js";
import type { Aggregation, Matrix } from "./matrix.js";
import type { Steps } from "./steps.js";
import { SymmetricMatrix } from "./symmetric.js";
import { type Products, ThinProducts } from "./thin-products.js";
import type { Address, Workspace } from "./workspace.js";

/**
 * One matrix X applied to K vectors at once. A vector on the right holds those K one after the other, and a vector on
 * the left holds the K products of each row of X together.
 */
export class MultiOutputMatrix implements Matrix {
  readonly rows: number;
  readonly cols: number;
  readonly entries: number;
  /** If there are enough outputs for a matrix product to beat one product for each. */
  readonly dense?: Products;

  constructor(
    private readonly workspace: Workspace,
    readonly base: Matrix,
    readonly outputs: number,
  ) {
    this.rows = outputs * base.rows;
    this.cols = outputs * base.cols;
    this.entries = outputs * base.entries;
    if (base instanceof DenseMatrix && outputs > 2) this.dense = new ThinProducts(workspace, base, outputs);
  }

  /** Quicker products with about six digits, from a new copy of X. */
  inSinglePrecision(): Products | undefined {
    return this.dense && new ThinProducts(this.workspace, this.base as DenseMatrix, this.outputs, true);
  }

  /** `from` and `count` are multiples of K. */
  multiply(v: Address, out: Address, from = 0, count = this.rows): void {
    const { workspace, base, outputs } = this;
    const [first, rows] = [from / outputs, count / outputs];
    if (this.dense) this.dense.multiply(v, out, from, count);
    else
      workspace.scoped(() => {
        const column = workspace.allocate(8 * base.rows);
        for (let k = 0; k < outputs; k++) {
          base.multiply(v + 8 * k * base.cols, column, first, rows);
          workspace.simd.copyStrided(out + 8 * (from + k), outputs, column + 8 * first, 1, rows);
        }
      });
  }

  addTransposed(u: Address, out: Address, from = 0, count = this.rows): void {
    const { workspace, base, outputs } = this;
    const [first, rows] = [from / outputs, count / outputs];
    if (this.dense) this.dense.addTransposed(u, out, from, count);
    else
      workspace.scoped(() => {
        const column = workspace.vector(base.rows);
        for (let k = 0; k < outputs; k++) {
          workspace.simd.copyStrided(column + 8 * first, 1, u + 8 * (from + k), outputs, rows);
          base.addTransposed(column, out + 8 * k * base.cols, first, rows);
        }
      });
  }

  /** Of each row's block of weights, only the lower triangle is read. */
  *addColumnGram(weights: Address, out: SymmetricMatrix): Steps {
    const { workspace, base, outputs } = this;
    const { top } = workspace;
    const [gram, own] = [new SymmetricMatrix(workspace, base.cols), workspace.vector(base.rows)];
    for (let k = 0; k < outputs; k++)
      for (let l = 0; l <= k; l++)
        // A Gram matrix takes weights of one sign.
        for (const sign of [1, -1]) {
          workspace.simd.copyStrided(own, 1, weights + 8 * (k * outputs + l), outputs ** 2, base.rows);
          const part = workspace.view(own, base.rows);
          for (let i = 0; i < part.length; i++) part[i] = Math.max(0, sign * part[i]);
          if (workspace.simd.countNonzeros(own, base.rows) === 0) continue;
          gram.clear();
          yield* base.addColumnGram(own, gram);
          const { f64 } = workspace;
          for (let i = 0; i < base.cols; i++)
            for (let j = 0, at = out.at(k * base.cols + i, l * base.cols) / 8; j < (k === l ? i + 1 : base.cols); j++)
              f64[at + j] += sign * f64[gram.at(Math.max(i, j), Math.min(i, j)) / 8];
        }
    workspace.top = top;
  }

  rowSquares(weights: Address, out: Address): void {
    const { workspace, base, outputs } = this;
    workspace.scoped(() => {
      const column = workspace.vector(base.rows);
      for (let k = 0; k < outputs; k++) {
        base.rowSquares(weights + 8 * k * base.cols, column);
        workspace.simd.copyStrided(out + 8 * k, outputs, column, 1, base.rows);
      }
    });
  }

  /** It merges rows of X. */
  aggregate(aggregation: Aggregation): Matrix {
    return new MultiOutputMatrix(this.workspace, this.base.aggregate(aggregation), this.outputs);
  }

  /** The columns must be the same ones of X for each output. */
  select(columns: Int32Array): Matrix {
    const own = columns.subarray(0, columns.length / this.outputs);
    return new MultiOutputMatrix(this.workspace, this.base.select(own), this.outputs);
  }
}

export const withOutputs = (workspace: Workspace, base: Matrix, outputs: number): Matrix =>
  outputs === 1 ? base : new MultiOutputMatrix(workspace, base, outputs);

/** The places in w of some columns of X, for every output. */
export function placesOfColumns(columns: Int32Array, width: number, outputs: number): Int32Array {
  if (outputs === 1) return columns;
  const { length } = columns;
  return range(0, outputs * length).map((at) => Math.floor(at / length) * width + columns[at % length]);
}
