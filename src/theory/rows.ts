// Sums over a caller's rows, as they are.

import type { Sample } from "../catalogue/types.js";
import { scatter } from "../linalg/arrays.js";
import { eachEntry, type Rows, shapeOf } from "../linalg/rows.js";

/** Σ_i each(factors_i·x_i) */
export function sumOfRows(x: Rows, factors: Float64Array, each = (term: number) => term): Float64Array {
  const total = new Float64Array(shapeOf(x).cols);
  for (const [i, factor] of factors.entries())
    if (factor !== 0)
      eachEntry(x, i, (j, value) => {
        total[j] += each(factor * value);
      });
  return total;
}

/** Gλ = −Σ λ_i·factors_i·x_i, with λ and the factors on the rows that have weight. For the margin it is Σ λ_i·y_i·x_i. */
export const dualImage = (
  x: Rows,
  { kept, inputRows }: Sample,
  factors: Float64Array,
  dual: Float64Array,
  each?: (term: number) => number,
) =>
  sumOfRows(
    x,
    scatter(
      dual.map((value, i) => -value * factors[i]),
      kept,
      inputRows,
    ),
    each,
  );

/** u without the entries that pull w against its signs, which the sign constraints absorb. */
export const withinSigns = (u: Float64Array, signs?: Float64Array) =>
  signs ? u.map((value, j) => (value * signs[j] < 0 ? 0 : value)) : u;
