import { range } from "./arrays.js";
import type { Matrix } from "./matrix.js";
import type { Address, Workspace } from "./workspace.js";

/** A matrix once more, column by column, so that a product with a sparse vector reads only the columns in use. */
export class ColumnCopy<Transposed extends Required<Pick<Matrix, "rows" | "cols" | "layout">>> {
  private readonly layout: Address;
  private readonly every: Address;

  constructor(
    private readonly workspace: Workspace,
    readonly transposed: Transposed,
  ) {
    this.layout = workspace.storeIntegers(transposed.layout());
    this.every = workspace.storeIntegers(range(0, transposed.rows));
  }

  /** out = A·v, unless v has too many entries for this to pay. Tells whether it did. */
  multiply(v: Address, out: Address): boolean {
    const { simd } = this.workspace;
    const { rows: columns, cols: length } = this.transposed;
    if (simd.countNonzeros(v, columns) > 0.6 * columns) return false;
    simd.clear(out, length);
    simd.addListedRows(out, this.layout, this.every, columns, v);
    return true;
  }
}
