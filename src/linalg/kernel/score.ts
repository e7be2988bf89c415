import { range } from "../arrays.js";
import { type Rows, shapeOf } from "../rows.js";
import type { Steps } from "../steps.js";
import { Workspace } from "../workspace.js";
import { FormulaMatrix } from "./formula-matrix.js";
import type { Formula } from "./shape.js";

/** The new rows that are held at a time. */
const BATCH = 2048;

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
  const workspace = Workspace.acquire();
  try {
    const kernel = new FormulaMatrix(workspace, formula, support, columns, Math.min(BATCH, rows));
    yield* kernel.loader(support)(columns, 0);
    const load = kernel.loader(x);
    const { top } = workspace;
    for (let from = 0; from < rows; from += BATCH) {
      const count = Math.min(BATCH, rows - from);
      yield* load(range(from, from + count), columns.length);
      const out = workspace.vector(count * outputs);
      yield* kernel.addProduct(range(columns.length, columns.length + count), columns, weights, out);
      const products = workspace.view(out, count * outputs);
      for (let k = 0; k < outputs; k++)
        for (let i = 0; i < count; i++) sums[(from + i) * outputs + k] = products[k * count + i];
      workspace.top = top;
    }
    return sums;
  } finally {
    workspace.release();
  }
}
