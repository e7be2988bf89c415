import { range, scatter } from "../arrays.js";
import { type Rows, shapeOf } from "../rows.js";
import type { Steps } from "../steps.js";
import { defaultThreads } from "../thread-pool.js";
import { Vector } from "../vector.js";
import { Workspace } from "../workspace.js";
import { FormulaMatrix } from "./formula-matrix.js";
import type { Formula } from "./shape.js";

/** The new rows that are held at a time. */
const BATCH = 2048;
/** Fewer kernel values take less time than a thread needs to start. */
const LEAST_SHARED_VALUES = 1e7;

/**
 * Σ_j coefficients[j]·k(support_j, x_i) for each row of x, and for each output's list of coefficients, row by row. A
 * row's bits do not depend on the other rows.
 */
export function* kernelSums(
  formula: Formula,
  support: Rows,
  coefficients: ArrayLike<number>,
  x: Rows,
  outputs = 1,
): Steps<Float64Array> {
  const { rows } = shapeOf(x);
  const [sums, weights] = [new Float64Array(rows * outputs), Float64Array.from(coefficients)];
  const columns = range(0, coefficients.length / outputs);
  const workspace = Workspace.acquire(rows * columns.length > LEAST_SHARED_VALUES ? defaultThreads() : 1);
  try {
    let left = range(0, rows);
    // Support rows on a grid take only new rows on it. Any others are left to a second matrix.
    for (let anyRows = false; left.length > 0; anyRows = true) {
      const kernel = new FormulaMatrix(workspace, formula, support, columns, { spare: Math.min(BATCH, rows), anyRows });
      const taken = left.filter(kernel.taker(x));
      const isTaken = scatter(new Float64Array(taken.length).fill(1), taken, rows);
      left = left.filter((i) => !isTaken[i]);
      if (taken.length > 0) yield* kernel.loader(support)(columns, 0);
      const [load, freeBatch] = [kernel.loader(x), workspace.mark()];
      for (let from = 0; from < taken.length; from += BATCH) {
        const batch = taken.subarray(from, from + BATCH);
        const count = batch.length;
        yield* load(batch, columns.length);
        const out = Vector.zeros(workspace, count * outputs);
        yield* kernel.addProduct(range(columns.length, columns.length + count), columns, weights, out);
        const products = out.values;
        for (let k = 0; k < outputs; k++)
          for (let i = 0; i < count; i++) sums[batch[i] * outputs + k] = products[k * count + i];
        freeBatch();
      }
    }
    return sums;
  } finally {
    workspace.release();
  }
}
