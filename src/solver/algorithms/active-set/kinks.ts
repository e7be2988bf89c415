// The objective as a sum of kinks in z = (w, b, c, t): cost·z + Σ max(low·r, high·r) + curvature·‖w‖²/2, where
// r = A·z + offset. The rows of the data come first, and then those of the norm. c is the risk's shift, t the norm's cut.

import type { Norm, Separable, Term } from "../../../catalogue/types.js";
import { scaled } from "../../../linalg/arrays.js";
import { DenseMatrix } from "../../../linalg/dense.js";
import type { Problem } from "../../../problem/problem.js";
import { separableOf } from "../../../problem/problem.js";

export type Sums = NonNullable<Norm["sums"]>;

export interface Kinks {
  readonly matrix: DenseMatrix;
  /** The size of the data: the first `rows` kinks are its rows, and the first `cols` variables are w. */
  readonly rows: number;
  readonly cols: number;
  /** Of the data's rows; the norm's have none. */
  readonly offset: Float64Array;
  readonly low: Float64Array;
  readonly high: Float64Array;
  readonly cost: Float64Array;
  readonly curvature: number;
  /** With a ball, the norm's kinks and this linear part make a constraint, and are no part of the objective. */
  readonly ball?: Float64Array;
  /** The places of the variables after w, or −1. */
  readonly b: number;
  readonly c: number;
  readonly t: number;
  /** For each kink of the norm, the weight that it watches and that weight's sign; −1 for the kink of t at 0. */
  readonly watched: readonly (readonly [weight: number, sign: number])[];
}

export function kinksOf(problem: Problem, norm: Sums | undefined): Kinks {
  const { workspace, matrix: data, intercept, offset, p, regularizer } = problem;
  const { loss, oce } = separableOf(problem) as Separable;
  const { radius, slope, curvature = 1 } = regularizer.only as Term;
  const { rows, cols } = data;
  const { all: each = 0, top = 0, count = 0 } = norm ?? {};
  let width = cols;
  const [b, c, t] = [intercept, oce, top > 0].map((present) => (present ? width++ : -1));

  const watched: [number, number][] = top > 0 ? [[-1, 1]] : [];
  for (let j = 0; j < cols; j++) {
    if (each > 0) watched.push([j, 0]);
    if (top > 0) watched.push([j, 1], [j, -1]);
  }
  const matrix = DenseMatrix.zeros(workspace, rows + watched.length, width);
  const [low, high] = [new Float64Array(matrix.rows), new Float64Array(matrix.rows)];
  const { address, stride } = data as DenseMatrix;
  const [{ simd }, [least, most], step] = [workspace, loss.slopes, matrix.stride];
  for (let i = 0; i < rows; i++) simd.copy(matrix.address + 8 * i * step, address + 8 * i * stride, cols);
  const entries = matrix.rowVector(0, rows).values;
  for (let i = 0; i < rows; i++) {
    if (intercept) entries[i * step + b] = intercept[i];
    if (c >= 0) entries[i * step + c] = -1;
    low[i] = p[i] * least;
    high[i] = p[i] * most;
  }
  const price = slope ?? curvature;
  for (const [k, [j, sign]] of watched.entries()) {
    const row = matrix.rowVector(rows + k);
    if (j >= 0) row.set(j, sign || 1);
    if (sign !== 0) row.set(t, j < 0 ? 1 : -1);
    // The best t is never negative. Saying so spares many steps of length 0 when fewer than `count` weights are in use.
    low[rows + k] = price * (j < 0 ? -top * cols : sign === 0 ? -each : 0);
    high[rows + k] = price * (j < 0 ? 0 : sign === 0 ? each : top);
  }

  const cost = new Float64Array(width);
  const ball = norm && radius ? new Float64Array(width) : undefined;
  if (c >= 0) cost[c] = 1;
  if (t >= 0) (ball ?? cost)[t] = price * top * count;
  return {
    matrix,
    rows,
    cols,
    offset: scaled(offset ?? new Float64Array(rows), 1, -Number(loss.kinks?.[0])),
    low,
    high,
    cost,
    ball,
    b,
    c,
    t,
    watched,
    curvature: norm ? 0 : price,
  };
}
