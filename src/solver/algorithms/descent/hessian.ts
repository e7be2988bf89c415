import type { Matrix } from "../../../linalg/matrix.js";
import { MultiOutputMatrix } from "../../../linalg/multi-output.js";
import { scattered } from "../../../linalg/order.js";
import type { Steps } from "../../../linalg/steps.js";
import type { SymmetricMatrix } from "../../../linalg/symmetric.js";
import type { Products } from "../../../linalg/thin-products.js";
import { Vector } from "../../../linalg/vector.js";
import type { Address } from "../../../linalg/workspace.js";
import type { Problem } from "../../../problem/problem.js";
import { factoringWork, SLOW } from "../patience.js";
import type { Position } from "./position.js";

/** Rows for each column in a sampled Hessian, which is then off by about a tenth. */
const FIRST_SAMPLE = 150;
/** A preconditioner needs far fewer. */
const PRECONDITIONER_SAMPLE = 30;
/** The curvature that b and c have at least, as a share of one row's, for when no row has any. */
const DAMPING = 1e-4;
/** The share of its last curvature that a row keeps at least, until it is down to this share of an active row's. */
const FADE = 0.3;
const FORGOTTEN = 1e-3;

export const hasKinks = ({ risk, link }: Problem) => risk.traits.kinked || link?.polyhedral === true;

/** The second derivative at a position, plus a ridge on w: as a matrix from a sample of the rows, or as an operator. */
export class Hessian {
  ridge = 0;
  /** The entries of z that have curvature, and the sum of it for one output. */
  activeRows = 0;
  total = 0;
  /** The matrix of one output. */
  readonly base: Matrix;
  /** About how many rows `form` takes. */
  sample: number;
  private lastDecrease = Infinity;
  readonly layout?: Address;
  private readonly image: Vector;
  private readonly product: Vector;
  private readonly weights: Vector;
  /** For coupled rows: 0 at the entries of z that the Hessian leaves out altogether, and the share of the others. */
  private readonly support?: Vector;
  private share = 1;
  /** The diagonal part, with what `memory` adds to the losses' own. */
  readonly curvature: Vector;
  private readonly memory?: Vector;
  /** What its products use: the problem's matrix, or a copy in single precision. */
  private data: Products;

  constructor(readonly position: Position) {
    const { problem, losses, freeColumns } = position;
    const { workspace, matrix } = problem;
    this.data = matrix;
    this.base = matrix instanceof MultiOutputMatrix ? matrix.base : matrix;
    const size = Math.max(this.base.cols + freeColumns.length, 20);
    this.sample = losses.coupled ? PRECONDITIONER_SAMPLE * size : losses.isSmoothed ? Infinity : FIRST_SAMPLE * size;
    this.layout = this.base.layout && workspace.storeIntegers(this.base.layout());
    [this.image, this.product] = Vector.several(workspace, 2, matrix.rows);
    this.weights = Vector.zeros(workspace, this.base.rows);
    this.curvature = losses.curvature;
    if (losses.coupled && hasKinks(problem)) [this.curvature, this.memory] = Vector.several(workspace, 2, matrix.rows);
    if (losses.coupled && this.layout !== undefined) this.support = Vector.zeros(workspace, matrix.rows);
  }

  /** The multiplications in one product. */
  get work(): number {
    const { entries, rows } = this.position.problem.matrix;
    const share = this.position.losses.coupled ? this.share : this.activeRows / rows;
    return 2 * entries * share + rows + 2 * this.position.x.length;
  }

  /** The same, by how long they take. A whole product with several outputs is a matrix product, as a factor's are. */
  get productCost(): number {
    return (this.hasMatrixProducts && this.share === 1 ? 1 : SLOW) * this.work;
  }

  private get hasMatrixProducts(): boolean {
    const { matrix } = this.position.problem;
    return matrix instanceof MultiOutputMatrix && matrix.dense !== undefined;
  }

  /** A direction needs few digits. Rounded kinks are too stiff for that, and their products skip most rows anyway. */
  useSinglePrecision(): void {
    const { problem } = this.position;
    const { matrix, workspace } = problem;
    if (matrix instanceof MultiOutputMatrix && !hasKinks(problem) && workspace.room > 16 * this.base.entries)
      this.data = matrix.inSinglePrecision() ?? matrix;
  }

  useDoublePrecision(): void {
    this.data = this.position.problem.matrix;
  }

  /** What it costs to form and factor one output's matrix. */
  get factoringWork(): number {
    return factoringWork({ matrix: this.base }, Math.min(this.sample, this.activeRows / this.position.problem.outputs));
  }

  get damping(): number {
    return (DAMPING * this.total) / Math.max(1, this.activeRows);
  }

  /** Call it after each move. */
  update(): void {
    const { curvature, memory } = this;
    if (memory) this.remember(memory);
    this.activeRows = curvature.countNonzeros();
    this.total = curvature.sumOfMagnitudes() / this.position.problem.outputs || this.total || 1;
  }

  /**
   * A row that has just left a rounded kink tends to return, and a step that takes it for flat is cut short there. So
   * it loses its curvature only by degrees, unless the last step proved too short.
   */
  private remember(memory: Vector): void {
    const { losses, lastStep } = this.position;
    if (lastStep <= 1 && losses.error().gap > 0) {
      const [own, last, added] = [losses.curvature.values, this.curvature.values, memory.values];
      const least = (FORGOTTEN * this.total) / Math.max(1, this.activeRows);
      for (let i = 0; i < own.length; i++) added[i] = FADE * last[i] > least ? Math.max(0, FADE * last[i] - own[i]) : 0;
    } else memory.fill(0);
    this.curvature.combine(1, losses.curvature, 1, memory);
  }

  /** Call it before products with coupled rows. A row of the Hessian is 0 if its product with a generic vector is. */
  findSupport(): void {
    const { support, image } = this;
    this.share = 1;
    if (!support || this.activeRows > 0.7 * support.length) return;
    const probe = image.values;
    for (let at = 0; at < probe.length; at++) probe[at] = scattered(at * at);
    this.onRows(image, support);
    const share = support.countNonzeros() / support.length;
    // A whole product is several times faster for each entry, above all with many outputs.
    this.share = share * (this.hasMatrixProducts ? SLOW : 1.5) < 1 ? share : 1;
  }

  /** Takes more rows from now on if the last steps have converged slowly. */
  review(decrease: number): void {
    if (decrease > 0.1 * this.lastDecrease && !this.position.losses.coupled) this.sample *= 3;
    this.lastDecrease = decrease;
  }

  /** Writes the lower triangle for one output's w, b and c, from the diagonal part of the curvature and without the ridge. */
  *form(out: SymmetricMatrix, output = 0): Steps {
    const { position, base } = this;
    const { workspace, outputs } = position.problem;
    const image = this.image.part(0, base.rows);
    const weights = this.weights.assignStrided(this.curvature.part(output), outputs);
    const isSampled = weights.countNonzeros() > 2 * this.sample;
    if (isSampled)
      workspace.simd.thinWeights(weights.address, weights.address, weights.sumOfMagnitudes() / this.sample, base.rows);
    out.clear();
    yield* base.addColumnGram(weights.address, out);
    for (const [k, column] of position.freeColumns.entries()) {
      const row = out.rowVector(base.cols + k);
      image.multiply(weights, column);
      if (isSampled && this.layout !== undefined)
        workspace.simd.addRowsWhere(row.address, this.layout, base.rows, base.cols, 1, image.address);
      else row.addTransposedProduct(base, image);
      for (let l = 0; l <= k; l++)
        row.set(base.cols + l, position.freeColumns[l].dot(image) + (l === k ? this.damping : 0));
    }
  }

  /** Writes each output's row for its intercept, from the diagonal part of the curvature. */
  interceptRows(out: Vector): Vector {
    const { position, image } = this;
    position.addFreeColumns(position.freePart(out).fill(1), image.fill(0));
    out.fill(0).addTransposedProduct(this.data, image.multiply(this.curvature));
    position.setFreeProducts(image, position.freePart(out));
    return out;
  }

  apply(v: Vector, out: Vector): void {
    const { position, image, product, layout } = this;
    const { workspace, matrix } = position.problem;
    const { coupled, curvature } = position.losses;
    const [given, free] = [position.freePart(v), position.freePart(out)];
    out.scale(this.ridge, v);
    if (!coupled && layout !== undefined) {
      // One pass, over the active rows only.
      position.addFreeColumns(given, product.fill(0));
      workspace.simd.addNormalProduct(out.address, layout, matrix.rows, curvature.address, v.address, product.address);
    } else if (this.support && layout !== undefined && this.share < 1) {
      const shape = [layout, this.base.rows, this.base.cols, position.problem.outputs] as const;
      workspace.simd.multiplyWhere(image.address, ...shape, this.support.address, v.address);
      position.addFreeColumns(given, image);
      this.onRows(image, product);
      workspace.simd.addRowsWhere(out.address, ...shape, product.address);
    } else {
      position.addFreeColumns(given, image.setProduct(this.data, v));
      this.onRows(image, product);
      out.addTransposedProduct(this.data, product);
    }
    position.setFreeProducts(product, free);
    free.add(this.damping, given);
  }

  /** The same for b and c alone, which takes no pass over the data. */
  applyToFree(v: Vector, out: Vector): void {
    this.position.addFreeColumns(v, this.image.fill(0));
    this.onRows(this.image, this.product);
    this.position.setFreeProducts(this.product, out);
    out.add(this.damping, v);
  }

  private onRows(image: Vector, out: Vector): void {
    const { coupled, curvature } = this.position.losses;
    if (coupled?.hessianProduct) coupled.hessianProduct(image, out);
    else out.multiply(curvature, image);
    if (this.memory) out.addProducts(this.memory, image);
  }
}
