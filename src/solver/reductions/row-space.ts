import { DenseMatrix } from "../../linalg/dense.js";
import { SymmetricMatrix } from "../../linalg/symmetric.js";
import { Vector } from "../../linalg/vector.js";
import { isUnconstrained } from "../../problem/problem.js";
import type { Algorithm } from "../algorithm.js";
import { runPlan, without } from "../algorithm.js";

/**
 * The representer theorem, for wide data under the Euclidean norm, with any risk. The best w is a combination of the
 * rows, so with M·Mᵀ = L·Lᵀ the square matrix L poses the same problem, in u with w = Mᵀ·L⁻ᵀ·u.
 */
export const rowSpace: Algorithm = {
  name: "row space",
  accepts: (problem) => !!problem.regularizer.euclidean && isUnconstrained(problem) && !!problem.matrix.addRowGram,
  *run({ certificate, start, plan, trace }) {
    const { workspace, matrix } = certificate.problem;
    const { rows, cols } = matrix;
    const gram = new SymmetricMatrix(workspace, rows);
    gram.clear();
    yield* matrix.addRowGram?.(Vector.zeros(workspace, cols).fill(1).address, gram) ?? [];
    if (!(yield* gram.factor(1e-9))) return;

    const factor = DenseMatrix.zeros(workspace, rows, rows);
    const squares = new Float64Array(rows);
    for (let i = 0; i < rows; i++) {
      const row = factor.rowVector(i).values;
      gram.readFactorRow(i, row);
      for (let k = 0; k <= i; k++) squares[k] += row[k] ** 2;
    }
    const columnNorms = squares.map((sum) => Math.sqrt(sum / rows));
    const reduced = certificate.reparametrise(factor, columnNorms, certificate.tolerance / 2);
    const u = Vector.zeros(workspace, rows);
    if (start) gram.solveLower(u.setProduct(matrix, Vector.of(workspace, start.w)).address);
    const guess = start && { ...start, w: u.read() };
    yield* runPlan({ certificate: reduced, start: guess, plan: without(plan, rowSpace.name), trace });
    reduced.lift();
    const { point } = reduced;
    if (!point) return;
    gram.solveUpper(u.assign(point.w).address);
    yield* certificate.offerPointInSteps({
      w: Vector.zeros(workspace, cols).addTransposedProduct(matrix, u).read(),
      b: point.b,
    });
  },
};
