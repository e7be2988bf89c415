import { plusScaled } from "../arrays.js";
import type { Steps } from "../steps.js";
import { KernelMatrix, LANES, TILE_ROWS, type Visit } from "./kernel-matrix.js";

/** The block that is added up at a time, which stays in the second-level cache. */
const [BLOCK_ROWS, BLOCK_COLUMNS] = [512, 64];

/** Σ weights_j·K_j */
export class SumMatrix extends KernelMatrix {
  readonly cost: number;
  private readonly parts: readonly { readonly matrix: KernelMatrix; readonly weight: number }[];

  /** Some weight must be above 0. */
  constructor(matrices: readonly KernelMatrix[], weights: Float64Array) {
    super(matrices[0].workspace);
    this.parts = matrices.map((matrix, j) => ({ matrix, weight: weights[j] })).filter(({ weight }) => weight > 0);
    this.cost = this.parts.reduce((total, { matrix }) => total + matrix.cost, 0);
  }

  diagonal(): Float64Array {
    const zeros: Float64Array = this.parts[0].matrix.diagonal().map(() => 0);
    return this.parts.reduce((total, { matrix, weight }) => plusScaled(total, weight, matrix.diagonal()), zeros);
  }

  *tiles(rows: Int32Array, columns: Int32Array, visit: Visit, lower = false): Steps {
    const { workspace } = this;
    const block = workspace.allocate(8 * BLOCK_ROWS * BLOCK_COLUMNS);
    const tileAt = (row: number, column: number) => block + 8 * (column * BLOCK_ROWS + LANES * row);
    for (let left = 0; left < columns.length; left += BLOCK_COLUMNS)
      for (let top = lower ? left : 0; top < rows.length; top += BLOCK_ROWS) {
        const [some, across] = [rows.subarray(top, top + BLOCK_ROWS), columns.subarray(left, left + BLOCK_COLUMNS)];
        workspace.simd.clear(block, BLOCK_ROWS * BLOCK_COLUMNS);
        for (const { matrix, weight } of this.parts)
          yield* matrix.tiles(some, across, (tile, from, count, column) =>
            workspace.simd.combine(tileAt(from, column), 1, tileAt(from, column), weight, tile, LANES * count),
          );
        for (let column = 0; column < across.length; column += LANES)
          for (let from = 0; from < some.length; from += TILE_ROWS) {
            const [count, lanes] = [Math.min(TILE_ROWS, some.length - from), Math.min(LANES, across.length - column)];
            visit(tileAt(from, column), top + from, count, left + column, lanes);
          }
      }
    workspace.top = block;
  }
}
