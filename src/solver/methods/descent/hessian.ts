import type { PositiveOperator } from "../../../linalg/conjugate-gradients.js";
import type { Steps } from "../../../linalg/steps.js";
import type { SymmetricMatrix } from "../../../linalg/symmetric.js";
import type { Address } from "../../../linalg/workspace.js";
import type { Position } from "./position.js";

/** Rows for each column in a sampled Hessian, which is then off by about a tenth. */
const FIRST_SAMPLE = 150;
/** The curvature that b and c have at least, as a share of one row's, for when no row bends. */
const DAMPING = 1e-4;
/** With the whole diagonal, the preconditioner would spread out the many eigenvalues that equal the ridge. */
const DIAGONAL_SHARE = 0.01;

/** The second derivative at a position, plus a ridge on w: as a matrix from a sample of the rows, or as an operator. */
export class Hessian implements PositiveOperator {
  readonly size: number;
  ridge = 0;
  /** The rows that bend, and the products taken so far. */
  bentRows = 0;
  products = 0;
  /** The sum of the rows' curvatures. */
  total = 0;
  private sample: number;
  private lastPromise = Infinity;
  private readonly layout: Address;
  private readonly jacobi: Address;
  private readonly image: Address;
  private readonly weights: Address;

  constructor(private readonly position: Position) {
    const { workspace, matrix, goal } = position.problem;
    this.size = position.size;
    this.sample = goal.risk.traits.polyhedral ? Infinity : FIRST_SAMPLE * Math.max(this.size, 20);
    this.layout = workspace.storeIntegers(matrix.layout());
    this.jacobi = workspace.vector(this.size);
    [this.image, this.weights] = [0, 1].map(() => workspace.vector(matrix.rows));
  }

  get work(): number {
    const { entries, rows } = this.position.problem.matrix;
    return (2 * entries * this.bentRows) / rows + rows + 2 * this.size;
  }

  get sampledRows(): number {
    return Math.min(this.sample, this.bentRows);
  }

  /** Call it after each move. */
  update(): void {
    const { problem } = this.position;
    const { curvature } = this.position.losses;
    const { workspace, matrix } = problem;
    this.bentRows = workspace.simd.countNonzeros(curvature, matrix.rows);
    workspace.view(this.weights, matrix.rows).fill(1);
    this.total = workspace.simd.dot(curvature, this.weights, matrix.rows) || this.total || 1;
  }

  /** Takes more rows from now on if the last steps have converged slowly. */
  review(promise: number): void {
    if (promise > 0.1 * this.lastPromise) this.sample *= 3;
    this.lastPromise = promise;
  }

  /** Writes the lower triangle, without the ridge. */
  *form(out: SymmetricMatrix): Steps {
    const { position, image } = this;
    const { workspace, matrix } = position.problem;
    const { simd } = workspace;
    const weights = this.bentRows > 2 * this.sample ? this.weights : position.losses.curvature;
    if (weights === this.weights)
      simd.thinWeights(weights, position.losses.curvature, this.total / this.sample, matrix.rows);
    out.clear();
    yield* matrix.addColumnGram(weights, out);
    for (const [k, column] of position.offsets.entries()) {
      const row = out.at(matrix.cols + k, 0);
      simd.copy(image, column, matrix.rows);
      workspace.scoped(() =>
        simd.addNormalProduct(row, this.layout, matrix.rows, weights, workspace.vector(this.size), image),
      );
      position.setOffsetProducts(image, row);
      workspace.f64[row / 8 + matrix.cols + k] += this.damping;
    }
  }

  prepareProducts(): void {
    const { workspace, spreads } = this.position.problem;
    const jacobi = workspace.view(this.jacobi, this.size).fill(1 / (DIAGONAL_SHARE * this.total));
    for (let j = 0; j < spreads.length; j++)
      jacobi[j] = 1 / (this.ridge + DIAGONAL_SHARE * this.total * spreads[j] ** 2);
  }

  apply(v: Address, out: Address): void {
    const { position, image } = this;
    const { workspace, matrix } = position.problem;
    const { simd, f64 } = workspace;
    simd.clear(image, matrix.rows);
    position.addOffsets(v, image);
    simd.scale(out, this.ridge, v, this.size);
    simd.addNormalProduct(out, this.layout, matrix.rows, position.losses.curvature, v, image);
    position.setOffsetProducts(image, out);
    for (let j = matrix.cols; j < this.size; j++) f64[out / 8 + j] += this.damping * f64[v / 8 + j];
    this.products++;
  }

  precondition(v: Address, out: Address): void {
    this.position.problem.workspace.simd.multiplyElements(out, this.jacobi, v, this.size);
  }

  private get damping(): number {
    return (DAMPING * this.total) / Math.max(1, this.bentRows);
  }
}
