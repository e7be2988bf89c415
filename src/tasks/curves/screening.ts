// Ranks terms that the model does not have yet, by the gain in evidence from one Newton step on each alone. With its
// columns taken as orthogonal, a term with ridge λ, gradient g and curvature h has twice the gain
//
//     Σⱼ gⱼ²/(φ·(hⱼ + λ)) − ln(1 + hⱼ/λ)
import { sum } from "../../linalg/arrays.js";
import type { BinnedTerm } from "../../linalg/binned/term.js";
import type { RidgeFit } from "./ridge-fit.js";

/** The ridges that are tried, as shares of the term's largest curvature. */
const RIDGES = [3, 0.3, 0.03, 3e-3, 3e-4];

/** The dispersion that the fit's own residuals show. A flexible fit leaves them too small, which would hide every pair. */
export function residualDispersion({ workspace, outputs, stride, residuals, variances, targets }: RidgeFit): number {
  const [own, expected] = [residuals, variances].map((at) => workspace.view(at, outputs * stride));
  return sum(own.map((residual, i) => residual ** 2 / (targets.weights[i % stride] || 1))) / sum(expected);
}

/** A function that gives a term's best gain at the present fit. It lasts until the workspace is rewound. */
export function screener(fit: RidgeFit, dispersion: number): (term: BinnedTerm) => number {
  const { workspace, outputs, stride, count } = fit;
  const { simd } = workspace;
  const variances = workspace.vector(count);
  for (let k = 0; k < outputs; k++)
    simd.combine(variances, 1, variances, 1 / outputs, fit.variances + 8 * k * stride, count);

  return (term) =>
    workspace.scoped(() => {
      const [curvatures, gradient, squares] = [0, 1, 2].map(() => workspace.vector(term.cols + 1));
      term.addColumnSquares(variances, curvatures, count);
      for (let k = 0; k < outputs; k++) {
        simd.clear(gradient, term.cols);
        term.addTransposed(fit.residuals + 8 * k * stride, gradient, 0, count);
        simd.addProducts(squares, gradient, gradient, term.cols);
      }
      const largest = simd.largestMagnitude(curvatures, term.cols);
      const { f64 } = workspace;
      let best = -Infinity;
      for (const share of RIDGES) {
        let gain = 0;
        for (let j = 0; j < term.cols; j++) {
          const [h, ridge] = [f64[curvatures / 8 + j], share * largest];
          gain += f64[squares / 8 + j] / (dispersion * (h + ridge)) - outputs * Math.log(1 + h / ridge);
        }
        if (gain > best) best = gain;
      }
      return best;
    });
}
