import { DenseMatrix } from "./dense.js";
import { drain } from "./steps.js";
import { SymmetricMatrix } from "./symmetric.js";
import { Vector } from "./vector.js";
import type { Workspace } from "./workspace.js";

/** The share of its diagonal that is added to the Gram matrix, since the residuals tend to become collinear. */
const RIDGE = 1e-8;

/**
 * Anderson's acceleration of an iteration x ← T(x) (Walker and Ni, 2011). It mixes the last images T(x) with the weights
 * under which their residuals T(x) − x would be least. On a linear map that is GMRES.
 */
export class Anderson {
  /** A row for each change between neighbouring images, and residuals. The oldest is overwritten. */
  private readonly images: DenseMatrix;
  private readonly residuals: DenseMatrix;
  private readonly gram: SymmetricMatrix;
  private readonly lastImage: Vector;
  private readonly lastResidual: Vector;
  private readonly weights: Vector;
  private count = -1;

  constructor(
    workspace: Workspace,
    size: number,
    private readonly depth: number,
  ) {
    [this.images, this.residuals] = [0, 1].map(() => DenseMatrix.zeros(workspace, depth, size));
    [this.lastImage, this.lastResidual] = Vector.several(workspace, 2, size);
    this.weights = Vector.zeros(workspace, depth);
    this.gram = new SymmetricMatrix(workspace, depth);
    this.restart();
  }

  restart(): void {
    this.count = -1;
    this.gram.clear();
  }

  /** Replaces the image by the next point to try. */
  mix(image: Vector, residual: Vector): void {
    const { images, residuals, gram, weights, depth } = this;
    const slot = this.count++ % depth;
    const used = Math.min(this.count, depth);
    const rowOf = (matrix: DenseMatrix) => matrix.rowVector(slot).part(0, image.length);
    if (used > 0) {
      rowOf(images).combine(1, image, -1, this.lastImage);
      weights.setProduct(residuals, rowOf(residuals).combine(1, residual, -1, this.lastResidual), 0, used);
      for (let k = 0; k < used; k++) gram.rowVector(Math.max(k, slot)).set(Math.min(k, slot), weights.get(k));
    }
    this.lastImage.assign(image);
    this.lastResidual.assign(residual);
    if (used === 0 || !drain(gram.factor(0.5, RIDGE))) return;
    gram.solve(weights.fill(0).setProduct(residuals, residual, 0, used).address);
    image.addTransposedProduct(images, weights.scale(-1), 0, used);
  }
}
