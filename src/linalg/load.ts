import { InputError } from "../errors.js";
import { DenseMatrix } from "./dense.js";
import type { Matrix } from "./matrix.js";
import { checkRow, type DenseRows, entryOf, isNested, isSparse, type Rows, type SparseRows } from "./rows.js";
import { SparseMatrix } from "./sparse.js";
import type { Workspace } from "./workspace.js";

export interface LoadPlan {
  readonly cols: number;
  /** The rows to take, in increasing order. */
  readonly kept: Int32Array;
  /** What each kept row is multiplied by. */
  readonly factors: Float64Array;
  readonly centred: boolean;
  readonly dropEmptyColumns: boolean;
}

export interface Loaded {
  /** Row i is factors[i]·(x[kept[i]] − centre). */
  readonly matrix: Matrix;
  /** The input column behind each column of the matrix, unless all were kept. */
  readonly columns?: Int32Array;
  readonly centre: Float64Array;
  /** The root mean square of each column of the matrix. */
  readonly spreads: Float64Array;
}

/** Copies a caller's rows into a workspace in one pass, checking their values on the way. */
export function loadRows(workspace: Workspace, x: Rows, plan: LoadPlan): Loaded {
  const { squares, ...loaded } = isSparse(x) ? loadSparse(workspace, x, plan) : loadDense(workspace, x, plan);
  // A bad value spoils its column's sum, so only then are the rows searched.
  if (squares.some((sum) => !(sum < 1e200))) for (const i of plan.kept) checkRow(x, i);
  return { ...loaded, spreads: squares.map((sum) => Math.sqrt(sum / plan.kept.length)) };
}

const middle = (a: number, b: number, c: number) => Math.max(Math.min(a, b), Math.min(Math.max(a, b), c));

/** The median of medians of nine values. Being one of them, it turns a constant column into exact zeros. */
function typicalValue(x: Rows, kept: Int32Array, column: number): number {
  const at = (k: number) => entryOf(x, kept[Math.floor(((k + 0.5) * kept.length) / 9)], column);
  return middle(middle(at(0), at(3), at(6)), middle(at(1), at(4), at(7)), middle(at(2), at(5), at(8)));
}

function copyNumbers(source: ArrayLike<unknown>, from: number, count: number, target: Float64Array, offset: number) {
  for (let k = 0; k < count; k++) {
    const value = source[from + k];
    target[offset + k] = typeof value === "number" ? value : Number.NaN;
  }
}

function loadDense(workspace: Workspace, x: DenseRows | readonly ArrayLike<number>[], plan: LoadPlan) {
  const { cols, kept } = plan;
  const matrix = new DenseMatrix(workspace, kept.length, cols);
  const centre = new Float64Array(cols);
  if (plan.centred) for (let j = 0; j < cols; j++) centre[j] = typicalValue(x, kept, j);

  const chunk = Math.ceil(4096 / (cols + 1));
  const squares = workspace.scoped(() => {
    const [factors, origin, sums] = [workspace.store(plan.factors), workspace.store(centre), workspace.vector(cols)];
    const buffer = workspace.allocate(8 * chunk * cols);
    const { f64, simd } = workspace;
    for (let from = 0; from < kept.length; from += chunk) {
      const count = Math.min(chunk, kept.length - from);
      const consecutive = kept[from + count - 1] - kept[from] === count - 1;
      if (!isNested(x) && consecutive && (x.values instanceof Float64Array || x.values instanceof Float32Array))
        f64.set(x.values.subarray(kept[from] * cols, (kept[from] + count) * cols), buffer / 8);
      else
        for (let r = 0; r < count; r++) {
          const i = kept[from + r];
          copyNumbers(isNested(x) ? x[i] : x.values, isNested(x) ? 0 : i * cols, cols, f64, buffer / 8 + r * cols);
        }
      simd.denseLoad(matrix.row(from), buffer, count, cols, factors + 8 * from, origin, sums);
    }
    return workspace.read(sums, cols);
  });
  return { matrix, centre, squares };
}

/** Only a column without gaps is centred, which keeps the pattern; one with gaps cannot have a large offset. */
function loadSparse(workspace: Workspace, x: SparseRows, plan: LoadPlan) {
  const { kept, factors } = plan;
  const { indptr, indices: sourceIndices, values: sourceValues } = x;
  // Holds each column's count of entries first, and then its new index.
  const slots = new Int32Array(x.cols);
  const used: number[] = [];
  let entries = 0;
  for (let r = 0; r < kept.length; r++)
    for (let k = indptr[kept[r]], end = indptr[kept[r] + 1]; k < end; k++, entries++)
      if (slots[sourceIndices[k]]++ === 0) used.push(sourceIndices[k]);

  const columns = plan.dropEmptyColumns ? Int32Array.from(used).sort() : slots.map((_, j) => j);
  const centre = new Float64Array(columns.length);
  for (let slot = 0; slot < columns.length; slot++) {
    const j = columns[slot];
    if (plan.centred && slots[j] === kept.length) centre[slot] = typicalValue(x, kept, j);
    slots[j] = slot;
  }

  const matrix = new SparseMatrix(workspace, kept.length, columns.length, entries);
  const { starts, indices, values } = matrix.arrays();
  const squares = new Float64Array(columns.length);
  let size = 0;
  for (let r = 0; r < kept.length; r++) {
    starts[r] = size;
    let [previous, increasing] = [-1, true];
    for (let k = indptr[kept[r]], end = indptr[kept[r] + 1]; k < end; k++) {
      const slot = slots[sourceIndices[k]];
      const value = sourceValues[k];
      const entry = typeof value === "number" ? factors[r] * (value - centre[slot]) : Number.NaN;
      if (slot <= previous) increasing = false;
      previous = slot;
      squares[slot] += entry * entry;
      indices[size] = slot;
      values[size++] = entry;
    }
    if (increasing) continue;
    const repeated = sortEntries(indices.subarray(starts[r], size), values.subarray(starts[r], size));
    if (repeated !== undefined)
      throw new InputError(`x lists column ${columns[repeated]} twice in row ${kept[r]}; give each entry once`);
  }
  starts[kept.length] = size;
  return { matrix, columns: columns.length < x.cols ? columns : undefined, centre, squares };
}

/** Sorts one row by column, and returns a column that occurs twice, if any. */
function sortEntries(indices: Int32Array, values: Float64Array): number | undefined {
  const sorted = Array.from(indices, (index, k) => [index, values[k]]).sort((a, b) => a[0] - b[0]);
  for (const [k, [index, value]] of sorted.entries()) [indices[k], values[k]] = [index, value];
  return indices.find((index, k) => index === indices[k - 1]);
}
