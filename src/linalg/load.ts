import { InputError } from "../errors.js";
import { positiveIndices, range } from "./arrays.js";
import { BinnedMatrix } from "./binned/matrix.js";
import type { BinnedRows } from "./binned/rows.js";
import { termLoader } from "./binned/term.js";
import { DenseMatrix } from "./dense.js";
import type { Matrix } from "./matrix.js";
import { checkRow, type DenseRows, entryOf, isBinned, isNested, isSparse, type Rows, type SparseRows } from "./rows.js";
import { SparseMatrix } from "./sparse.js";
import type { Workspace } from "./workspace.js";

export interface LoadPlan {
  readonly cols: number;
  /** The rows to take. */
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
  readonly columnNorms: Float64Array;
}

/** Copies a caller's rows into a workspace in one pass, checking their values on the way. */
export function loadRows(workspace: Workspace, x: Rows, plan: LoadPlan): Loaded {
  const { squares, ...loaded } = isBinned(x)
    ? loadBinned(workspace, x, plan)
    : isSparse(x)
      ? loadSparse(workspace, x, plan)
      : loadDense(workspace, x, plan);
  // A bad value spoils its column's sum, so only then are the rows searched.
  if (squares.some((sum) => !(sum < 1e200))) for (const i of plan.kept) checkRow(x, i);
  const columnNorms = new Float64Array(squares.length);
  for (let j = 0; j < columnNorms.length; j++) columnNorms[j] = Math.sqrt(squares[j] / plan.kept.length);
  return { ...loaded, columnNorms };
}

const middle = (a: number, b: number, c: number) => Math.max(Math.min(a, b), Math.min(Math.max(a, b), c));

/** The median of medians of nine values. Being one of them, it turns a constant column into exact zeros. */
function typicalValue(x: Rows, kept: Int32Array, column: number): number {
  const at = (k: number) => entryOf(x, kept[Math.floor(((k + 0.5) * kept.length) / 9)], column);
  return middle(middle(at(0), at(3), at(6)), middle(at(1), at(4), at(7)), middle(at(2), at(5), at(8)));
}

const isFloats = (values: unknown) => values instanceof Float64Array || values instanceof Float32Array;

function copyNumbers(source: ArrayLike<unknown>, from: number, count: number, target: Float64Array, offset: number) {
  for (let k = 0; k < count; k++) {
    const value = source[from + k];
    target[offset + k] = typeof value === "number" ? value : Number.NaN;
  }
}

/** A loss may list each row twice, so the two ends do not tell. */
function isRun(kept: Int32Array, from: number, count: number): boolean {
  for (let r = 1; r < count; r++) if (kept[from + r] !== kept[from] + r) return false;
  return true;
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
      if (!isNested(x) && isFloats(x.values) && isRun(kept, from, count))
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
  const { kept } = plan;
  const { simd } = workspace;
  const copied = copySparse(workspace, x, kept);
  const { columns, counts } = renumberColumns(workspace, copied, plan.dropEmptyColumns);
  const matrix = Object.assign(copied, { cols: columns.length });
  const centre = new Float64Array(columns.length);
  for (let slot = 0; plan.centred && slot < columns.length; slot++)
    if (counts[slot] === kept.length) centre[slot] = typicalValue(x, kept, columns[slot]);

  const { top } = workspace;
  const [factors, sums] = [workspace.store(plan.factors), workspace.vector(columns.length)];
  const origin = plan.centred && counts.includes(kept.length) ? workspace.store(centre) : 0;
  const ordered = simd.sparseLoad(matrix.starts, matrix.indices, matrix.values, kept.length, factors, origin, sums);
  const squares = workspace.read(sums, columns.length);
  workspace.top = top;
  const { starts, indices, values } = matrix.arrays();
  for (let r = 0; !ordered && r < kept.length; r++) {
    const repeated = sortEntries(indices.subarray(starts[r], starts[r + 1]), values.subarray(starts[r], starts[r + 1]));
    if (repeated !== undefined)
      throw new InputError(`x lists column ${columns[repeated]} twice in row ${kept[r]}; give each entry once`);
  }
  return { matrix, columns: columns.length < x.cols ? columns : undefined, centre, squares };
}

/** The columns that are not binned, as they are. */
export function loadPlain(workspace: Workspace, { plain }: Pick<BinnedRows, "plain">, kept: Int32Array) {
  const factors = new Float64Array(kept.length).fill(1);
  const plan = { cols: plain.cols, kept, factors, centred: false, dropEmptyColumns: false };
  return loadRows(workspace, plain, plan).matrix as DenseMatrix | SparseMatrix;
}

/** Curves are centred already, and the columns beside them are left as they are. */
function loadBinned(workspace: Workspace, x: BinnedRows, { kept, factors }: LoadPlan) {
  const { places } = x;
  const terms = x.terms.map(termLoader(workspace, places ? kept.map((i) => places[i]) : kept));
  const own = factors.some((factor) => factor !== 1) ? workspace.store(factors) : undefined;
  const matrix = new BinnedMatrix(workspace, loadPlain(workspace, x, kept), terms, own);
  const squares = workspace.scoped(() => {
    const sums = workspace.vector(x.cols + 1);
    matrix.addColumnSquares(workspace.store(new Float64Array(kept.length).fill(1)), sums);
    return workspace.read(sums, x.cols);
  });
  return { matrix, centre: new Float64Array(x.cols), squares };
}

function copySparse(workspace: Workspace, x: SparseRows, kept: Int32Array): SparseMatrix {
  const { indptr } = x;
  const bounds = new Int32Array(kept.length + 1);
  for (let r = 0; r < kept.length; r++) bounds[r + 1] = bounds[r] + indptr[kept[r] + 1] - indptr[kept[r]];
  const matrix = new SparseMatrix(workspace, kept.length, x.cols, bounds[kept.length]);
  const { starts, indices, values } = matrix.arrays();
  starts.set(bounds);
  const source =
    x.indices instanceof Int32Array || x.indices instanceof Uint32Array ? x.indices : Int32Array.from(x.indices);
  // Consecutive rows are copied as one run.
  for (let first = 0, last = 0; first < kept.length; first = ++last) {
    while (last + 1 < kept.length && kept[last + 1] === kept[last] + 1) last++;
    const [from, to] = [indptr[kept[first]], indptr[kept[last] + 1]];
    indices.set(source.subarray(from, to), bounds[first]);
    if (isFloats(x.values)) values.set(x.values.subarray(from, to), bounds[first]);
    else copyNumbers(x.values, from, to - from, values, bounds[first]);
  }
  return matrix;
}

/** Counts the entries of each column that stays, and numbers those columns from 0. */
function renumberColumns(workspace: Workspace, matrix: SparseMatrix, dropEmpty: boolean) {
  const { simd } = workspace;
  // Hashed indices may run far past the number of entries, and then get no table with a place for each.
  const used = dropEmpty && matrix.cols > 8 * matrix.entries ? rankIndices(matrix.arrays().indices) : undefined;
  const width = used?.length ?? matrix.cols;
  return workspace.scoped(() => {
    const table = workspace.vector(Math.ceil(width / 2));
    simd.countIndices(table, matrix.indices, matrix.entries);
    const slots = workspace.integers(table, width);
    const columns = used ?? (dropEmpty ? positiveIndices(slots) : range(0, width));
    if (columns.length === width) return { columns, counts: slots.slice() };
    const counts = new Int32Array(columns.length);
    for (let slot = 0; slot < columns.length; slot++) {
      counts[slot] = slots[columns[slot]];
      slots[columns[slot]] = slot;
    }
    simd.renumber(matrix.indices, matrix.entries, table);
    return { columns, counts };
  });
}

/** Replaces each index by its rank among the distinct ones, and returns those. */
function rankIndices(indices: Int32Array): Int32Array {
  const distinct = Int32Array.from(new Set(indices)).sort();
  const ranks = new Map(Array.from(distinct, (index, rank) => [index, rank]));
  for (let k = 0; k < indices.length; k++) indices[k] = ranks.get(indices[k]) as number;
  return distinct;
}

/** Sorts one row by column, and returns a column that occurs twice, if any. */
function sortEntries(indices: Int32Array, values: Float64Array): number | undefined {
  const sorted = Array.from(indices, (index, k) => [index, values[k]]).sort((a, b) => a[0] - b[0]);
  for (const [k, [index, value]] of sorted.entries()) [indices[k], values[k]] = [index, value];
  return indices.find((index, k) => index === indices[k - 1]);
}
