import { positiveIndices } from "../arrays.js";
import type { Steps } from "../steps.js";
import { type Address, padded } from "../workspace.js";
import type { ColumnCache } from "./column-cache.js";
import { SCATTERED_COST, type Visit } from "./kernel-matrix.js";

/** The rows that are mirrored together. */
const BAND = 64;

/** A symmetric block of a kernel matrix in single precision, whose rows can be replaced. Its memory is touched only as it is used. */
export class SingleBlock {
  readonly address: Address;
  /** An odd number of cache lines, so that a column's entries do not evict each other. */
  readonly stride: number;

  constructor(
    private readonly cache: ColumnCache,
    private readonly capacity: number,
  ) {
    this.stride = padded(capacity, 32) + 16;
    this.address = cache.kernel.workspace.allocate(4 * capacity * this.stride);
  }

  /** A view, row by row, which lasts until the workspace next allocates. */
  get values(): Float32Array {
    return new Float32Array(this.cache.kernel.workspace.f64.buffer, this.address, this.capacity * this.stride);
  }

  /**
   * Writes scale·K[rows, rows] in the rows and columns that are `fresh`, from cached columns where there are any. A row
   * of −1 stands for zeros.
   */
  *fill(rows: Int32Array, fresh: Uint8Array, scale: number): Steps {
    const { cache, address, stride } = this;
    const { workspace } = cache.kernel;
    const free = workspace.mark();
    const columns = Array.from(rows, (i) => cache.column(i));
    const where = (test: (place: number) => unknown) => {
      const places = positiveIndices(rows.map((i, place) => +(i >= 0 && !!test(place))));
      const ids = places.map((place) => rows[place]);
      return { places, ids, placesAt: workspace.storeIntegers(places), idsAt: workspace.storeIntegers(ids) };
    };
    type Subset = ReturnType<typeof where>;
    const [all, entering, known] = [where(() => true), where((k) => fresh[k]), where((k) => columns[k])];
    const [freshKnown, freshUnknown] = [where((k) => fresh[k] && columns[k]), where((k) => fresh[k] && !columns[k])];
    const oldUnknown = where((k) => !fresh[k] && !columns[k]);

    workspace.split(known.ids.length, SCATTERED_COST * known.ids.length * entering.ids.length, (k) => {
      const place = known.places[k];
      const { ids, placesAt, idsAt } = fresh[place] ? all : entering;
      workspace.simd.gatherSingles(
        address + 4 * place * stride,
        placesAt,
        columns[place] as Address,
        idsAt,
        ids.length,
        scale,
      );
    });

    const mirror = ({ placesAt, ids: { length } }: Subset, from: Subset) =>
      workspace.split(Math.ceil(length / BAND), SCATTERED_COST * length * from.ids.length, (band) => {
        const count = Math.min(BAND, length - band * BAND);
        workspace.simd.mirrorSingles(
          address,
          stride,
          placesAt + 4 * band * BAND,
          count,
          from.placesAt,
          from.ids.length,
        );
      });
    mirror(freshUnknown, known);
    mirror(oldUnknown, freshKnown);

    for (const some of [freshUnknown, oldUnknown]) {
      // Two threads may write one entry, but then with the same bits.
      const place: Visit = (tile, from, count, column, lanes) =>
        workspace.simd.placeSingles(
          address,
          stride,
          tile,
          some.placesAt + 4 * from,
          count,
          freshUnknown.placesAt + 4 * column,
          lanes,
          scale,
        );
      yield* cache.kernel.tiles(some.ids, freshUnknown.ids, place, some === freshUnknown, true);
    }
    free();
    this.clearEmptyRows(rows, fresh);
  }

  /** Multiplies the `fresh` rows and columns by the signs of both. */
  applySigns(signs: Float64Array, fresh: Uint8Array): void {
    const { values, stride } = this;
    for (const i of positiveIndices(fresh))
      for (let k = 0; k < signs.length; k++)
        if (signs[i] !== signs[k] && (k < i || !fresh[k])) values[k * stride + i] = values[i * stride + k] *= -1;
  }

  private clearEmptyRows(rows: Int32Array, fresh: Uint8Array): void {
    const { values, stride } = this;
    for (const i of positiveIndices(rows.map((row) => +(row < 0))))
      for (let k = 0; k < rows.length; k++)
        if (fresh[i] || fresh[k]) values[k * stride + i] = values[i * stride + k] = 0;
  }
}
