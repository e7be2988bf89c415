// Newton's system on the kernel's functions. With Φ the rows' images, each times its factor, and H the risk's Hessian once
// b has been eliminated, it is
//
//     (weight·I + ΦᵀHΦ)·change = −gradient
//
// Conjugate gradients solve it in the kernel's inner product, so a product takes only the columns of the active rows. The
// preconditioner keeps the diagonal D of H on a sample S of those, and is inverted by Woodbury's identity:
//
//     (weight·I + Φ_SᵀDΦ_S)⁻¹ = (I − Φ_Sᵀ(weight·D⁻¹ + K_SS)⁻¹Φ_S)/weight

import { coefficientsOf } from "../../../certificate/kernel.js";
import { gather, positiveIndices, scatter } from "../../../linalg/arrays.js";
import type { PositiveOperator } from "../../../linalg/conjugate-gradients.js";
import { conjugateGradients } from "../../../linalg/conjugate-gradients.js";
import type { Steps } from "../../../linalg/steps.js";
import { SymmetricMatrix } from "../../../linalg/symmetric.js";
import { Vector } from "../../../linalg/vector.js";
import type { Address } from "../../../linalg/workspace.js";
import type { Iterate } from "./iterate.js";

const MOST_PRODUCTS = 200;
/** The share of the residual that conjugate gradients leave. */
const REDUCTION = 0.25;
/** A curvature below this share of the weight is thinned even if there is room for its row. */
const SLIGHT = 0.3;
/** The curvature that b has at least, as a share of all the rows'. */
const DAMPING = 1e-10;

export class KernelHessian implements PositiveOperator {
  readonly size: number;
  readonly work: number;
  /** The multiplications of the factors so far. */
  factoringWork = 0;
  /** H·intercept, and the curvature of b. */
  private readonly coupling: Vector;
  private interceptCurvature = 0;
  private readonly image: Vector;
  private readonly product: Vector;
  private readonly diagonal: Vector;
  private sample?: { readonly rows: Int32Array; readonly system: SymmetricMatrix; readonly solution: Vector };
  /** What the last systems' products have cost. The next factor may cost half as much. */
  private budget = 0;

  constructor(
    private readonly iterate: Iterate,
    private readonly blockBytes: number,
  ) {
    const { problem, cache, f } = iterate;
    [this.size, this.work] = [f.length, cache.coefficients.length ** 2];
    [this.coupling, this.image, this.product] = Vector.several(problem.workspace, 3, problem.p.length);
    this.diagonal = Vector.of(problem.workspace, cache.kernel.diagonal());
  }

  /** Replaces a function by the Hessian's inverse times it, roughly. */
  *solve(right: Vector): Steps {
    const { cache, intercept, risk, problem } = this.iterate;
    const free = problem.workspace.mark();
    if (intercept) {
      risk.hessianProduct?.(intercept, this.coupling);
      this.interceptCurvature = this.coupling.dot(intercept) + DAMPING * risk.curvature.sumOfMagnitudes();
    }
    yield* this.factor();
    const before = cache.work;
    yield* conjugateGradients(problem.workspace, this, right.address, right.address, REDUCTION, MOST_PRODUCTS);
    this.budget = (this.budget + cache.work - before) / 2;
    free();
  }

  /** The change of b that keeps the gradient level along it, when z changes so. */
  interceptChange(change: Vector): number {
    return this.interceptCurvature > 0 ? -this.coupling.dot(change) / this.interceptCurvature : 0;
  }

  *apply(v: Address, out: Address): Steps {
    const { iterate, image, product } = this;
    iterate.risk.hessianProduct?.(iterate.argumentsOf(this.at(v), image), product);
    product.add(this.interceptChange(image), this.coupling);
    const coefficients = coefficientsOf(iterate.problem, product.scale(-1).values, this.diagonal.length);
    yield* iterate.addFunction(this.at(out).scale(iterate.weight, this.at(v)), coefficients);
  }

  *precondition(v: Address, out: Address): Steps {
    const { iterate, sample } = this;
    const result = this.at(out).assign(this.at(v));
    if (sample) {
      const { rows, system, solution } = sample;
      system.solve(solution.assign(gather(iterate.valuesOf(result).values, rows)).scale(-1).address);
      yield* iterate.addFunction(result, scatter(solution.values, rows, this.diagonal.length));
    }
    result.scale(1 / iterate.weight);
  }

  dot(a: Address, b: Address): number {
    return this.iterate.dot(this.at(a), this.at(b));
  }

  /** Samples as many of the active rows as the budget pays for, each in proportion to its curvature. */
  private *factor(): Steps {
    const { iterate, diagonal } = this;
    const { cache, weight, problem } = iterate;
    const { workspace } = problem;
    const curvature = Vector.of(workspace, iterate.curvatures());
    this.sample = undefined;
    if (this.budget === 0) return;
    const most = Math.min(Math.cbrt(3 * this.budget), Math.sqrt(this.blockBytes / 12));
    const least = (SLIGHT * weight * diagonal.length) / diagonal.sumOfMagnitudes();
    const threshold = Math.max(least, curvature.countNonzeros() > most ? curvature.sumOfMagnitudes() / most : 0);
    workspace.simd.thinWeights(curvature.address, curvature.address, threshold, curvature.length);
    const rows = positiveIndices(curvature.values);
    if (rows.length === 0) return;
    const system = new SymmetricMatrix(workspace, rows.length);
    yield* cache.fillBlock(rows, system);
    for (const [k, i] of rows.entries()) system.rowVector(k).increase(k, weight / curvature.get(i));
    this.factoringWork += rows.length ** 3 / 6;
    if (yield* system.factor()) this.sample = { rows, system, solution: Vector.zeros(workspace, rows.length) };
  }

  private at(address: Address): Vector {
    return new Vector(this.diagonal.workspace, address, this.size);
  }
}
