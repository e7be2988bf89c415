import { type Steps, WORK_PER_STEP } from "../steps.js";
import type { Vector } from "../vector.js";
import { type Address, padded, type Workspace } from "../workspace.js";

/** The columns of a tile; see assembly/kernel-tiles.ts. */
export const LANES = 8;
/** The most rows in a tile, which then fills a third of the first-level cache. */
export const TILE_ROWS = 256;

/** A value that is fetched from far away in memory takes as long as this many multiplications. */
export const SCATTERED_COST = 40;

/** The values between rows[from], …, rows[from + count − 1] and columns[column], …, columns[column + lanes − 1]. */
export type Visit = (tile: Address, from: number, count: number, column: number, lanes: number) => void;

interface RowMajor {
  readonly stride: number;
  at(row: number, column: number): Address;
}

/** The matrix of k(x_i, x_j), which is never held: its values are made tile by tile, in double precision. */
export abstract class KernelMatrix {
  /** About how many multiplications one value takes. */
  abstract readonly cost: number;
  private work = 0;

  constructor(readonly workspace: Workspace) {}

  /** k(x_i, x_i) */
  abstract diagonal(): Float64Array;

  /**
   * Visits the tiles of a block, each row's from left to right. With `lower`, rows and columns are the same list and
   * tiles above the diagonal may be left out. With `splits`, the visit meets the terms of `Workspace.split`, by rows.
   */
  abstract tiles(rows: Int32Array, columns: Int32Array, visit: Visit, lower?: boolean, splits?: boolean): Steps;

  /**
   * out += K[rows, columns]·weights. With several lists of weights one after the other, `out` holds the products
   * likewise. The lanes of the first columns are also copied to `keep`.
   */
  *addProduct(
    rows: Int32Array,
    columns: Int32Array,
    weights: Float64Array,
    out: Vector,
    keep: readonly Address[] = [],
  ): Steps {
    const { workspace } = this;
    const [lists, stride] = [weights.length / columns.length, padded(columns.length, LANES)];
    const factors = workspace.vector(lists * stride || 0);
    for (let k = 0; k < lists; k++)
      workspace.f64.set(weights.subarray(k * columns.length, (k + 1) * columns.length), factors / 8 + k * stride);
    const kept = workspace.storeIntegers(keep);
    const visit: Visit = (tile, from, count, column) => {
      const { simd } = workspace;
      for (let k = 0; k < lists; k++)
        simd.addTileProduct(out.addressOf(k * rows.length + from), tile, count, factors + 8 * (k * stride + column));
      if (column < keep.length)
        simd.unpackTile(kept + 4 * column, Math.min(LANES, keep.length - column), from, tile, count);
    };
    yield* this.tiles(rows, columns, visit, false, true);
    workspace.top = factors;
  }

  /** Adds a block to a row-major matrix. */
  addBlock(rows: Int32Array, columns: Int32Array, out: RowMajor, lower = false): Steps {
    const visit: Visit = (tile, from, count, column, lanes) =>
      this.workspace.simd.addTileToRows(out.at(from, column), 8 * out.stride, tile, count, lanes, 1);
    return this.tiles(rows, columns, visit, lower, true);
  }

  /** Counts values as made, and tells when it is time to pause. */
  protected isPauseDue(values: number): boolean {
    this.work += values * this.cost;
    if (this.work < WORK_PER_STEP) return false;
    this.work = 0;
    return true;
  }
}
