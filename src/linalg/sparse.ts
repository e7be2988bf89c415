import { ColumnCopy } from "./column-copy.js";
import type { Aggregation, Matrix } from "./matrix.js";
import { type Steps, WORK_PER_STEP } from "./steps.js";
import type { SymmetricMatrix } from "./symmetric.js";
import type { Address, Workspace } from "./workspace.js";

/** Compressed rows, with increasing indices in each row. */
export class SparseMatrix implements Matrix {
  readonly starts: Address;
  readonly indices: Address;
  readonly values: Address;
  byColumns?: ColumnCopy<SparseMatrix>;

  /** The arrays are left for the caller to write. */
  constructor(
    private readonly workspace: Workspace,
    readonly rows: number,
    readonly cols: number,
    readonly entries: number,
  ) {
    this.starts = workspace.allocate(4 * (rows + 1));
    this.indices = workspace.allocate(4 * entries);
    this.values = workspace.allocate(8 * entries);
  }

  /** Views of the three arrays, valid until the next allocation. */
  arrays() {
    const { workspace } = this;
    return {
      starts: workspace.integers(this.starts, this.rows + 1),
      indices: workspace.integers(this.indices, this.entries),
      values: workspace.view(this.values, this.entries),
    };
  }

  multiply(v: Address, out: Address, from = 0, count = this.rows): void {
    if (count === this.rows && this.byColumns?.multiply(v, out)) return;
    this.workspace.simd.sparseMultiply(out + 8 * from, this.starts + 4 * from, this.indices, this.values, count, v);
  }

  addTransposed(u: Address, out: Address, from = 0, count = this.rows): void {
    this.workspace.simd.sparseAddTransposed(
      out,
      this.starts + 4 * from,
      this.indices,
      this.values,
      count,
      u + 8 * from,
    );
  }

  *addColumnGram(weights: Address, out: SymmetricMatrix): Steps {
    const { simd } = this.workspace;
    const chunk = Math.ceil(WORK_PER_STEP / (1 + (this.cols * this.entries) / this.rows));
    for (let from = 0; from < this.rows; from += chunk) {
      if (from > 0) yield;
      const rows = Math.min(chunk, this.rows - from);
      const starts = this.starts + 4 * from;
      simd.sparseAddGram(out.address, out.stride, starts, this.indices, this.values, rows, weights + 8 * from);
    }
  }

  *addRowGram(weights: Address, out: SymmetricMatrix): Steps {
    const { top } = this.workspace;
    yield* this.transposed().addColumnGram(weights, out);
    this.workspace.top = top;
  }

  rowSquares(weights: Address, out: Address): void {
    this.workspace.simd.sparseRowSquares(out, this.starts, this.indices, this.values, this.rows, weights);
  }

  select(columns: Int32Array): SparseMatrix {
    const slots = new Int32Array(this.cols).fill(-1);
    for (let k = 0; k < columns.length; k++) slots[columns[k]] = k;
    const { workspace, rows } = this;
    const table = workspace.storeIntegers(slots);
    const size = workspace.simd.sparseSelect(0, 0, 0, ...this.layout(), rows, table);
    const selected = new SparseMatrix(workspace, rows, columns.length, size);
    workspace.simd.sparseSelect(...selected.layout(), ...this.layout(), rows, table);
    return selected;
  }

  layout() {
    return [this.starts, this.indices, this.values] as const;
  }

  keepColumns(): void {
    this.byColumns = new ColumnCopy(this.workspace, this.transposed());
  }

  transposed(): SparseMatrix {
    const result = new SparseMatrix(this.workspace, this.cols, this.rows, this.entries);
    const { simd } = this.workspace;
    const starts = result.arrays().starts.fill(0);
    // Each column's end is first its count, then its beginning, and gets to its place as the entries are dealt.
    const ends = result.starts + 4;
    simd.countIndices(ends, this.indices, this.entries);
    for (let j = 1, total = 0; j <= this.cols; j++) {
      const count = starts[j];
      starts[j] = total;
      total += count;
    }
    simd.sparseTranspose(ends, result.indices, result.values, this.starts, this.indices, this.values, this.rows);
    return result;
  }

  aggregate({ count, groups, shares }: Aggregation): SparseMatrix {
    const { workspace, cols } = this;
    const bounds = bucketStarts(groups, count);
    const members = new Int32Array(bounds[count]);
    const next = bounds.slice();
    const lengths = new Int32Array(count);
    const sourceStarts = this.arrays().starts;
    for (let i = 0; i < this.rows; i++) {
      const group = groups[i];
      if (group < 0) continue;
      members[next[group]++] = i;
      lengths[group] = Math.min(cols, lengths[group] + sourceStarts[i + 1] - sourceStarts[i]);
    }

    const capacity = lengths.reduce((sum, length) => sum + length, 0);
    const aggregated = new SparseMatrix(workspace, count, cols, capacity);
    const sum = workspace.vector(cols);
    const sums = workspace.view(sum, cols);
    const { starts, indices, values } = this.arrays();
    const target = aggregated.arrays();
    let size = 0;
    const append = (column: number, value: number) => {
      target.indices[size] = column;
      target.values[size++] = value;
    };
    for (let group = 0; group < count; group++) {
      target.starts[group] = size;
      if (bounds[group + 1] - bounds[group] === 1) {
        const i = members[bounds[group]];
        for (let k = starts[i]; k < starts[i + 1]; k++) append(indices[k], shares[i] * values[k]);
        continue;
      }
      for (const i of members.subarray(bounds[group], bounds[group + 1]))
        workspace.simd.sparseAddRow(sum, shares[i], this.indices, this.values, starts[i], starts[i + 1]);
      for (let j = 0; j < cols; j++) if (sums[j] !== 0) append(j, sums[j]);
      sums.fill(0);
    }
    target.starts[count] = size;
    workspace.top = sum;
    return Object.assign(aggregated, { entries: size });
  }
}

/** Where each bucket begins when items are listed bucket by bucket. Negative keys are left out. */
function bucketStarts(keys: Int32Array, buckets: number): Int32Array {
  const starts = new Int32Array(buckets + 1);
  for (let k = 0; k < keys.length; k++) if (keys[k] >= 0) starts[keys[k] + 1]++;
  for (let j = 0; j < buckets; j++) starts[j + 1] += starts[j];
  return starts;
}
