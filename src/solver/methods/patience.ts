import { SparseMatrix } from "../../linalg/sparse.js";
import type { Problem } from "../problem.js";

/** A scattered or memory-bound multiplication takes as long as this many in a matrix product. */
export const SLOW = 4;

/** What it costs to form the Gram matrix of `rows` of the rows and to factor it, in multiplications. */
export function factoringWork({ matrix }: Problem, rows = matrix.rows, size = matrix.cols): number {
  const gram = (rows / matrix.rows) * matrix.entries * size;
  const density = matrix.entries / (matrix.rows * matrix.cols);
  return (matrix instanceof SparseMatrix ? Math.min(1, 2 * density) * SLOW * gram : gram) / 2 + size ** 3 / 6;
}

/** Tells a method when to hand over: once halving its gap has taken a good part of what the general method would. */
export class Patience {
  private readonly budget: number;
  private best = Infinity;
  private work = 0;
  private steps = 0;

  constructor(
    problem: Problem,
    private readonly leastSteps: number,
  ) {
    const { rows, cols } = problem.matrix;
    this.budget = 5 * factoringWork(problem, rows, Math.min(rows, cols));
  }

  /** Records a step that read `entries` entries of the matrix and left the given gap. */
  isSpent(gap: number, entries: number): boolean {
    if (Number.isNaN(gap)) return true;
    if (gap > 0 && gap < this.best / 2) [this.best, this.work, this.steps] = [gap, 0, 0];
    this.work += SLOW * entries;
    return ++this.steps > this.leastSteps * (this.work > this.budget ? 1 : 30);
  }
}
