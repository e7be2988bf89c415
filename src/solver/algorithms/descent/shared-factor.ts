import type { Steps } from "../../../linalg/steps.js";
import { SymmetricMatrix } from "../../../linalg/symmetric.js";
import { Vector } from "../../../linalg/vector.js";
import { factoringWork } from "../patience.js";
import { MOST_FACTORED } from "./column-factors.js";
import type { Hessian } from "./hessian.js";

/** Rows for each column. The Gram matrix only has to show the columns' strong directions. */
const SAMPLE = 12;

/**
 * A preconditioner for many outputs that costs one factor: the Hessian is taken for the Kronecker product of the mean
 * curvature and the columns' Gram matrix, as in Böhning's bound (1992).
 */
export class SharedFactor {
  private readonly gram: SymmetricMatrix;
  /** The total curvature that the Gram matrix stands for. */
  private total = 0;
  private ridge = 0;

  constructor(private readonly hessian: Hessian) {
    this.gram = new SymmetricMatrix(hessian.position.problem.workspace, hessian.base.cols);
  }

  /** What the first factor costs, in multiplications. */
  static work({ base }: Hessian): number {
    return base.cols ** 2 > MOST_FACTORED
      ? Infinity
      : factoringWork({ matrix: base }, Math.min(base.rows, SAMPLE * base.cols));
  }

  /** Call it after the Hessian's `update`. The Gram matrix is formed only once. */
  *factor(): Steps<boolean> {
    const { gram, hessian } = this;
    const { workspace, p } = hessian.position.problem;
    if (this.total === 0) yield* workspace.scopedSteps(this.form(p));
    this.total = hessian.total;
    const ridge = hessian.ridge / this.total;
    for (let j = 0; j < gram.size; j++) gram.rowVector(j).increase(j, ridge - this.ridge);
    this.ridge = ridge;
    return yield* gram.factor();
  }

  /** On one output's weights. */
  solve(x: Vector): void {
    this.gram.solve(x.scale(1 / this.total).address);
  }

  private *form(p: Float64Array): Steps {
    const { base, position } = this.hessian;
    const weights = Vector.of(position.problem.workspace, p);
    weights.workspace.simd.thinWeights(weights.address, weights.address, 1 / (SAMPLE * base.cols), base.rows);
    this.gram.clear();
    yield* base.addColumnGram(weights.address, this.gram);
  }
}
