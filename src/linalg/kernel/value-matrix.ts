import type { Steps } from "../steps.js";
import type { Workspace } from "../workspace.js";
import { KernelMatrix, LANES, type Visit } from "./kernel-matrix.js";

/** A user's function may be slow, so its tiles are short. */
const CHUNK = 32;

/** A kernel that is known only value by value: a precomputed matrix, or a user's function. */
export class ValueMatrix extends KernelMatrix {
  constructor(
    workspace: Workspace,
    private readonly size: number,
    private readonly value: (i: number, j: number) => number,
    readonly cost: number,
  ) {
    super(workspace);
  }

  diagonal(): Float64Array {
    return Float64Array.from({ length: this.size }, (_, i) => this.value(i, i));
  }

  *tiles(rows: Int32Array, columns: Int32Array, visit: Visit, lower = false): Steps {
    const { workspace, value } = this;
    const tile = workspace.vector(LANES * CHUNK);
    for (let column = 0; column < columns.length; column += LANES) {
      const lanes = Math.min(LANES, columns.length - column);
      for (let from = lower ? column : 0; from < rows.length; from += CHUNK) {
        const count = Math.min(CHUNK, rows.length - from);
        const { f64 } = workspace;
        for (let lane = 0; lane < lanes; lane++)
          for (let i = 0; i < count; i++)
            f64[tile / 8 + LANES * i + lane] = value(columns[column + lane], rows[from + i]);
        visit(tile, from, count, column, lanes);
        if (this.isPauseDue(count * lanes)) yield;
      }
    }
    workspace.top = tile;
  }
}
