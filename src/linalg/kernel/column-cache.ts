import { plusScaled, range, sumOfMagnitudes } from "../arrays.js";
import type { Steps } from "../steps.js";
import type { SymmetricMatrix } from "../symmetric.js";
import { Vector } from "../vector.js";
import { type Address, padded } from "../workspace.js";
import { type KernelMatrix, SCATTERED_COST, type Visit } from "./kernel-matrix.js";

/** A value that takes fewer multiplications than this is made again as quickly as fresh memory is touched. */
const CHEAP = 64;
/** A value that takes more than this is worth fetching from its mirror image, for so many columns at a time. */
const [DEAR, BATCH] = [150, 128];
/** The held columns that one thread mirrors at a time. */
const BAND = 64;
/** The multiplications that adding a held value takes as long as, and the rows of a column that one thread adds at least. */
const [HELD_COST, LEAST_PIECE] = [6, 1504];

/** A product with over this share of the columns reads a triangle instead, as so many partial sums. */
const [MOST_COLUMNS, PARTIAL_SUMS] = [0.6, 8];

/** Once the changes add up to this many times the coefficients, their rounding shows, and the sums are made anew. */
const MOST_CHANGE = 50;

/** The places of the entries that are not 0, and of the others. */
function partition(entries: Uint32Array): [Int32Array, Int32Array] {
  const [some, others] = [new Int32Array(entries.length), new Int32Array(entries.length)];
  let count = 0;
  for (let i = 0; i < entries.length; i++)
    if (entries[i]) some[count++] = i;
    else others[i - count] = i;
  return [some.subarray(0, count), others.subarray(0, entries.length - count)];
}

/** Keeps Σ_j coefficient_j·k(x_j, x_i) for all rows i, in double precision, and the columns likely to be needed again. */
export class ColumnCache {
  readonly coefficients: Float64Array;
  /** About how many multiplications the changes have taken. */
  work = 0;
  private readonly values: Vector;
  private totalChange = 0;
  private readonly all: Int32Array;
  /** Where each row's column is held, or 0. */
  private readonly columns: Uint32Array;
  private readonly vacant: Address[] = [];

  constructor(
    readonly kernel: KernelMatrix,
    size: number,
    bytes: number,
  ) {
    const { workspace } = kernel;
    this.all = range(0, size);
    this.columns = new Uint32Array(size);
    this.coefficients = new Float64Array(size);
    this.values = Vector.zeros(workspace, size);
    // An odd number of cache lines, so that the columns being written do not evict each other.
    const stride = 8 * (padded(size, 16) + 8);
    const slots = Math.min(size, Math.floor(bytes / stride));
    const start = workspace.allocate(slots * stride);
    for (let slot = slots - 1; slot >= 0; slot--) this.vacant.push(start + slot * stride);
  }

  /** A view, which lasts until the workspace grows. */
  get sums(): Float64Array {
    return this.values.values;
  }

  /** Takes new coefficients. A row that `willMove` again has first claim on the cache. */
  *moveTo(next: Float64Array, willMove: (j: number) => boolean): Steps {
    let changes = plusScaled(next, -1, this.coefficients);
    this.totalChange += sumOfMagnitudes(changes);
    if (!(this.totalChange <= MOST_CHANGE * sumOfMagnitudes(next))) {
      this.sums.fill(0);
      [changes, this.totalChange] = [next, 0];
    }
    // Until all changes are in, the sums belong to no coefficients.
    this.coefficients.fill(Number.NaN);
    yield* this.addProduct(changes, this.values, willMove);
    this.coefficients.set(next);
  }

  /** Column j, if picking some of its values is quicker than making them. */
  column(j: number): Address | undefined {
    return (this.kernel.cost >= CHEAP && this.columns[j]) || undefined;
  }

  /** About how many multiplications it takes to add column j. */
  costOf(j: number): number {
    return this.all.length * (this.columns[j] ? HELD_COST : this.kernel.cost);
  }

  /** Writes the lower triangle of K[rows, rows]. */
  *fillBlock(rows: Int32Array, out: SymmetricMatrix): Steps {
    const { kernel, columns } = this;
    if (rows.every((j) => columns[j])) {
      const { f64 } = kernel.workspace;
      for (const [k, j] of rows.entries()) {
        const [from, to] = [columns[j] / 8, out.at(k, 0) / 8];
        for (let l = 0; l <= k; l++) f64[to + l] = f64[from + rows[l]];
      }
      return;
    }
    out.clear();
    yield* kernel.addBlock(rows, rows, out, true);
  }

  /** out += K·changes. `out` is followed by a spare entry if its length is odd. */
  *addProduct(changes: Float64Array, out: Vector, willMove: (j: number) => boolean): Steps {
    const { kernel, columns, vacant, all } = this;
    const [held, moving, resting]: number[][] = [[], [], []];
    for (let j = 0; j < changes.length; j++) {
      if (changes[j] === 0) continue;
      (columns[j] ? held : willMove(j) ? moving : resting).push(j);
      this.work += this.costOf(j);
    }
    if (held.length > MOST_COLUMNS * all.length && !columns.includes(0)) this.addBySymmetry(changes, out);
    else this.addHeld(held, changes, out);
    // Cheap columns make room at once, so that little memory is touched.
    for (let j = 0; j < columns.length && (kernel.cost < CHEAP || vacant.length < moving.length); j++) {
      if (!columns[j] || willMove(j)) continue;
      vacant.push(columns[j]);
      columns[j] = 0;
    }
    const missing = Int32Array.from(moving.concat(resting));
    const kept = Math.min(vacant.length, kernel.cost < CHEAP ? moving.length : missing.length);
    const slots = vacant.splice(vacant.length - kept).reverse();
    if (kernel.cost >= DEAR && kept === missing.length) {
      yield* this.fillBySymmetry(missing, slots);
      this.addHeld([...missing], changes, out);
      return;
    }
    const weights = Float64Array.from(missing, (j) => changes[j]);
    yield* kernel.addProduct(all, missing, weights, out, slots);
    for (const [k, slot] of slots.entries()) columns[missing[k]] = slot;
  }

  /** Makes whole columns, but copies each value that a held column already has. */
  private *fillBySymmetry(missing: Int32Array, slots: readonly Address[]): Steps {
    const { kernel, columns } = this;
    const { workspace } = kernel;
    const free = workspace.mark();
    for (let first = 0; first < missing.length; first += BATCH) {
      const batch = missing.subarray(first, first + BATCH);
      // In the rows' order, so that the writes to a column share its cache lines.
      const [known, unknown] = partition(columns);
      const [targets, rows, sources, knownAt, unknownAt] = [
        slots.slice(first, first + BATCH),
        batch,
        known.map((i) => columns[i]),
        known,
        unknown,
      ].map((list) => workspace.storeIntegers(list));
      const scatter: Visit = (tile, from, count, column, lanes) =>
        workspace.simd.scatterTile(targets + 4 * column, lanes, unknownAt + 4 * from, tile, count);
      yield* kernel.tiles(unknown, batch, scatter, false, true);
      workspace.split(Math.ceil(known.length / BAND), SCATTERED_COST * batch.length * known.length, (band) => {
        const [skipped, count] = [4 * band * BAND, Math.min(BAND, known.length - band * BAND)];
        workspace.simd.mirrorColumns(targets, rows, batch.length, sources + skipped, knownAt + skipped, count);
      });
      for (const [k, j] of batch.entries()) columns[j] = slots[first + k];
      free();
    }
  }

  /** With every column held, half of each is enough. The partial sums are the same on any number of threads. */
  private addBySymmetry(changes: Float64Array, out: Vector): void {
    const { workspace } = this.kernel;
    const size = changes.length;
    workspace.scoped(() => {
      const [weights, columns] = [workspace.store(changes), workspace.storeIntegers(this.columns)];
      const sums = Vector.several(workspace, PARTIAL_SUMS, size);
      workspace.split(PARTIAL_SUMS, (HELD_COST * size ** 2) / 2, (k) => {
        for (let first = 4 * k; first < size; first += 4 * PARTIAL_SUMS)
          workspace.simd.addSymmetricPanel(sums[k].address, size, columns, weights, first, Math.min(4, size - first));
      });
      for (const sum of sums) out.add(1, sum);
    });
  }

  private addHeld(rows: readonly number[], changes: Float64Array, out: Vector): void {
    const { workspace } = this.kernel;
    const count = padded(rows.length, 4);
    workspace.scoped(() => {
      const columns = Array.from({ length: count }, (_, k) => this.columns[rows[k] ?? rows[0]]);
      const [weights, columnsAt] = [workspace.store(rows.map((j) => changes[j])), workspace.storeIntegers(columns)];
      // Short runs of a column are slow to fetch, so there are few pieces. The sums do not depend on them.
      const piece = Math.max(LEAST_PIECE, padded(out.length / workspace.threads / 2, 8));
      workspace.split(Math.ceil(out.length / piece), HELD_COST * count * out.length, (k) =>
        workspace.simd.addColumns(
          out.address,
          k * piece,
          Math.min(out.length, (k + 1) * piece),
          columnsAt,
          weights,
          count,
        ),
      );
    });
  }
}
