import type { DenseMatrix } from "./dense.js";
import type { Matrix } from "./matrix.js";
import { Vector } from "./vector.js";
import { type Address, padded, type Workspace } from "./workspace.js";

export type Products = Pick<Matrix, "multiply" | "addTransposed">;

/** Rows of the matrix that stay in cache during a product. */
const BLOCK = 32;

/** A dense matrix times K vectors at once, laid out as in `MultiOutputMatrix`. */
export class ThinProducts implements Products {
  private readonly address: Address;
  /** The bytes in an entry, and what the entries were divided by. */
  private readonly size: number;
  private readonly unit: number = 1;

  /** In single precision it makes a copy, and its products take half the time and have about six digits. */
  constructor(
    private readonly workspace: Workspace,
    private readonly base: DenseMatrix,
    private readonly outputs: number,
    private readonly isSingle = false,
  ) {
    const entries = base.rowVector(0, base.rows);
    [this.address, this.size] = [base.address, isSingle ? 4 : 8];
    if (isSingle) ({ address: this.address, unit: this.unit } = this.inSingles(entries));
  }

  multiply(v: Address, out: Address, from = 0, count = this.base.rows * this.outputs): void {
    const { workspace, base, outputs } = this;
    workspace.scoped(() => {
      const weights = Vector.zeros(workspace, base.cols * outputs);
      for (let k = 0; k < outputs; k++)
        workspace.simd.copyStrided(weights.addressOf(k), outputs, v + 8 * k * base.cols, 1, base.cols);
      this.product(new Vector(workspace, out + 8 * from, count), from / outputs, [base.stride, 1], weights, BLOCK);
    });
  }

  addTransposed(u: Address, out: Address, from = 0, count = this.base.rows * this.outputs): void {
    const { workspace, base, outputs } = this;
    workspace.scoped(() => {
      const [product, column] = [base.cols * outputs, base.cols].map((length) => Vector.zeros(workspace, length));
      const block = padded(base.cols / workspace.parts, 4);
      this.product(product, from / outputs, [1, base.stride], new Vector(workspace, u + 8 * from, count), block);
      for (let k = 0; k < outputs; k++)
        new Vector(workspace, out + 8 * k * base.cols, base.cols).add(
          1,
          column.assignStrided(product.part(k), outputs),
        );
    });
  }

  /** out = A·right, where A begins at the given row and has the given distances between its rows and its columns. */
  private product(out: Vector, first: number, [stride, step]: number[], right: Vector, block: number): void {
    const { workspace, base, outputs: width, size, isSingle } = this;
    const [rows, depth] = [out.length / width, right.length / width];
    const { address: b, unit } = isSingle ? this.inSingles(right) : { address: right.address, unit: 1 };
    const a = this.address + size * first * base.stride;
    const product = workspace.record("ThinProduct", {
      out: out.fill(0),
      a,
      stride: size * stride,
      step: size * step,
      b,
      depth,
      width,
    });
    workspace.split(Math.ceil(rows / block) || 0, out.length * depth, (item) =>
      workspace.simd.addThinProduct(product, isSingle, item * block, Math.min(rows, (item + 1) * block)),
    );
    if (isSingle) out.scale(unit * this.unit);
  }

  private inSingles(values: Vector): { address: Address; unit: number } {
    const unit = Math.max(1e-300, values.largestMagnitude());
    const address = this.workspace.allocate(4 * values.length + 32);
    this.workspace.simd.toSingles(address, 1 / unit, values.address, padded(values.length, 2));
    return { address, unit };
  }
}
