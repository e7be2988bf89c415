import { range } from "../arrays.js";
import { type Rows, shapeOf } from "../rows.js";
import type { Steps } from "../steps.js";
import { Workspace } from "../workspace.js";
import { FormulaMatrix } from "./formula-matrix.js";
import type { Formula } from "./shape.js";

/** The new rows that are held at a time. */
const BATCH = 2048;

/** Σ_j coefficients[j]·k(support_j, x_i) for each row of x. A row's bits do not depend on the other rows. */
export function* kernelSums(
  formula: Formula,
  support: Rows,
  coefficients: ArrayLike<number>,
  x: Rows,
): Steps<Float64Array> {
  const sums = new Float64Array(shapeOf(x).rows);
  const columns = range(0, coefficients.length);
  const workspace = Workspace.acquire();
  try {
    const kernel = new FormulaMatrix(workspace, formula, support, columns, Math.min(BATCH, sums.length));
    yield* kernel.loader(support)(columns, 0);
    const load = kernel.loader(x);
    const { top } = workspace;
    for (let from = 0; from < sums.length; from += BATCH) {
      const count = Math.min(BATCH, sums.length - from);
      yield* load(range(from, from + count), columns.length);
      const out = workspace.vector(count);
      yield* kernel.addProduct(range(columns.length, columns.length + count), columns, coefficients, out);
      sums.set(workspace.view(out, count), from);
      workspace.top = top;
    }
    return sums;
  } finally {
    workspace.release();
  }
}
