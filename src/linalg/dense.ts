import { ColumnCopy } from "./column-copy.js";
import type { Aggregation, Matrix } from "./matrix.js";
import { type Steps, WORK_PER_STEP } from "./steps.js";
import type { SymmetricMatrix } from "./symmetric.js";
import { Vector } from "./vector.js";
import { type Address, padded, type Workspace } from "./workspace.js";

/** Entries of each vector that are packed at a time; the panels then stay in cache. */
const DEPTH = 96;

/** Row-major, with rows padded by a zero to an even length. */
export class DenseMatrix implements Matrix {
  readonly stride: number;
  readonly entries: number;
  readonly address: Address;
  byColumns?: ColumnCopy<DenseMatrix>;

  /** The entries, padding included, are left for the caller to write. */
  constructor(
    private readonly workspace: Workspace,
    readonly rows: number,
    readonly cols: number,
  ) {
    this.stride = padded(cols, 2);
    this.entries = rows * cols;
    this.address = workspace.allocate(8 * rows * this.stride);
  }

  static zeros(workspace: Workspace, rows: number, cols: number): DenseMatrix {
    const matrix = new DenseMatrix(workspace, rows, cols);
    workspace.simd.clear(matrix.address, rows * matrix.stride);
    return matrix;
  }

  row(index: number): Address {
    return this.address + 8 * index * this.stride;
  }

  /** The entries of `count` rows, with their padding. */
  rowVector(index: number, count = 1): Vector {
    return new Vector(this.workspace, this.row(index), count * this.stride);
  }

  multiply(v: Address, out: Address, from = 0, count = this.rows): void {
    if (count === this.rows && this.byColumns?.multiply(v, out)) return;
    this.workspace.simd.denseMultiply(out + 8 * from, this.row(from), count, this.stride, v);
  }

  addTransposed(u: Address, out: Address, from = 0, count = this.rows): void {
    this.workspace.simd.denseAddTransposed(out, this.row(from), count, this.stride, u + 8 * from);
  }

  addColumnGram(weights: Address, out: SymmetricMatrix): Steps {
    const { simd } = this.workspace;
    let next = 0;
    return this.addGram(out, this.cols, simd.countNonzeros(weights, this.rows), (panels, _, depth) => {
      next += simd.packColumns(panels, this.row(next), this.stride, depth, weights + 8 * next);
    });
  }

  addRowGram(weights: Address, out: SymmetricMatrix): Steps {
    const { workspace } = this;
    return this.addGram(out, this.rows, this.cols, (panels, from, depth) =>
      workspace.scoped(() => {
        const roots = workspace.allocate(8 * depth);
        const { f64 } = workspace;
        for (let k = 0; k < depth; k++) f64[roots / 8 + k] = Math.sqrt(f64[weights / 8 + from + k]);
        workspace.simd.packRows(panels, this.address + 8 * from, this.stride, this.rows, depth, roots);
      }),
    );
  }

  rowSquares(weights: Address, out: Address): void {
    this.workspace.simd.denseRowSquares(out, this.address, this.rows, this.stride, weights);
  }

  aggregate({ count, groups, shares }: Aggregation): DenseMatrix {
    const { workspace, address, rows, stride } = this;
    const aggregated = DenseMatrix.zeros(workspace, count, this.cols);
    workspace.scoped(() =>
      workspace.simd.denseAggregate(
        aggregated.address,
        address,
        rows,
        stride,
        workspace.storeIntegers(groups),
        workspace.store(shares),
      ),
    );
    return aggregated;
  }

  select(columns: Int32Array): DenseMatrix {
    const { workspace, rows } = this;
    const selected = new DenseMatrix(workspace, rows, columns.length);
    const transposed = this.byColumns?.transposed;
    workspace.scoped(() => {
      const list = workspace.storeIntegers(columns);
      if (transposed)
        workspace.simd.denseTranspose(
          selected.address,
          selected.stride,
          transposed.address,
          transposed.stride,
          list,
          columns.length,
          rows,
        );
      else workspace.simd.denseSelect(selected.address, this.address, rows, this.stride, list, columns.length);
    });
    return selected;
  }

  keepColumns(): void {
    const transposed = new DenseMatrix(this.workspace, this.cols, this.rows);
    this.workspace.simd.denseTranspose(
      transposed.address,
      transposed.stride,
      this.address,
      this.stride,
      0,
      this.rows,
      this.cols,
    );
    this.byColumns = new ColumnCopy(this.workspace, transposed);
  }

  layout() {
    return [0, this.stride, this.address] as const;
  }

  /** Adds the inner products of `count` vectors of the given length, which `pack` delivers slice by slice. */
  private *addGram(
    out: SymmetricMatrix,
    count: number,
    length: number,
    pack: (panels: Address, from: number, depth: number) => void,
  ): Steps {
    const { workspace } = this;
    const panels = workspace.allocate(8 * DEPTH * padded(count, 4));
    for (let from = 0, work = 0; from < length; from += DEPTH) {
      const depth = Math.min(DEPTH, length - from);
      pack(panels, from, depth);
      workspace.split(Math.ceil(count / 4), (depth * count ** 2) / 2, (panel) =>
        workspace.simd.addPanelGram(out.address, out.stride, panels, panel, depth),
      );
      work += (depth * count ** 2) / 2;
      if (work > WORK_PER_STEP) {
        work = 0;
        yield;
      }
    }
    workspace.top = panels;
  }
}
