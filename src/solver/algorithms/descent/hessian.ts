import type { PositiveOperator } from "../../../linalg/conjugate-gradients.js";
import type { Steps } from "../../../linalg/steps.js";
import type { SymmetricMatrix } from "../../../linalg/symmetric.js";
import type { Address } from "../../../linalg/workspace.js";
import { isPolyhedral } from "../../../problem/problem.js";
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
  activeRows = 0;
  products = 0;
  /** The sum of the rows' curvatures. */
  total = 0;
  private sample: number;
  private lastPromise = Infinity;
  private readonly layout?: Address;
  private readonly jacobi: Address;
  private readonly image: Address;
  private readonly weights: Address;

  constructor(private readonly position: Position) {
    const { workspace, matrix } = position.problem;
    this.size = position.size;
    this.sample = isPolyhedral(position.problem) ? Infinity : FIRST_SAMPLE * Math.max(this.size, 20);
    this.layout = matrix.layout && workspace.storeIntegers(matrix.layout());
    this.jacobi = workspace.vector(this.size);
    [this.image, this.weights] = [0, 1].map(() => workspace.vector(matrix.rows));
  }

  get work(): number {
    const { entries, rows } = this.position.problem.matrix;
    return (2 * entries * this.activeRows) / rows + rows + 2 * this.size;
  }

  get sampledRows(): number {
    return Math.min(this.sample, this.activeRows);
  }

  /** Call it after each move. */
  update(): void {
    const { problem } = this.position;
    const { curvature } = this.position.losses;
    const { workspace, matrix } = problem;
    this.activeRows = workspace.simd.countNonzeros(curvature, matrix.rows);
    workspace.view(this.weights, matrix.rows).fill(1);
    this.total = workspace.simd.dot(curvature, this.weights, matrix.rows) || this.total || 1;
  }

  /** Takes more rows from now on if the last steps have converged slowly. */
  review(decrease: number): void {
    if (decrease > 0.1 * this.lastPromise) this.sample *= 3;
    this.lastPromise = decrease;
  }

  /** Writes the lower triangle, without the ridge. */
  *form(out: SymmetricMatrix): Steps {
    const { position, image } = this;
    const { workspace, matrix } = position.problem;
    const { simd } = workspace;
    const weights = this.activeRows > 2 * this.sample ? this.weights : position.losses.curvature;
    if (weights === this.weights)
      simd.thinWeights(weights, position.losses.curvature, this.total / this.sample, matrix.rows);
    out.clear();
    yield* matrix.addColumnGram(weights, out);
    for (const [k, column] of position.freeColumns.entries()) {
      const row = out.at(matrix.cols + k, 0);
      simd.copy(image, column, matrix.rows);
      workspace.scoped(() => this.addNormalProduct(row, weights, workspace.vector(this.size)));
      position.setFreeProducts(image, row);
      workspace.f64[row / 8 + matrix.cols + k] += this.damping;
    }
  }

  prepareProducts(): void {
    const { workspace, columnNorms } = this.position.problem;
    const jacobi = workspace.view(this.jacobi, this.size).fill(1 / (DIAGONAL_SHARE * this.total));
    for (let j = 0; j < columnNorms.length; j++)
      jacobi[j] = 1 / (this.ridge + DIAGONAL_SHARE * this.total * columnNorms[j] ** 2);
  }

  apply(v: Address, out: Address): void {
    const { position, image } = this;
    const { workspace, matrix } = position.problem;
    const { simd, f64 } = workspace;
    simd.clear(image, matrix.rows);
    position.addFreeColumns(v, image);
    simd.scale(out, this.ridge, v, this.size);
    this.addNormalProduct(out, position.losses.curvature, v);
    position.setFreeProducts(image, out);
    for (let j = matrix.cols; j < this.size; j++) f64[out / 8 + j] += this.damping * f64[v / 8 + j];
    this.products++;
  }

  precondition(v: Address, out: Address): void {
    this.position.problem.workspace.simd.multiplyElements(out, this.jacobi, v, this.size);
  }

  /** image = weights·(image + A·v), and out += Aᵀ·image. */
  private addNormalProduct(out: Address, weights: Address, v: Address): void {
    const { workspace, matrix } = this.position.problem;
    const { simd } = workspace;
    if (this.layout !== undefined) {
      simd.addNormalProduct(out, this.layout, matrix.rows, weights, v, this.image);
      return;
    }
    workspace.scoped(() => {
      const product = workspace.allocate(8 * matrix.rows);
      matrix.multiply(v, product);
      simd.combine(this.image, 1, this.image, 1, product, matrix.rows);
    });
    simd.multiplyElements(this.image, this.image, weights, matrix.rows);
    matrix.addTransposed(this.image, out);
  }

  private get damping(): number {
    return (DAMPING * this.total) / Math.max(1, this.activeRows);
  }
}
