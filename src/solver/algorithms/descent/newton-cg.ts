// Newton's system by preconditioned conjugate gradients, as in truncated Newton methods (Dembo and Steihaug, 1983).

import { dot, positiveIndices, scaled, sum } from "../../../linalg/arrays.js";
import type { PositiveOperator } from "../../../linalg/conjugate-gradients.js";
import { conjugateGradients } from "../../../linalg/conjugate-gradients.js";
import type { Steps } from "../../../linalg/steps.js";
import { Vector } from "../../../linalg/vector.js";
import type { Address } from "../../../linalg/workspace.js";
import { factoringWork } from "../patience.js";
import { ColumnFactors, jointWork, MOST_FACTORED, separateWork } from "./column-factors.js";
import { type Hessian, hasKinks } from "./hessian.js";
import { SharedFactor } from "./shared-factor.js";
import { Woodbury } from "./woodbury.js";

const MOST_PRODUCTS = 500;
/** If a system takes at most this many products, the columns are nearly uncorrelated, and a shared factor does more harm than good. */
const FEW_PRODUCTS = 10;
/** A system that takes more is too ill-conditioned for single precision. */
const MOST_SINGLE_PRODUCTS = 100;
/** With the whole diagonal, the preconditioner would spread out the many eigenvalues that equal the ridge. */
const DIAGONAL_SHARE = 0.01;
/** With far more rows than columns, few eigenvalues equal the ridge, so more of the diagonal helps. */
const TALL_DIAGONAL_SHARE = 0.5;
/** One factor for all outputs saves enough products to be worth this many times as much as they have cost. */
const JOINT = 4;
/** A row is stiff if its curvature is this many times the ridge. Conjugate gradients cope with the others. */
const STIFF = 10;
/** Past this many entries, a solve with Woodbury's factor takes longer than the sparse products that it saves. */
const CHEAP_FACTOR = 6e6;

/** The Hessian as an operator, on the entries that `mask` leaves free. Its preconditioner is Jacobi's, Woodbury's, or a factor for each output. */
export class NewtonCg implements PositiveOperator {
  readonly size: number;
  /** The products taken so far. */
  products = 0;
  mask?: Vector;
  private readonly jacobi: Vector;
  /** Room for two means over the outputs. */
  private readonly shared: Vector;
  /** For coupled rows, each output's mean row by curvature, which Jacobi's preconditioner takes out with the intercept. */
  private readonly means?: Vector;
  private factors?: ColumnFactors | Woodbury;
  /** Where their memory begins. */
  private bottom?: Address;
  /** Until those factors pay, this one replaces Jacobi's preconditioner on the weights. */
  private sharedFactor?: SharedFactor;
  /** The products that the last system took. */
  private lastProducts = 0;
  /** The products that had been taken when the factors were made. */
  private factoredAt = 0;

  constructor(private readonly hessian: Hessian) {
    const { x, problem, losses } = hessian.position;
    this.size = x.length;
    hessian.useSinglePrecision();
    this.jacobi = Vector.zeros(problem.workspace, this.size);
    this.shared = Vector.zeros(problem.workspace, 2 * hessian.base.cols);
    if (losses.coupled && problem.intercept) this.means = Vector.zeros(problem.workspace, this.size);
  }

  get work(): number {
    return this.hessian.work;
  }

  /** Call it after the Hessian's `update`. */
  useDiagonal(): void {
    const { total, ridge, position } = this.hessian;
    const own =
      !position.losses.coupled && this.hessian.activeRows > 2 * this.size ? TALL_DIAGONAL_SHARE : DIAGONAL_SHARE;
    const { columnNorms } = position.problem;
    const jacobi = this.jacobi.fill(1 / (own * total)).values;
    // With fewer active rows than columns, the steps stay in their span only without a preconditioner.
    const share = position.losses.coupled && !this.mask && this.hessian.activeRows < this.size ? 0 : own;
    for (let j = 0; j < columnNorms.length; j++) jacobi[j] = 1 / (ridge + share * total * columnNorms[j] ** 2 || 1);
    if (!this.means || this.factors) return;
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
    const { hessian, mask } = this;
    const { position } = hessian;
    const { workspace, matrix, columnNorms } = position.problem;
    hessian.findSupport();
    this.useDiagonal();
    const spent = hessian.productCost * (this.products - this.factoredAt + 4);
    const stiff = this.stiffRows();
    const byRows = stiff ? factoringWork({ matrix }, stiff.length, stiff.length) : Infinity;
    const [separate, joint] = [separateWork(hessian), jointWork(hessian)];
    if (Math.min(byRows, separate, joint) > spent) return yield* this.shareFactor(spent);
    this.sharedFactor = undefined;
    this.factoredAt = this.products;
    this.bottom ??= workspace.top;
    workspace.top = this.bottom;
    if (stiff && byRows < separate) {
      const inverse = this.jacobi.fill(1 / hessian.ridge);
      position.freePart(inverse).scale(dot(columnNorms, columnNorms));
      const woodbury = new Woodbury(position, stiff, mask ? inverse.multiply(mask) : inverse);
      this.factors = (yield* woodbury.factor(hessian.curvature)) ? woodbury : undefined;
    } else {
      const factors = new ColumnFactors(hessian, joint <= JOINT * spent);
      this.factors = (yield* factors.factor(mask)) ? factors : undefined;
    }
    if (!this.factors) this.useDiagonal();
  }

  private *shareFactor(spent: number): Steps {
    const { hessian, means, mask, factors, lastProducts } = this;
    if (!means || mask || factors || hessian.position.problem.outputs === 1 || hasKinks(hessian.position.problem))
      return;
    if (lastProducts > FEW_PRODUCTS && SharedFactor.work(hessian) < spent)
      this.sharedFactor ??= new SharedFactor(hessian);
    if (!(this.sharedFactor && (yield* this.sharedFactor.factor()))) this.sharedFactor = undefined;
  }

  /** The rows whose curvature outweighs the ridge, if Woodbury's identity can take them. */
  private stiffRows(): Int32Array | undefined {
    const { position, ridge } = this.hessian;
    const { matrix, columnNorms } = position.problem;
    if (!matrix.addRowGram || !(ridge > 0)) return undefined;
    const least = (STIFF * ridge) / dot(columnNorms, columnNorms);
    const stiff = positiveIndices(this.hessian.curvature.values.map((own) => own - least));
    const most = Math.min(MOST_FACTORED, Math.max(CHEAP_FACTOR, 2 * this.work));
    return stiff.length > 0 && stiff.length ** 2 <= most ? stiff : undefined;
  }

  /** Replaces a vector by the Hessian's inverse times it, until the residual has shrunk by `reduction`. */
  *solve(right: Vector, reduction: number): Steps {
    const { products } = this;
    yield* conjugateGradients(right.workspace, this, right.address, right.address, reduction, MOST_PRODUCTS);
    this.lastProducts = this.products - products;
    if (this.lastProducts > MOST_SINGLE_PRODUCTS) this.hessian.useDoublePrecision();
  }

  apply(v: Address, out: Address): void {
    const product = this.at(out);
    this.hessian.apply(this.at(v), product);
    if (this.mask) product.multiply(this.mask);
    this.products++;
  }

  precondition(v: Address, out: Address): void {
    const [given, result] = [this.at(v), this.at(out)];
    const { shared, factors, mask, hessian } = this;
    const { outputs } = hessian.position.problem;
    const { cols } = hessian.base;
    const solveBlocks = () => (factors ? factors.solve(result) : this.solveByDiagonal(result));
    result.assign(given);
    if (outputs === 1 || mask) {
      solveBlocks();
      if (mask) result.multiply(mask);
      return;
    }
    // A change that all classes share moves no loss, so along it the Hessian is the ridge alone.
    const centre = (mean: Vector) => {
      const [weightsOf, free] = [(k: number) => result.part(k * cols, cols), hessian.position.freePart(result).values];
      mean.fill(0);
      for (let k = 0; k < outputs; k++) mean.add(1 / outputs, weightsOf(k));
      for (let k = 0; k < outputs; k++) weightsOf(k).add(-1, mean);
      free.set(scaled(free, 1, -sum(free) / outputs));
    };
    centre(shared.part(0, cols));
    solveBlocks();
    centre(shared.part(cols));
    for (let k = 0; k < outputs; k++) result.part(k * cols, cols).add(1 / hessian.ridge, shared);
  }

  private solveByDiagonal(x: Vector): void {
    const { means, hessian, mask, sharedFactor } = this;
    if (!means) return void x.multiply(this.jacobi);
    const { cols } = hessian.base;
    const free = hessian.position.freePart(x);
    for (let k = 0; k < free.length; k++) x.part(k * cols, cols).add(-free.get(k), means.part(k * cols, cols));
    for (let k = 0; sharedFactor && k < free.length; k++) sharedFactor.solve(x.part(k * cols, cols));
    if (sharedFactor) free.multiply(hessian.position.freePart(this.jacobi));
    else x.multiply(this.jacobi);
    if (mask) x.multiply(mask);
    for (let k = 0; k < free.length; k++) free.increase(k, -x.part(k * cols, cols).dot(means.part(k * cols, cols)));
  }

  private at(address: Address): Vector {
    return new Vector(this.jacobi.workspace, address, this.size);
  }
}
