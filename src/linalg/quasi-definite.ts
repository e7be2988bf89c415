import { DoubleDoubles, type SparseEntries } from "./double-double.js";
import { type Steps, WORK_PER_STEP } from "./steps.js";

/** A multiplication of double-doubles in JavaScript takes about as long as this many in a SIMD loop. */
const SLOWDOWN = 40;

/**
 * The sparse factors L·D·Lᵀ of a symmetric matrix, in double-double arithmetic and without pivoting. They exist in any
 * order for a quasi-definite matrix (Vanderbei, 1995), which has one positive and one negative definite block.
 */
export class QuasiDefiniteFactors {
  /** The columns of L·D, below the diagonal. */
  private readonly columns: SparseEntries[] = [];
  private readonly pivots: DoubleDoubles;

  constructor(private readonly size: number) {
    this.pivots = new DoubleDoubles(size);
  }

  /** Factors by columns, looking left. `lower` has the columns below the diagonal. False if a pivot changes its sign. */
  *factor(diagonal: Float64Array, lower: readonly SparseEntries[]): Steps<boolean> {
    const { size, columns, pivots } = this;
    const [column, multiplier] = [new DoubleDoubles(size), new DoubleDoubles(1)];
    // For each row, the columns whose next entry lies in it, and the place of that entry in each column.
    const waiting = Array.from({ length: size }, (): number[] => []);
    const next = new Int32Array(size);
    for (let j = 0, work = 0; j < size; j++) {
      column.set(j, diagonal[j]);
      column.add(1, 0, lower[j]);
      for (const k of waiting[j]) {
        const { indices, high, low } = columns[k];
        multiplier.set(0, -high[next[k]], -low[next[k]]);
        multiplier.divide(0, pivots.high[k], pivots.low[k]);
        column.add(multiplier.high[0], multiplier.low[0], columns[k], next[k]);
        work += SLOWDOWN * (indices.length - next[k]);
        if (++next[k] < indices.length) waiting[indices[next[k]]].push(k);
      }
      if (!(column.high[j] * Math.sign(diagonal[j]) > 0)) return false;
      pivots.set(j, column.high[j], column.low[j]);
      column.set(j, 0);
      // Only its children in the elimination tree, whose first entry lies in this row, bring a column new rows.
      const children = waiting[j].map((k) => columns[k]).filter(({ indices }) => indices[0] === j);
      columns[j] = column.take([lower[j], ...children], j);
      if (columns[j].indices.length > 0) waiting[columns[j].indices[0]].push(j);
      waiting[j] = [];
      if (work < WORK_PER_STEP) continue;
      work = 0;
      yield;
    }
    return true;
  }

  /** x ← (L·D·Lᵀ)⁻¹x */
  solve(x: DoubleDoubles): void {
    const { size, columns, pivots } = this;
    for (let j = 0; j < size; j++) {
      const [high, low] = [x.high[j], x.low[j]];
      x.divide(j, pivots.high[j], pivots.low[j]);
      x.add(-x.high[j], -x.low[j], columns[j]);
      x.set(j, high, low);
    }
    for (let j = size - 1; j >= 0; j--) {
      x.subtractDot(j, columns[j], x);
      x.divide(j, pivots.high[j], pivots.low[j]);
    }
  }
}
