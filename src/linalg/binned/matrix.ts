import { positiveIndices, range } from "../arrays.js";
import { DenseMatrix } from "../dense.js";
import type { Aggregation, Matrix } from "../matrix.js";
import type { SparseMatrix } from "../sparse.js";
import type { Steps } from "../steps.js";
import type { SymmetricMatrix } from "../symmetric.js";
import type { Address, Workspace } from "../workspace.js";
import { addGramByHistograms, histogramWork } from "./gram.js";
import type { BinnedTerm } from "./term.js";

/** Rows are multiplied out in runs of about this many entries, which stay in the cache. */
const RUN_ENTRIES = 2 ** 17;
/** Products take this many rows through all terms at a time, so that the row vector and shared bins stay in the cache. */
const RUN_ROWS = 2 ** 13;

/** diag(factors)·[plain, H₁T₁, H₂T₂, …]. A product costs a few operations for each row and term, whatever the knots. */
export class BinnedMatrix implements Matrix {
  readonly rows: number;
  readonly cols: number;
  readonly entries: number;
  /** The first column of each term. */
  readonly starts: number[] = [];

  constructor(
    readonly workspace: Workspace,
    readonly plain: DenseMatrix | SparseMatrix,
    readonly terms: readonly BinnedTerm[],
    private readonly factors?: Address,
  ) {
    ({ rows: this.rows, cols: this.cols, entries: this.entries } = plain);
    for (const { cols, corners, nodes } of terms) {
      this.starts.push(this.cols);
      this.cols += cols;
      this.entries += corners * this.rows + nodes * cols;
    }
  }

  multiply(v: Address, out: Address, from = 0, count = this.rows): void {
    const { terms, starts, factors } = this;
    this.plain.multiply(v, out, from, count);
    for (let first = from; first < from + count; first += RUN_ROWS)
      for (let t = 0; t < terms.length; t++)
        terms[t].addProduct(v + 8 * starts[t], out, first, Math.min(first + RUN_ROWS, from + count));
    if (factors) this.workspace.simd.multiplyElements(out + 8 * from, out + 8 * from, factors + 8 * from, count);
  }

  addTransposed(u: Address, out: Address, from = 0, count = this.rows): void {
    const { terms, starts, workspace } = this;
    const { top } = workspace;
    const own = this.timesFactors(u, 1, from, count);
    this.plain.addTransposed(own, out, from, count);
    for (let first = from; first < from + count; first += RUN_ROWS)
      for (let t = 0; t < terms.length; t++)
        terms[t].addTransposed(own, out + 8 * starts[t], first, Math.min(first + RUN_ROWS, from + count));
    workspace.top = top;
  }

  /** Adds at least Σ_i weights[i]·A[i, j]² to out[j], and for a smooth column hardly more. */
  addColumnSquares(weights: Address, out: Address, count = this.rows): void {
    const { workspace } = this;
    workspace.scoped(() => {
      const own = this.timesFactors(weights, 2);
      workspace.simd.addColumnSquares(out, workspace.storeIntegers(this.plain.layout()), count, own);
      for (const [t, term] of this.terms.entries()) term.addColumnSquares(own, out + 8 * this.starts[t], count);
    });
  }

  /** The multiplications of a Gram matrix of `count` rows, by dense tiles and by histograms. */
  gramWork(count: number) {
    return [(count * this.cols ** 2) / 2, histogramWork(this, count)];
  }

  *addColumnGram(weights: Address, out: SymmetricMatrix): Steps {
    const { workspace } = this;
    const { top } = workspace;
    const list = positiveIndices(workspace.view(weights, this.rows));
    const [dense, byHistograms] = this.gramWork(list.length);
    if (byHistograms < dense) yield* addGramByHistograms(this, this.timesFactors(weights, 2), list, out);
    else
      for (const rows of this.runs(list)) {
        const own = workspace.store(Float64Array.from(rows, (i) => workspace.f64[weights / 8 + i]));
        yield* this.denseRows(rows).addColumnGram(own, out);
        workspace.top = top;
      }
    workspace.top = top;
  }

  *addRowGram(weights: Address, out: SymmetricMatrix): Steps {
    const { top } = this.workspace;
    yield* this.denseRows(range(0, this.rows)).addRowGram(weights, out);
    this.workspace.top = top;
  }

  rowSquares(weights: Address, out: Address): void {
    for (const rows of this.runs(range(0, this.rows)))
      this.workspace.scoped(() => this.denseRows(rows).rowSquares(weights, out + 8 * rows[0]));
  }

  aggregate({ count, groups, shares }: Aggregation): Matrix {
    const { workspace } = this;
    const sizes = new Int32Array(count);
    for (const group of groups) if (group >= 0) sizes[group]++;
    if (sizes.every((size) => size === 1)) return this.sample({ count, groups, shares });
    const aggregated = DenseMatrix.zeros(workspace, count, this.cols);
    // One product sums a large group faster than its rows can be multiplied out.
    const isLarge = (group: number) => sizes[group] * this.cols > this.entries;
    for (const group of range(0, count).filter(isLarge))
      workspace.scoped(() => {
        const own = workspace.store(shares.map((share, i) => (groups[i] === group ? share : 0)));
        this.addTransposed(own, aggregated.row(group));
      });
    for (const rows of this.runs(positiveIndices(groups.map((group) => +(group >= 0 && !isLarge(group))))))
      workspace.scoped(() => {
        const dense = this.denseRows(rows);
        for (const [r, i] of rows.entries())
          workspace.simd.combine(
            aggregated.row(groups[i]),
            1,
            aggregated.row(groups[i]),
            shares[i],
            dense.row(r),
            this.cols,
          );
      });
    return aggregated;
  }

  select(columns: Int32Array): BinnedMatrix {
    let next = 0;
    const within = (start: number, cols: number) => {
      const first = next;
      while (next < columns.length && columns[next] < start + cols) next++;
      return columns.subarray(first, next).map((j) => j - start);
    };
    const plain = this.plain.select(within(0, this.plain.cols));
    const terms = this.terms.flatMap((term, t) => {
      const own = within(this.starts[t], term.cols);
      return own.length > 0 ? [term.select(own)] : [];
    });
    return new BinnedMatrix(this.workspace, plain, terms, this.factors);
  }

  /** Where no two rows merge, they stay binned. */
  private sample({ count, groups, shares }: Aggregation): BinnedMatrix {
    const { workspace, factors } = this;
    const rows = new Int32Array(count);
    for (let i = 0; i < groups.length; i++) if (groups[i] >= 0) rows[groups[i]] = i;
    const plain = this.plain.aggregate({ count, groups, shares: new Float64Array(groups.length).fill(1) });
    const own = Float64Array.from(rows, (i) => shares[i] * (factors ? workspace.f64[factors / 8 + i] : 1));
    return new BinnedMatrix(
      workspace,
      plain,
      this.terms.map((term) => term.onRows(rows)),
      workspace.store(own),
    );
  }

  private *runs(list: Int32Array) {
    const size = Math.max(96, Math.ceil(RUN_ENTRIES / this.cols));
    for (let from = 0; from < list.length; from += size) yield list.subarray(from, from + size);
  }

  /** The listed rows, multiplied out. */
  private denseRows(rows: Int32Array): DenseMatrix {
    const { workspace, factors } = this;
    const dense = DenseMatrix.zeros(workspace, rows.length, this.cols);
    const { address, stride } = dense;
    // A block of odd width adds a zero to the entry after it.
    workspace.vector(2);
    const list = workspace.storeIntegers(rows);
    workspace.simd.addPlainRows(address, stride, workspace.storeIntegers(this.plain.layout()), list, rows.length);
    for (const [t, term] of this.terms.entries()) term.addRows(list, rows.length, address + 8 * this.starts[t], stride);
    for (let r = 0; factors && r < rows.length; r++)
      workspace.simd.scale(dense.row(r), workspace.f64[factors / 8 + rows[r]], dense.row(r), this.cols);
    return dense;
  }

  /** u times a power of the factors. It may be newly allocated. */
  private timesFactors(u: Address, power: 1 | 2, from = 0, count = this.rows): Address {
    const { workspace, factors } = this;
    if (!factors) return u;
    const out = workspace.allocate(8 * this.rows);
    for (let k = 0; k < power; k++)
      workspace.simd.multiplyElements(out + 8 * from, (k ? out : u) + 8 * from, factors + 8 * from, count);
    return out;
  }
}
