// Ranks terms that the model does not have yet, by the gain in evidence from one Newton step on each alone. With its
// columns taken as orthogonal, a term with ridge λ, gradient g and curvature h has twice the gain
//
//     Σⱼ gⱼ²/(φ·(hⱼ + λ)) − ln(1 + hⱼ/λ)
import type { BinnedTerm } from "../../linalg/binned/term.js";
import { Vector } from "../../linalg/vector.js";
import type { RidgeFit } from "./ridge-fit.js";

/** The ridges that are tried, as shares of the term's largest curvature. */
const RIDGES = [3, 0.3, 0.03, 3e-3, 3e-4];

/** A function that gives a term's best gain at the present fit. It lasts until the workspace is rewound. */
export function screener(fit: RidgeFit, dispersion: number): (term: BinnedTerm) => number {
  const { workspace, outputs, count } = fit;
  const variances = Vector.zeros(workspace, count);
  const slopes = Array.from({ length: outputs }, (_, k) => {
    variances.add(1 / outputs, fit.rowsOf(fit.variances, k));
    return fit.rowsOf(fit.slopes, k);
  });

  return (term) =>
    workspace.scoped(() => {
      const [curvatures, gradient, squares] = Vector.several(workspace, 3, term.cols + 1);
      term.addColumnSquares(variances.address, curvatures.address, count);
      for (const own of slopes) {
        term.addTransposed(own.address, gradient.fill(0).address, 0, count);
        squares.addProducts(gradient, gradient);
      }
      squares.scale(1 / dispersion);
      const largest = curvatures.largestMagnitude();
      const gainAt = (share: number) =>
        workspace.simd.evidenceGain(squares.address, curvatures.address, share * largest, outputs, term.cols);
      return largest > 0 ? Math.max(...RIDGES.map(gainAt)) : -Infinity;
    });
}
