// An approximate inverse of the Hessian AᵀVA + Λ. A few columns have far more curvature than ridge, and those make
// conjugate gradients slow. They get a Cholesky factor for each output, and all others just their diagonal.
import { positiveIndices, scaled } from "../../linalg/arrays.js";
import type { Steps } from "../../linalg/steps.js";
import { SymmetricMatrix } from "../../linalg/symmetric.js";
import { Vector } from "../../linalg/vector.js";
import type { Address } from "../../linalg/workspace.js";
import type { RidgeFit } from "./ridge-fit.js";

/** The Gram matrix of the leading columns comes from this many rows for each of them, drawn by their variances. */
const ROWS_PER_COLUMN = 5;
/** A sample may miss the rows of a rare level, so its diagonal is held above this share of the true one. */
const LEAST_DIAGONAL = 0.3;

/** Its matrix and factor then take 75 MB for each output. */
const MOST_LEADING = 2500;

/** 1/v where v is positive, and else 0, newly allocated. */
export function reciprocalsOf(v: Vector): Vector {
  const out = Vector.zeros(v.workspace, v.length);
  v.workspace.simd.reciprocals(out.address, v.address, v.length);
  return out;
}

/** The intercept, and at most `size` columns whose curvature exceeds their ridge by most. */
function leadingColumns(fit: RidgeFit, diagonal: Vector, size: number): Int32Array {
  const { workspace, outputs, width } = fit;
  const ratios = workspace.scoped(() => {
    const [largest, inverses] = [Vector.zeros(workspace, width), reciprocalsOf(fit.columnsOf(fit.ridges, 0))];
    for (let k = 0; k < outputs; k++)
      workspace.simd.raiseToProducts(largest.address, diagonal.addressOf(k * width), inverses.address, width);
    return largest.read();
  });
  ratios[0] = Infinity;
  // Ties with the last place could be many, so it is left out.
  return positiveIndices(scaled(ratios, 1, -Math.max(1, ratios.toSorted().at(-size - 1) ?? 0)));
}

export class Preconditioner {
  private readonly factors: SymmetricMatrix[] = [];
  private readonly buffer: Vector;
  private readonly inverseDiagonal: Vector;
  private readonly places: Address;

  private constructor(
    private readonly fit: RidgeFit,
    /** The diagonal of AᵀVA, for each output. */
    readonly diagonal: Vector,
    private readonly leading: Int32Array,
  ) {
    this.buffer = Vector.zeros(fit.workspace, leading.length);
    this.places = fit.workspace.storeIntegers(leading);
    this.inverseDiagonal = reciprocalsOf(diagonal.copy().add(1, fit.ridges));
  }

  /** It takes about as long to make as `effort` products with the Hessian, and lasts until the workspace is rewound. */
  static *of(fit: RidgeFit, effort: number): Steps<Preconditioner> {
    const { workspace, matrix, outputs, width, count, ridges } = fit;
    const variances = Array.from({ length: outputs }, (_, k) => fit.rowsOf(fit.variances, k));
    const diagonal = Vector.zeros(workspace, outputs * width);
    for (const [k, own] of variances.entries())
      matrix.addColumnSquares(own.address, diagonal.addressOf(k * width), count);
    const size = Math.min(MOST_LEADING, Math.ceil(Math.cbrt(2 * effort * matrix.entries)));
    const leading = leadingColumns(fit, diagonal, size);
    const made = new Preconditioner(fit, diagonal, leading);

    const part = matrix.select(leading);
    const sampled = ROWS_PER_COLUMN * leading.length;
    const takesAll = Math.min(...part.gramWork(count)) < 3 * Math.min(...part.gramWork(sampled));
    const weights = workspace.vector(matrix.rows);
    for (const [k, own] of variances.entries()) {
      const gram = new SymmetricMatrix(workspace, leading.length);
      gram.clear();
      // Column 0 is the intercept, so its square is the sum of the variances.
      workspace.simd.thinWeights(
        weights,
        own.address,
        diagonal.get(k * width) / (takesAll ? 4 * count : sampled),
        count,
      );
      yield* part.addColumnGram(weights, gram);
      raiseDiagonal(gram, leading, fit.columnsOf(diagonal, k).values, takesAll ? 0 : LEAST_DIAGONAL, ridges);
      yield* gram.factor();
      made.factors.push(gram);
    }
    return made;
  }

  apply(v: Vector, out: Vector): void {
    const { leading, factors, buffer, fit } = this;
    const { simd } = fit.workspace;
    out.multiply(v, this.inverseDiagonal);
    for (let k = 0; k < factors.length; k++) {
      simd.gatherEntries(buffer.address, v.addressOf(k * fit.width), this.places, leading.length);
      factors[k].solve(buffer.address);
      simd.scatterEntries(out.addressOf(k * fit.width), buffer.address, this.places, leading.length);
    }
    fit.centreOutputs(out);
  }

  /** Each column's effective number of parameters, 1 − λ·(H⁻¹)ⱼⱼ for each output, were this the Hessian. */
  degreesOfFreedom(): Vector {
    const { leading, factors, buffer, diagonal } = this;
    const { ridges, width, outputs } = this.fit;
    const counts = diagonal.copy().multiply(this.inverseDiagonal);
    for (const [k, factor] of factors.entries()) {
      factor.inverseDiagonal(buffer.address);
      const [own, inverses, lambdas] = [counts.values, buffer.values, ridges.values];
      for (let place = 0; place < leading.length; place++)
        own[k * width + leading[place]] = Math.max(0, 1 - lambdas[leading[place]] * inverses[place]);
    }
    // The scores of many classes add up to 0, which leaves one fewer.
    return counts.scale(outputs > 1 ? 1 - 1 / outputs : 1);
  }
}

/** Holds the diagonal above a share of the true one, and adds the ridges. */
function raiseDiagonal(gram: SymmetricMatrix, leading: Int32Array, exact: Float64Array, share: number, ridges: Vector) {
  const [{ f64 }, lambdas] = [ridges.workspace, ridges.values];
  for (let place = 0, at = gram.address / 8; place < leading.length; place++, at += gram.stride + 1)
    f64[at] = Math.max(f64[at], share * exact[leading[place]]) + lambdas[leading[place]];
}
