import type { Rows } from "../rows.js";
import { type Steps, WORK_PER_STEP } from "../steps.js";
import { type Address, padded, type Workspace } from "../workspace.js";
import { type Grid, gridOf, isOnGrid } from "./grid.js";
import { KernelMatrix, LANES, TILE_ROWS, type Visit } from "./kernel-matrix.js";
import { centreOf, type Entries, ORIGIN, RowReader, spacedSample, squaredDistance, squaredLength } from "./reader.js";
import { DenseStore, IntegerStore, type RowStore, SparseStore } from "./row-store.js";
import { FAR, type Formula, isBlurred, POWER_CONSTANTS, rateOf } from "./shape.js";

/** Rows with a smaller share of entries are multiplied faster as sparse ones. */
const SPARSE_SHARE = 0.55;
/** The doubles of packed columns, and of rows, that are used together; both then stay in the second-level cache. */
const [PACKED_DOUBLES, ROW_DOUBLES] = [49_152, 24_576];
/** The cost of turning a product into a kernel value, in multiplications. */
const FINISHING_COST = 16;

/** A linear, polynomial or rbf kernel, made by matrix products. */
export class FormulaMatrix extends KernelMatrix {
  readonly cost: number;
  /** If there is one, the matrix takes only rows that lie on it. */
  private readonly grid?: Grid;
  private readonly store: RowStore;
  private readonly centre: Entries;
  private readonly rate: number;
  private readonly sizes: Address;
  private readonly constants: Address;
  private readonly zero: Address;
  /** The rows far from the centre, as given. */
  private readonly farRows = new Map<number, Entries>();

  /** Makes room for the kept rows of x and `spare` more, which a `loader` must then fill. With `anyRows`, it takes all. */
  constructor(
    workspace: Workspace,
    private readonly formula: Formula,
    x: Rows,
    private readonly kept: Int32Array,
    { spare = 0, anyRows = false } = {},
  ) {
    super(workspace);
    this.centre = formula.family === "distance" ? centreOf(x, kept) : ORIGIN;
    this.rate = rateOf(formula);
    const reader = new RowReader(x, this.centre);
    const sample = spacedSample(kept, 64);
    const entries = sample.reduce((sum, i) => sum + reader.read(i).values.length, 0) / Math.max(1, sample.length);
    const work = Math.min(entries / SPARSE_SHARE, reader.cols);
    this.grid = !anyRows && reader.cols / 4 < work ? gridOf(reader, kept) : undefined;
    this.cost = FINISHING_COST + (this.grid ? reader.cols / 4 : work);
    const capacity = kept.length + spare;
    this.constants = workspace.store(POWER_CONSTANTS);
    this.zero = workspace.vector(1);
    this.sizes = workspace.vector(capacity);
    this.store = this.grid
      ? new IntegerStore(workspace, capacity, reader.cols, this.grid)
      : new (work < reader.cols ? SparseStore : DenseStore)(workspace, capacity, reader.cols);
  }

  /** A function that tells whether the matrix can take a row of x. */
  taker(x: Rows): (row: number) => boolean {
    const { grid, centre } = this;
    const reader = new RowReader(x, centre);
    return (row) => !grid || isOnGrid(reader.read(row), grid);
  }

  /** A function that makes the listed rows of x the rows `first`, `first` + 1, … of the matrix. */
  loader(x: Rows): (rows: Int32Array, first: number) => Steps {
    const [centred, given] = [new RowReader(x, this.centre), new RowReader(x)];
    const { workspace, store, rate, sizes, farRows, formula } = this;
    const pause = Math.ceil(WORK_PER_STEP / 50 / this.cost);
    return function* (rows, first) {
      for (let r = 0; r < rows.length; r++) {
        const row = centred.read(rows[r]);
        const size = rate * squaredLength(row);
        store.put(first + r, row);
        workspace.f64[sizes / 8 + first + r] = size;
        if (size > FAR && formula.family === "distance") farRows.set(first + r, given.copy(rows[r]));
        else farRows.delete(first + r);
        if (r % pause === pause - 1) yield;
      }
    };
  }

  diagonal(): Float64Array {
    const { formula } = this;
    const sizes = this.workspace.read(this.sizes, this.kept.length);
    if (formula.family === "distance") return sizes.fill(1);
    return sizes.map((size) => (formula.coef0 + formula.gamma * size) ** formula.degree);
  }

  *tiles(rows: Int32Array, columns: Int32Array, visit: Visit, lower = false, splits = false): Steps {
    const { workspace, store } = this;
    const depth = Math.max(1, store.depth);
    const group = Math.min(padded(Math.min(PACKED_DOUBLES / depth, 256), LANES), padded(columns.length, LANES));
    const chunk = Math.min(TILE_ROWS, padded(ROW_DOUBLES / this.cost, LANES));
    const ids = workspace.storeIntegers(rows);
    const tiles = workspace.allocate(8 * LANES * TILE_ROWS * workspace.parts);
    const laneSizes = workspace.vector(group);
    const strips = workspace.vector(group * depth);
    const laneOf = (j: number) => strips + 8 * ((j - (j % LANES)) * depth + (j % LANES));

    for (let first = 0; first < columns.length; first += group) {
      const packed = columns.subarray(first, first + group);
      for (const [j, id] of packed.entries()) {
        store.pack(id, laneOf(j));
        workspace.f64[laneSizes / 8 + j] = workspace.f64[this.sizes / 8 + id];
      }
      const batch = chunk * Math.ceil(WORK_PER_STEP / 8 / (chunk * packed.length * this.cost));
      for (let top = lower ? first : 0; top < rows.length; top += batch) {
        const values = Math.min(batch, rows.length - top) * packed.length;
        // Far rows are mended outside WebAssembly.
        const work = splits && this.farRows.size === 0 ? values * this.cost : 0;
        workspace.split(Math.ceil(values / packed.length / chunk), work, (item, part) => {
          const [from, tile] = [top + item * chunk, tiles + 8 * LANES * TILE_ROWS * part];
          const count = Math.min(chunk, rows.length - from);
          for (let j = 0; j < packed.length; j += LANES) {
            const lanes = Math.min(LANES, packed.length - j);
            store.multiply(tile, ids + 4 * from, count, laneOf(j));
            this.finish(tile, ids + 4 * from, count, laneSizes + 8 * j, packed.subarray(j, j + lanes));
            visit(tile, from, count, first + j, lanes);
          }
        });
        if (this.isPauseDue(values)) yield;
      }
      for (const [j, id] of packed.entries()) store.unpack(id, laneOf(j));
    }
    workspace.top = ids;
  }

  /** Turns a tile of products into kernel values. */
  private finish(tile: Address, ids: Address, count: number, laneSizes: Address, columns: Int32Array): void {
    const { formula } = this;
    const { simd } = this.workspace;
    // Whatever a spare lane holds must not overflow, since it is multiplied by 0 later.
    for (let lane = columns.length; lane < LANES; lane++) simd.copyStrided(tile + 8 * lane, LANES, this.zero, 0, count);
    if (formula.family === "product") {
      simd.polynomialTile(tile, count, formula.gamma, formula.coef0, formula.degree);
      return;
    }
    simd.distanceTile(tile, ids, count, 2 * this.rate, this.sizes, laneSizes);
    if (this.farRows.size > 0) this.sharpen(tile, this.workspace.integers(ids, count), columns);
    simd.powerOfTwoTile(tile, count, this.constants);
  }

  private sharpen(tile: Address, rows: Int32Array, columns: Int32Array): void {
    const { f64 } = this.workspace;
    const sizes = this.sizes / 8;
    for (const [lane, id] of columns.entries()) {
      const column = this.farRows.get(id);
      if (!column) continue;
      for (let i = 0, at = tile / 8 + lane; i < rows.length; i++, at += LANES)
        if (isBlurred(f64[at], f64[sizes + rows[i]], f64[sizes + id]))
          f64[at] = -this.rate * squaredDistance(this.farRows.get(rows[i]) as Entries, column);
    }
  }
}
