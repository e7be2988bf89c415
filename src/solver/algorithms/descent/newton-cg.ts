// Newton's system by preconditioned conjugate gradients, as in truncated Newton methods (Dembo and Steihaug, 1983).

import { dot, positiveIndices } from "../../../linalg/arrays.js";
import type { PositiveOperator } from "../../../linalg/conjugate-gradients.js";
import { conjugateGradients } from "../../../linalg/conjugate-gradients.js";
import type { Steps } from "../../../linalg/steps.js";
import { SymmetricMatrix } from "../../../linalg/symmetric.js";
import { Vector } from "../../../linalg/vector.js";
import type { Address } from "../../../linalg/workspace.js";
import { factoringWork, SLOW } from "../patience.js";
import type { Hessian } from "./hessian.js";
import { Woodbury } from "./woodbury.js";

const MOST_PRODUCTS = 500;
/** With the whole diagonal, the preconditioner would spread out the many eigenvalues that equal the ridge. */
const DIAGONAL_SHARE = 0.01;
/** The most entries in the Cholesky factors of all outputs together. */
const MOST_FACTORED = 2e7;
/** A row is stiff if its curvature is this many times the ridge. Conjugate gradients cope with the others. */
const STIFF = 10;

/** The Hessian as an operator, on the entries that `mask` leaves free. Its preconditioner is Jacobi's, Woodbury's, or a factor for each output. */
export class NewtonCg implements PositiveOperator {
  readonly size: number;
  /** The products taken so far. */
  products = 0;
  mask?: Vector;
  private readonly jacobi: Vector;
  private readonly block: Vector;
  /** For coupled rows, each output's mean row by curvature, which Jacobi's preconditioner takes out with the intercept. */
  private readonly means?: Vector;
  private factors?: SymmetricMatrix[];
  private woodbury?: Woodbury;
  /** Where the memory of either begins. */
  private bottom?: Address;
  /** The products that had been taken when the factors were made. */
  private factoredAt = 0;

  constructor(private readonly hessian: Hessian) {
    const { x, freeColumns, problem, losses } = hessian.position;
    this.size = x.length;
    this.jacobi = Vector.zeros(problem.workspace, this.size);
    this.block = Vector.zeros(problem.workspace, hessian.base.cols + freeColumns.length);
    if (losses.coupled && problem.intercept) this.means = Vector.zeros(problem.workspace, this.size);
  }

  get work(): number {
    return this.hessian.work;
  }

  /** Call it after the Hessian's `update`. */
  useDiagonal(): void {
    const { total, ridge, position } = this.hessian;
    const { columnNorms } = position.problem;
    const jacobi = this.jacobi.fill(1 / (DIAGONAL_SHARE * total)).values;
    // With fewer active rows than columns, the steps stay in their span only without a preconditioner.
    const share = position.losses.coupled && !this.mask && this.hessian.activeRows < this.size ? 0 : DIAGONAL_SHARE;
    for (let j = 0; j < columnNorms.length; j++) jacobi[j] = 1 / (ridge + share * total * columnNorms[j] ** 2 || 1);
    if (!this.means || this.factors || this.woodbury) return;
    const { cols } = this.hessian.base;
    const totals = position.freePart(this.hessian.interceptRows(this.means)).read();
    for (const [k, own] of totals.entries()) {
      const inverse = 1 / (own + this.hessian.damping);
      this.means.part(k * cols, cols).scale(inverse);
      position.freePart(this.jacobi).set(k, inverse);
    }
  }

  /** The same, but it factors anew whenever the products since the last factors have cost as much. What it allocates must stay on top. */
  *usePreconditioner(): Steps {
    const { hessian, block } = this;
    const { workspace, outputs, columnNorms } = hessian.position.problem;
    hessian.findSupport();
    this.useDiagonal();
    // Products with several outputs are matrix products, as a factor's are.
    const spent = (outputs > 4 ? 1 : SLOW) * this.work * (this.products - this.factoredAt + 4);
    const byColumns = outputs * block.length ** 2 > MOST_FACTORED ? Infinity : outputs * hessian.factoringWork;
    const stiff = this.stiffRows();
    const { matrix } = hessian.position.problem;
    const byRows = stiff ? factoringWork({ matrix }, stiff.length, stiff.length) : Infinity;
    if (Math.min(byColumns, byRows) > spent) return;
    this.factoredAt = this.products;
    this.bottom ??= workspace.top;
    workspace.top = this.bottom;
    [this.factors, this.woodbury] = [undefined, undefined];
    if (stiff && byRows < byColumns) {
      const inverse = this.jacobi.fill(1 / hessian.ridge);
      hessian.position.freePart(inverse).scale(dot(columnNorms, columnNorms));
      const woodbury = new Woodbury(hessian.position, stiff, this.mask ? inverse.multiply(this.mask) : inverse);
      if (yield* woodbury.factor(hessian.curvature)) this.woodbury = woodbury;
      else this.useDiagonal();
      return;
    }
    this.factors = Array.from({ length: outputs }, () => new SymmetricMatrix(workspace, block.length));
    for (const [k, factor] of this.factors.entries()) {
      yield* hessian.form(factor, k);
      // A sample may miss a column's rows, so the diagonal keeps a little of what they would give.
      const { cols } = hessian.base;
      for (let j = 0; j < cols; j++) {
        const isFree = this.mask?.get(k * cols + j) !== 0;
        block.set(j, isFree ? hessian.ridge + 1e-6 * hessian.total * columnNorms[j] ** 2 || 1 : 1e30 * hessian.total);
      }
      factor.addDiagonal(block.address, cols);
      yield* factor.factor();
    }
  }

  /** The rows whose curvature outweighs the ridge, if Woodbury's identity can take them. */
  private stiffRows(): Int32Array | undefined {
    const { position, ridge } = this.hessian;
    const { matrix, columnNorms } = position.problem;
    if (!matrix.addRowGram || !(ridge > 0)) return undefined;
    const least = (STIFF * ridge) / dot(columnNorms, columnNorms);
    const stiff = positiveIndices(this.hessian.curvature.values.map((own) => own - least));
    return stiff.length > 0 && stiff.length ** 2 <= MOST_FACTORED ? stiff : undefined;
  }

  /** Replaces a vector by the Hessian's inverse times it, until the residual has shrunk by `reduction`. */
  solve(right: Vector, reduction: number): Steps {
    return conjugateGradients(right.workspace, this, right.address, right.address, reduction, MOST_PRODUCTS);
  }

  apply(v: Address, out: Address): void {
    const product = this.at(out);
    this.hessian.apply(this.at(v), product);
    if (this.mask) product.multiply(this.mask);
    this.products++;
  }

  precondition(v: Address, out: Address): void {
    const [given, result] = [this.at(v), this.at(out)];
    const { block, factors, mask, hessian } = this;
    const { outputs } = hessian.position.problem;
    const { cols } = hessian.base;
    const weightsOf = (x: Vector, k: number) => x.part(k * cols, cols);
    const solveBlocks = () => {
      if (this.woodbury) this.woodbury.solve(result);
      else if (!factors) this.solveByDiagonal(result);
      for (const [k, factor] of factors?.entries() ?? []) {
        // With several outputs, the only free column is the intercept.
        const free = result.part(outputs * cols + k, block.length - cols);
        block.part(0, cols).assign(weightsOf(result, k));
        block.part(cols).assign(free);
        factor.solve(block.address);
        weightsOf(result, k).assign(block);
        free.assign(block.part(cols));
      }
    };
    result.assign(given);
    if (outputs === 1 || mask) {
      solveBlocks();
      if (mask) result.multiply(mask);
      return;
    }
    // A change that all classes share moves no loss, so along it the Hessian is the ridge alone.
    const centre = (x: Vector) => {
      const [values, means] = [x.values, new Float64Array(cols + 1)];
      const columnOf = (at: number) => (at < outputs * cols ? at % cols : cols);
      for (let at = 0; at < values.length; at++) means[columnOf(at)] += values[at] / outputs;
      for (let at = 0; at < values.length; at++) values[at] -= means[columnOf(at)];
      return means.subarray(0, cols);
    };
    const shared = centre(result);
    solveBlocks();
    centre(result);
    for (let k = 0; k < outputs; k++) weightsOf(result, k).add(1 / hessian.ridge, block.assign(shared));
  }

  private solveByDiagonal(x: Vector): void {
    const { means, hessian, mask } = this;
    if (!means) return void x.multiply(this.jacobi);
    const { cols } = hessian.base;
    const free = hessian.position.freePart(x);
    for (let k = 0; k < free.length; k++) x.part(k * cols, cols).add(-free.get(k), means.part(k * cols, cols));
    x.multiply(this.jacobi);
    if (mask) x.multiply(mask);
    for (let k = 0; k < free.length; k++) free.increase(k, -x.part(k * cols, cols).dot(means.part(k * cols, cols)));
  }

  private at(address: Address): Vector {
    return new Vector(this.jacobi.workspace, address, this.size);
  }
}
