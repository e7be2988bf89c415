// An approximate inverse of the Hessian AᵀVA + Λ. A few columns have far more curvature than ridge, and those make
// conjugate gradients slow. They get a Cholesky factor for each output, and all others just their diagonal.
import { positiveIndices } from "../../linalg/arrays.js";
import type { Steps } from "../../linalg/steps.js";
import { SymmetricMatrix } from "../../linalg/symmetric.js";
import type { Address } from "../../linalg/workspace.js";
import type { RidgeFit } from "./ridge-fit.js";

/** The Gram matrix of the leading columns comes from this many rows for each of them, drawn by their variances. */
const ROWS_PER_COLUMN = 5;
/** A sample may miss the rows of a rare level, so its diagonal is held above this share of the true one. */
const LEAST_DIAGONAL = 0.3;

export class Preconditioner {
  private readonly factors: SymmetricMatrix[] = [];
  private readonly buffer: Address;

  private constructor(
    private readonly fit: RidgeFit,
    /** The diagonal of AᵀVA, for each output. */
    readonly diagonal: Float64Array,
    private readonly leading: Int32Array,
  ) {
    this.buffer = fit.workspace.vector(leading.length);
  }

  /** It takes about as long to make as `effort` products with the Hessian, and lasts until the workspace is rewound. */
  static *of(fit: RidgeFit, effort: number): Steps<Preconditioner> {
    const { workspace, matrix, outputs, width, stride, count, ridges } = fit;
    const squares = workspace.vector(outputs * width);
    for (let k = 0; k < outputs; k++)
      matrix.addColumnSquares(fit.variances + 8 * k * stride, squares + 8 * k * width, count);
    const diagonal = workspace.read(squares, outputs * width);
    const ratios = new Float64Array(matrix.cols);
    for (let k = 0; k < outputs; k++)
      for (let j = 0; j < ratios.length; j++) ratios[j] = Math.max(ratios[j], diagonal[k * width + j] / ridges[j]);
    const size = Math.min(MOST_LEADING, Math.ceil(Math.cbrt(2 * effort * matrix.entries)));
    const least = Math.max(1, ratios.toSorted().at(-size) ?? 0);
    // The intercept always leads, and ties with the last place could be many.
    const leading = positiveIndices(ratios.map((ratio, j) => +(j === 0 || ratio > least)));
    const made = new Preconditioner(fit, diagonal, leading);

    const part = matrix.select(leading);
    const sampled = ROWS_PER_COLUMN * leading.length;
    const takesAll = Math.min(...part.gramWork(count)) < 3 * Math.min(...part.gramWork(sampled));
    const weights = workspace.vector(matrix.rows);
    for (let k = 0; k < outputs; k++) {
      const gram = new SymmetricMatrix(workspace, leading.length);
      gram.clear();
      // Column 0 is the intercept, so its square is the sum of the variances.
      workspace.simd.thinWeights(
        weights,
        fit.variances + 8 * k * stride,
        diagonal[k * width] / (takesAll ? 4 * count : sampled),
        count,
      );
      yield* part.addColumnGram(weights, gram);
      for (const [place, j] of leading.entries()) {
        const at = gram.at(place, place) / 8;
        workspace.f64[at] =
          Math.max(workspace.f64[at], takesAll ? 0 : LEAST_DIAGONAL * diagonal[k * width + j]) + ridges[j];
      }
      yield* gram.factor();
      made.factors.push(gram);
    }
    return made;
  }

  apply(v: Address, out: Address): void {
    const { leading, diagonal, factors } = this;
    const { workspace, ridges, width } = this.fit;
    const { f64 } = workspace;
    const buffer = this.buffer / 8;
    for (let k = 0; k < factors.length; k++) {
      const [from, to] = [v / 8 + k * width, out / 8 + k * width];
      for (let place = 0; place < leading.length; place++) f64[buffer + place] = f64[from + leading[place]];
      for (let j = 0; j < ridges.length; j++) f64[to + j] = f64[from + j] / (diagonal[k * width + j] + ridges[j]);
      factors[k].solve(this.buffer);
      for (let place = 0; place < leading.length; place++) f64[to + leading[place]] = f64[buffer + place];
    }
    this.fit.centreOutputs(out);
  }

  /** Each column's effective number of parameters, 1 − λ·(H⁻¹)ⱼⱼ over all outputs, were this the Hessian. */
  degreesOfFreedom(): Float64Array {
    const { leading, diagonal, factors, buffer } = this;
    const { workspace, ridges, width, outputs } = this.fit;
    const { simd, f64 } = workspace;
    const totals = new Float64Array(ridges.length);
    const inverse = new Float64Array(ridges.length);
    // The scores of many classes add up to 0, which leaves one fewer.
    const share = outputs > 1 ? 1 - 1 / outputs : 1;
    for (const [k, factor] of factors.entries()) {
      for (let j = 0; j < ridges.length; j++) inverse[j] = 1 / (diagonal[k * width + j] + ridges[j]);
      for (let place = 0; place < leading.length; place++) {
        simd.clear(buffer, leading.length);
        f64[buffer / 8 + place] = 1;
        factor.solveLower(buffer);
        inverse[leading[place]] = simd.dot(buffer, buffer, leading.length);
      }
      for (let j = 0; j < ridges.length; j++) totals[j] += share * Math.max(0, 1 - ridges[j] * inverse[j]);
    }
    return totals;
  }
}

/** Its matrix and factor then take 75 MB for each output. */
const MOST_LEADING = 2500;
