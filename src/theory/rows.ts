// Sums over a caller's rows, as they are.
import { isNested, isSparse, type Rows, shapeOf } from "../linalg/rows.js";
import type { Data } from "../solver/types.js";

export type Visit = (column: number, value: number) => void;

export function visitRow(x: Rows, i: number, visit: Visit): void {
  if (isNested(x)) for (let j = 0; j < x[i].length; j++) visit(j, x[i][j]);
  else if (isSparse(x)) for (let k = x.indptr[i]; k < x.indptr[i + 1]; k++) visit(x.indices[k], x.values[k]);
  else for (let j = 0; j < x.cols; j++) visit(j, x.values[i * x.cols + j]);
}

/** Σ_i each(factors_i·x_i) */
export function sumOfRows(x: Rows, factors: Float64Array, each = (term: number) => term): Float64Array {
  const total = new Float64Array(shapeOf(x).cols);
  for (const [i, factor] of factors.entries())
    if (factor !== 0)
      visitRow(x, i, (j, value) => {
        total[j] += each(factor * value);
      });
  return total;
}

/** Gλ = Σ λ_i·y_i·x_i */
export const dualImage = ({ x, y }: Data, dual: Float64Array) =>
  sumOfRows(
    x,
    dual.map((value, i) => value * y[i]),
  );

/** u without the entries that pull w against its signs, which the sign constraints absorb. */
export const withinSigns = (u: Float64Array, signs?: Float64Array) =>
  signs ? u.map((value, j) => (value * signs[j] < 0 ? 0 : value)) : u;
