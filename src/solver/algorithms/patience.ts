import { SparseMatrix } from "../../linalg/sparse.js";
import type { Problem } from "../../problem/problem.js";

/** A scattered or memory-bound multiplication takes as long as this many in a matrix product. */
export const SLOW = 4;

/** What it costs to form the Gram matrix of `rows` of the rows and to factor it, in multiplications. */
export function factoringWork({ matrix }: Pick<Problem, "matrix">, rows = matrix.rows, size = matrix.cols): number {
  const gram = (rows / matrix.rows) * matrix.entries * size;
  const density = matrix.entries / (matrix.rows * matrix.cols);
  return (matrix instanceof SparseMatrix ? Math.min(1, 2 * density) * SLOW * gram : gram) / 2 + size ** 3 / 6;
}

/** What the general method takes, with room for doubt. */
export function generalWork(problem: Problem): number {
  const { rows, cols } = problem.matrix;
  return 50 * factoringWork(problem, rows, Math.min(rows, cols));
}

/** With rounding in the way, a gap stops falling however cheap the steps are. */
const MOST_STEPS = 30;

/** Tells a method when to hand over: once its pace says that the next one would finish sooner. */
export class Patience {
  /** The gap when it last halved, and what was spent since. */
  private best = Infinity;
  private work = 0;
  private steps = 0;

  /** `budget` is the work that the next method is expected to take. */
  constructor(
    private readonly budget: number,
    private readonly leastSteps: number,
  ) {}

  /** Records a step that read `entries` entries of the matrix and left a gap, of which `allowance` may remain. */
  isSpent(gap: number, allowance: number, entries: number): boolean {
    if (Number.isNaN(gap)) return true;
    if (gap > 0 && gap < this.best / 2) [this.best, this.work, this.steps] = [gap, 0, 0];
    this.work += SLOW * entries;
    const halvings = 2 + Math.min(20, Math.max(0, Math.log2(this.best / allowance) || 0));
    return ++this.steps > this.leastSteps * (halvings * this.work > this.budget ? 1 : MOST_STEPS);
  }
}
