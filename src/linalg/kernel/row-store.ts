import { type Address, padded, type Workspace } from "../workspace.js";
import type { Grid } from "./grid.js";
import { LANES } from "./kernel-matrix.js";
import type { Entries } from "./reader.js";

/** Rows in a workspace, laid out for the tile products of assembly/kernel-tiles.ts. */
export interface RowStore {
  /** The rows of a strip. */
  readonly depth: number;
  /** May allocate; what it allocates must stay while the row is used. */
  put(id: number, row: Entries): void;
  /** Writes a row into one lane of a strip of zeros. */
  pack(id: number, lane: Address): void;
  /** Makes the lane fit for packing again. */
  unpack(id: number, lane: Address): void;
  /** tile = (the listed rows)·strip */
  multiply(tile: Address, ids: Address, count: number, strip: Address): void;
}

export class DenseStore implements RowStore {
  protected readonly address: Address;

  constructor(
    protected readonly workspace: Workspace,
    capacity: number,
    readonly depth: number,
  ) {
    this.address = workspace.allocate(8 * capacity * depth);
  }

  put(id: number, { indices, values }: Entries): void {
    const from = this.address / 8 + id * this.depth;
    const { f64 } = this.workspace;
    if (values.length < this.depth) f64.fill(0, from, from + this.depth);
    for (let k = 0; k < values.length; k++) f64[from + indices[k]] = values[k];
  }

  pack(id: number, lane: Address): void {
    this.workspace.simd.packLane(lane, this.address + 8 * id * this.depth, 8, this.depth);
  }

  unpack(): void {}

  multiply(tile: Address, ids: Address, count: number, strip: Address): void {
    this.workspace.simd.denseTile(tile, this.address, 8 * this.depth, 8, ids, count, strip, this.depth);
  }
}

/** Rows on a grid, as 16-bit integers. Four of them take the place of a double. */
export class IntegerStore extends DenseStore {
  constructor(
    workspace: Workspace,
    capacity: number,
    cols: number,
    private readonly grid: Grid,
  ) {
    super(workspace, capacity, Math.ceil(cols / 4));
  }

  override put(id: number, { indices, values }: Entries): void {
    const row = new Int16Array(this.workspace.f64.buffer, this.address + 8 * id * this.depth, 4 * this.depth).fill(0);
    const inverse = 1 / this.grid.unit;
    for (let k = 0; k < values.length; k++) row[indices[k]] = Math.floor(values[k] * inverse + 0.5);
  }

  override multiply(tile: Address, ids: Address, count: number, strip: Address): void {
    this.workspace.simd.integerTile(tile, this.address, ids, count, strip, this.depth, this.grid.unit ** 2);
  }
}

const ENTRY_BYTES = 12;

/** Only the columns that occur get a row of the strip. */
export class SparseStore implements RowStore {
  depth = 0;
  private readonly extents: Address;
  /** One more than each column's row of the strip. */
  private readonly slots: Int32Array;

  constructor(
    private readonly workspace: Workspace,
    capacity: number,
    cols: number,
  ) {
    this.extents = workspace.allocate(8 * padded(capacity, 4));
    this.slots = new Int32Array(cols);
  }

  put(id: number, { indices, values }: Entries): void {
    const { slots, workspace } = this;
    const start = workspace.allocate(ENTRY_BYTES * values.length);
    const memory = new DataView(workspace.f64.buffer);
    for (let k = 0; k < values.length; k++) {
      slots[indices[k]] ||= ++this.depth;
      memory.setFloat64(start + ENTRY_BYTES * k, values[k], true);
      memory.setUint32(start + ENTRY_BYTES * k + 8, 8 * LANES * (slots[indices[k]] - 1), true);
    }
    memory.setUint32(this.extents + 8 * id, start, true);
    memory.setUint32(this.extents + 8 * id + 4, start + ENTRY_BYTES * values.length, true);
  }

  pack(id: number, lane: Address): void {
    this.workspace.simd.scatterLane(lane, this.extents + 8 * id, 1);
  }

  unpack(id: number, lane: Address): void {
    this.workspace.simd.scatterLane(lane, this.extents + 8 * id, 0);
  }

  multiply(tile: Address, ids: Address, count: number, strip: Address): void {
    this.workspace.simd.sparseTile(tile, this.extents, ids, count, strip);
  }
}
