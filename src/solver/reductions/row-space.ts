import { DenseMatrix } from "../../linalg/dense.js";
import { SymmetricMatrix } from "../../linalg/symmetric.js";
import { isUnconstrained } from "../../problem/problem.js";
import type { Algorithm } from "../algorithm.js";
import { runPlan, without } from "../algorithm.js";

/**
 * For wide data under the Euclidean norm, with any risk. The best w is a combination of the rows, so with M·Mᵀ = L·Lᵀ
 * the square matrix L poses the same problem, in u with w = Mᵀ·L⁻ᵀ·u.
 */
export const rowSpace: Algorithm = {
  name: "row space",
  accepts: (problem) => !!problem.regularizer.euclidean && isUnconstrained(problem) && !!problem.matrix.addRowGram,
  *run({ certificate, start, plan, trace }) {
    const { workspace, matrix } = certificate.problem;
    const { rows, cols } = matrix;
    const gram = new SymmetricMatrix(workspace, rows);
    gram.clear();
    yield* matrix.addRowGram?.(workspace.store(new Float64Array(cols).fill(1)), gram) ?? [];
    if (!(yield* gram.factor(1e-9))) return;

    const factor = DenseMatrix.zeros(workspace, rows, rows);
    const squares = new Float64Array(rows);
    for (let i = 0; i < rows; i++) {
      const row = workspace.view(factor.row(i), rows);
      gram.readFactorRow(i, row);
      for (let k = 0; k <= i; k++) squares[k] += row[k] ** 2;
    }
    const columnNorms = squares.map((sum) => Math.sqrt(sum / rows));
    const reduced = certificate.reparametrise(factor, columnNorms, certificate.tolerance / 2);
    const u = workspace.vector(rows);
    if (start) {
      matrix.multiply(workspace.store(start.w), u);
      gram.solveLower(u);
    }
    const guess = start && { ...start, w: workspace.read(u, rows) };
    yield* runPlan({ certificate: reduced, start: guess, plan: without(plan, rowSpace.name), trace });
    reduced.lift();
    const { point } = reduced;
    if (!point) return;
    const w = workspace.vector(cols);
    workspace.f64.set(point.w, u / 8);
    gram.solveUpper(u);
    matrix.addTransposed(u, w);
    certificate.offerPoint({ w: workspace.read(w, cols), b: point.b });
  },
};
