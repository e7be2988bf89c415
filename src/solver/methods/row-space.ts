import { dot } from "../../linalg/arrays.js";
import { DenseMatrix } from "../../linalg/dense.js";
import { SymmetricMatrix } from "../../linalg/symmetric.js";
import { pullOf } from "../closed-dual.js";
import { type Method, offerPoint } from "../method.js";
import { isDescendable, isEuclidean } from "./newton.js";
import { solveReduced } from "./reduced.js";

/**
 * For wide data under the Euclidean norm, with any risk. The best w is a combination of the rows, so with M·Mᵀ = L·Lᵀ
 * the square matrix L poses the same problem, in u with w = Mᵀ·L⁻ᵀ·u.
 */
export const rowSpace: Method = {
  name: "row space",
  accepts: ({ goal }) => isEuclidean(goal) && !goal.noise,
  // With more rows, Newton's conjugate gradients cost less than the inner products do.
  suits: ({ matrix, goal }) =>
    matrix instanceof DenseMatrix &&
    matrix.cols > 2 * matrix.rows + 32 &&
    matrix.rows <= (isDescendable(goal) ? 500 : 4000),
  *run(search) {
    const { problem, bracket, start } = search;
    const { workspace, matrix, goal } = problem;
    const { rows, cols } = matrix;
    const gram = new SymmetricMatrix(workspace, rows);
    gram.clear();
    yield* matrix.addRowGram(workspace.store(new Float64Array(cols).fill(1)), gram);
    if (!(yield* gram.factor(1e-9))) return;

    const factor = DenseMatrix.zeros(workspace, rows, rows);
    const squares = new Float64Array(rows);
    for (let i = 0; i < rows; i++) {
      const row = workspace.view(factor.row(i), rows);
      gram.readFactorRow(i, row);
      for (let k = 0; k <= i; k++) squares[k] += row[k] ** 2;
    }
    const reduced = { ...problem, matrix: factor, spreads: squares.map((sum) => Math.sqrt(sum / rows)) };
    const u = workspace.vector(rows);
    if (start) {
      matrix.multiply(workspace.store(start.w), u);
      gram.solveLower(u);
    }
    const guess = start && { ...start, w: workspace.read(u, rows) };
    const { point, proof, lower } = yield* solveReduced(search, rowSpace, reduced, bracket.tolerance / 2, guess);

    if (proof) {
      // L·Lᵀ is M·Mᵀ only up to rounding, so the term's share of the bound is worked out again on M.
      const [before, after] = [reduced, problem].map((posed) => {
        const pull = pullOf(posed, proof.dual);
        return goal.terms[0].conjugate(Math.sqrt(dot(pull, pull)));
      });
      bracket.offerBound(lower + before - after, proof);
    }
    if (!point) return;
    const w = workspace.vector(cols);
    workspace.f64.set(point.w, u / 8);
    gram.solveUpper(u);
    matrix.addTransposed(u, w);
    offerPoint(search, { w: workspace.read(w, cols), b: point.b });
  },
};
