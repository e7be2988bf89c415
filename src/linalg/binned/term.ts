import { DenseMatrix } from "../dense.js";
import type { Address, Workspace } from "../workspace.js";
import { type AxisValues, type Interpolated, nodeCount, positionsOf } from "./rows.js";

/** Where each row lies on an axis. */
interface Bins {
  readonly bins: Address;
  readonly fractions: Address;
}

/** Loads terms on the given rows, and each of their axes only once. */
export function termLoader(workspace: Workspace, places: Int32Array) {
  const loaded = new Map<AxisValues, Bins>();

  function binsOf(axis: AxisValues): Bins {
    const bins = loaded.get(axis) ?? storeBins(workspace, positionsOf(axis, places));
    loaded.set(axis, bins);
    return bins;
  }

  return ({ width, axes, bases }: Interpolated): BinnedTerm => {
    const [last, first] = axes.map(binsOf).reverse();
    const line = nodeCount(axes[axes.length - 1]);
    const address = storeTerm(workspace, line, last, first);
    const nodes = first ? line * nodeCount(axes[0]) : line;
    const padded = DenseMatrix.zeros(workspace, nodes + (first ? line + 1 : 1), width);
    const { simd, top } = workspace;
    const [along, across = workspace.store(new Float64Array(width).fill(1))] = bases
      .map((basis) => workspace.store(basis))
      .reverse();
    simd.multiplyRowPairs(padded.address, padded.stride, across, nodes / line, along, line, width);
    workspace.top = top;
    return new BinnedTerm(workspace, address, 2 * axes.length, nodes, padded);
  };
}

function storeBins(workspace: Workspace, positions: Float64Array): Bins {
  const rows = positions.length;
  const [bins, fractions] = [workspace.allocate(2 * rows), workspace.allocate(8 * rows)];
  const [whole, parts] = [new Uint16Array(workspace.f64.buffer, bins, rows), workspace.view(fractions, rows)];
  for (let i = 0; i < rows; i++) {
    whole[i] = positions[i];
    parts[i] = positions[i] - whole[i];
  }
  return { bins, fractions };
}

const storeTerm = (workspace: Workspace, line: number, last: Bins, first?: Bins) =>
  workspace.storeIntegers([last.bins, last.fractions, line, first?.bins ?? 0, first?.fractions ?? 0]);

/** The columns H·T of one curve or surface. assembly/bins.ts describes `address`, and the spare lines of `basis`. */
export class BinnedTerm {
  readonly cols: number;

  constructor(
    private readonly workspace: Workspace,
    readonly address: Address,
    /** The entries of a row of H. */
    readonly corners: number,
    readonly nodes: number,
    readonly basis: DenseMatrix,
  ) {
    this.cols = basis.cols;
  }

  /** out += H·T·v, on the rows `from` to `to` − 1. */
  addProduct(v: Address, out: Address, from: number, to: number): void {
    const { workspace, basis } = this;
    const table = workspace.allocate(8 * basis.rows);
    basis.multiply(v, table);
    workspace.simd.addInterpolation(out, this.address, table, from, to);
    workspace.top = table;
  }

  /** out += Tᵀ·Hᵀ·u */
  addTransposed(u: Address, out: Address, from: number, to: number): void {
    const table = this.histogram(u, from, to);
    this.basis.addTransposed(table, out, 0, this.nodes);
    this.workspace.top = table;
  }

  /** By convexity, the square of an interpolated entry is at most the interpolation of the squares. */
  addColumnSquares(weights: Address, out: Address, rows: number): void {
    const { workspace } = this;
    const masses = this.histogram(weights, 0, rows);
    workspace.simd.addColumnSquares(out, workspace.storeIntegers(this.basis.layout()), this.nodes, masses);
    workspace.top = masses;
  }

  /** Adds row list[r] to the line of `out` that starts r·stride entries in. */
  addRows(list: Address, count: number, out: Address, stride: number): void {
    this.workspace.simd.addBasisRows(out, stride, this.address, this.basis.address, this.basis.stride, list, count);
  }

  select(columns: Int32Array): BinnedTerm {
    return new BinnedTerm(this.workspace, this.address, this.corners, this.nodes, this.basis.select(columns));
  }

  onRows(rows: Int32Array): BinnedTerm {
    const { workspace } = this;
    const copy = (bins: Address, fractions: Address) => {
      const positions = new Float64Array(rows.length);
      const whole = new Uint16Array(workspace.f64.buffer, bins);
      for (let r = 0; r < rows.length; r++) positions[r] = whole[rows[r]] + workspace.f64[fractions / 8 + rows[r]];
      return storeBins(workspace, positions);
    };
    const [bins, fractions, line, firstBins, firstFractions] = new Uint32Array(workspace.f64.buffer, this.address, 5);
    const address = storeTerm(
      workspace,
      line,
      copy(bins, fractions),
      firstBins ? copy(firstBins, firstFractions) : undefined,
    );
    return new BinnedTerm(workspace, address, this.corners, this.nodes, this.basis);
  }

  /** Hᵀ·u, newly allocated. */
  private histogram(u: Address, from: number, to: number): Address {
    const { workspace, nodes } = this;
    const table = workspace.allocate(8 * nodes);
    workspace.simd.histogram(table, nodes, workspace.allocate(64 * nodes), this.address, u, from, to);
    return table;
  }
}
