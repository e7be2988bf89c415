import { range } from "./arrays.js";
import { Vector } from "./vector.js";
import type { Address, Workspace } from "./workspace.js";

interface RowByRow {
  readonly rows: number;
  readonly cols: number;
  layout(): readonly [Address, number, Address];
}

/** The rounding of an inner product, as a share of its factors' lengths, with room to spare. */
const ROUNDING = 1e-11;

/** A matrix once more, column by column, so that a product reads only the columns that matter. */
export class ColumnCopy<Transposed extends RowByRow = RowByRow> {
  private readonly layout: Address;
  private readonly every: Address;
  /** The last u that was screened, and what `screenRows` knows of its products. */
  private readonly last: Vector;
  private readonly state: Address;

  constructor(
    private readonly workspace: Workspace,
    readonly transposed: Transposed,
  ) {
    const { rows: count, cols: length } = transposed;
    this.layout = workspace.storeIntegers(transposed.layout());
    this.every = workspace.storeIntegers(range(0, count));
    this.last = Vector.zeros(workspace, length);
    const [products, errors, lengths, sums, list] = Vector.several(workspace, 5, count);
    workspace.simd.rowNorms(lengths.address, sums.address, this.layout, count);
    this.state = workspace.record("Screen", { matrix: this.layout, products, errors, lengths, sums, list });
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

  /**
   * out = Aᵀ·u wherever that may reach the floor in magnitude or `wanted` is not 0, and a value below the floor elsewhere.
   * With u = share·last + change, a product is share times the last, to within Hölder's bound on that with the change.
   */
  screen(u: Vector, floor: number, out: Vector, wanted?: Vector): void {
    const { last } = this;
    const share = u.dot(last) / last.dot(last) || 0;
    const change = last.combine(1, u, -share, last);
    const length = Math.sqrt(change.dot(change)) + ROUNDING * Math.sqrt(u.dot(u));
    const largest = change.largestMagnitude() + ROUNDING * u.largestMagnitude();
    // biome-ignore format: one call
    this.workspace.simd.screenRows(out.address, this.state, out.length, u.address, wanted?.address ?? 0, share, length, largest, floor);
    last.assign(u);
  }
}
