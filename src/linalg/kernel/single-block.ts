import type { Steps } from "../steps.js";
import type { Address, Workspace } from "../workspace.js";
import type { ColumnCache } from "./column-cache.js";
import type { Visit } from "./kernel-matrix.js";

/** A square block of a kernel matrix in single precision. Its size is even. */
export class SingleBlock {
  readonly address: Address;

  constructor(
    private readonly workspace: Workspace,
    private readonly size: number,
  ) {
    this.address = workspace.vector((size * size) / 2);
  }

  /** A view, row by row, which lasts until the workspace next allocates. */
  get values(): Float32Array {
    return new Float32Array(this.workspace.f64.buffer, this.address, this.size ** 2);
  }

  /** Changes the sign of one row and of the same column. */
  negate(place: number): void {
    const { values, size } = this;
    for (let k = 0; k < size; k++) {
      values[place * size + k] *= -1;
      values[k * size + place] *= -1;
    }
  }

  /** Writes scale·K[rows, rows] at the given places, from cached columns where there are any. */
  *fill(cache: ColumnCache, rows: Int32Array, places: Int32Array, scale: number): Steps {
    const { workspace, address: matrix, size } = this;
    const { simd } = workspace;
    const split = places.findIndex((place, k) => place !== k);
    const runs =
      split < 0
        ? [[0, rows.length]]
        : [
            [0, split],
            [split, rows.length],
          ];
    const ids = workspace.storeIntegers(rows);
    for (const [k, i] of rows.entries()) {
      const column = cache.column(i);
      if (!column) continue;
      for (const [from, to] of runs)
        simd.gatherSingles(matrix + 4 * (places[k] * size + places[from]), column, ids + 4 * from, to - from, scale);
    }
    const [known, unknown] = [true, false].map((cached) => places.filter((_, k) => !!cache.column(rows[k]) === cached));
    const [knownAt, unknownAt] = [known, unknown].map((list) => workspace.storeIntegers(list));
    simd.mirrorSingles(matrix, size, unknownAt, unknown.length, knownAt, known.length);
    const missing = rows.filter((i) => !cache.column(i));
    const place: Visit = (tile, from, count, column, lanes) =>
      simd.placeSingles(matrix, size, tile, unknownAt + 4 * from, count, unknownAt + 4 * column, lanes, scale);
    yield* cache.kernel.tiles(missing, missing, place, true);
  }
}
