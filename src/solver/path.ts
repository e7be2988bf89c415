import { plusScaled } from "../linalg/arrays.js";
import type { Matrix } from "../linalg/matrix.js";
import type { Point, Problem } from "../problem/problem.js";
import { isPolyhedral } from "../problem/problem.js";
import type { Start } from "./algorithm.js";

/** Over a longer step in the logarithm of the penalty, the path bends too much to be extrapolated. */
const LONGEST_STEP = 0.35;

/** The Gram matrix of a matrix and its free columns, with a weight for each row. */
export interface KeptHessian {
  readonly matrix: Matrix;
  readonly weights: Float64Array;
  /** The rows of the lower triangle. */
  readonly rows: readonly Float64Array[];
  /** The multiplications in the steps that a fresher one might have saved. */
  waste: number;
}

/** What the solves on one loaded matrix hand on to each other. It affects only their speed. */
export class PathMemory {
  hessian?: KeptHessian;
  /** Gλ at the last solution. */
  correlations?: Float64Array;
  /** The `l1` penalties of the last two solves, and the solution of the earlier one. */
  private lassos: number[] = [];
  private before?: Point;

  /** Whether a solve has asked for its start yet. */
  get isUsed(): boolean {
    return this.lassos.length > 0;
  }

  /** The start for the next solve, given the last solution. Along an `l1` path it is moved on by the secant. */
  startFor(problem: Problem, last?: Start): Start | undefined {
    const { before, lassos, isUsed } = this;
    const lasso = isPolyhedral(problem) ? Number.NaN : Number(problem.regularizer.lassoWeight);
    [this.before, this.lassos] = [last, [lassos[1], lasso]];
    if (!last || !isUsed) return last;
    const [earlier, next] = [Math.log(lassos[0] / lassos[1]), Math.log(lassos[1] / lasso)];
    const share = next / earlier;
    if (!(before && Math.abs(next) < LONGEST_STEP && share > 0 && share < 2)) return { ...last, memory: this };
    const [w, isGrouped] = [new Float64Array(last.w.length), problem.regularizer.grouping !== undefined];
    for (let j = 0; j < w.length; j++) {
      const ahead = last.w[j] + share * (last.w[j] - before.w[j]);
      // Within a group that is in use, a weight passes through 0 freely.
      if (ahead * last.w[j] > 0 || (isGrouped && last.w[j] !== 0)) w[j] = ahead;
    }
    return { w, b: plusScaled(last.b, share, plusScaled(last.b, -1, before.b)), dual: last.dual, memory: this };
  }
}
