import type { SmoothRisk } from "../../../catalogue/smooth/types.js";
import { EQUATION_ROUNDING } from "../../../catalogue/smooth/types.js";
import type { KernelProblem } from "../../../certificate/kernel.js";
import { coefficientsOf } from "../../../certificate/kernel.js";
import { smoothRiskOf } from "../../../certificate/tangent.js";
import type { ColumnCache } from "../../../linalg/kernel/column-cache.js";
import { findRoot } from "../../../linalg/line-search.js";
import type { Steps } from "../../../linalg/steps.js";
import { Vector } from "../../../linalg/vector.js";
import { padded } from "../../../linalg/workspace.js";

/**
 * A point (f, b) of F(z) + weight·‖f‖²/2, where F is the risk's smooth form. A function is one vector: its coefficients,
 * and then its values on the rows. So sums of functions, and their inner products, take no kernel values.
 */
export class Iterate {
  readonly f: Vector;
  b: number;
  weight: number;
  readonly z: Vector;
  /** weight·f − Gλ */
  readonly gradient: Vector;
  readonly risk: SmoothRisk;
  readonly intercept?: Vector;
  private readonly trial: Vector;
  private readonly product: Vector;
  private readonly count: number;
  /** The coefficients of Gλ. */
  private readonly correlations: Float64Array;
  private readonly isSupport = (j: number) => this.correlations[j] !== 0;
  private readonly width: number;

  /** Starts from f = 0. Kinks are first rounded over the given width. Call `differentiate` next. */
  constructor(
    readonly problem: KernelProblem,
    readonly cache: ColumnCache,
    start: { weight: number; width: number; b: number },
  ) {
    const { workspace, intercept, p } = problem;
    ({ weight: this.weight, width: this.width, b: this.b } = start);
    this.count = cache.coefficients.length;
    this.correlations = new Float64Array(this.count);
    [this.f, this.gradient] = Vector.several(workspace, 2, 2 * padded(this.count, 2));
    [this.z, this.trial, this.product] = Vector.several(workspace, 3, p.length);
    this.intercept = intercept && Vector.of(workspace, intercept);
    this.risk = smoothRiskOf(problem, this.width);
  }

  /** The ridge's part of the duality gap. */
  get ridgeGap(): number {
    return this.dot(this.gradient, this.gradient) / (2 * this.weight);
  }

  coefficientsOf(f: Vector): Vector {
    return f.part(0, this.count);
  }

  valuesOf(f: Vector): Vector {
    return f.part(f.length / 2, this.count);
  }

  /** The kernel's inner product. */
  dot(f: Vector, g: Vector): number {
    return this.coefficientsOf(f).dot(this.valuesOf(g));
  }

  /** Writes what a function contributes to z. */
  argumentsOf(f: Vector, out: Vector): Vector {
    const { source, factors } = this.problem;
    const [values, z] = [this.valuesOf(f).values, out.values];
    for (let i = 0; i < z.length; i++) z[i] = factors[i] * values[source ? source[i] : i];
    return out;
  }

  /** The diagonal part of the Hessian, added up over each sample row's arguments. */
  curvatures(): Float64Array {
    const [{ source }, { values }] = [this.problem, this.risk.curvature];
    const sums = new Float64Array(this.count);
    for (let i = 0; i < values.length; i++) sums[source ? source[i] : i] += values[i];
    return sums;
  }

  /** f += Σ_j coefficients_j·k(x_j, ·) */
  *addFunction(f: Vector, coefficients: Float64Array): Steps {
    const own = this.coefficientsOf(f).values;
    for (let j = 0; j < own.length; j++) own[j] += coefficients[j];
    yield* this.cache.addProduct(coefficients, this.valuesOf(f), this.isSupport);
  }

  reweigh(weight: number): void {
    this.gradient.add(weight - this.weight, this.f);
    this.weight = weight;
  }

  /** Makes b optimal, and takes the gradient, which leaves Gλ in the cache. */
  *differentiate(): Steps {
    const { problem, cache, f, z, gradient, intercept, risk } = this;
    this.argumentsOf(f, z);
    if (problem.offset) z.add(1, this.trial.assign(problem.offset));
    if (intercept) this.settleIntercept(intercept);
    else risk.evaluate(z);
    this.correlations.set(coefficientsOf(problem, risk.gradient.values, this.count));
    yield* cache.moveTo(this.correlations, this.isSupport);
    this.coefficientsOf(gradient).assign(this.correlations);
    this.valuesOf(gradient).assign(cache.sums);
    gradient.combine(this.weight, f, -1, gradient);
  }

  /** Moves to near the minimum along a direction, which changes z so. Returns the decrease that its slope predicts. */
  *advance(direction: Vector, interceptChange: number, change: Vector): Steps<number> {
    const { f, weight } = this;
    const decrease = -this.dot(direction, this.gradient);
    const [slope, curvature] = [weight * this.dot(direction, f), weight * this.dot(direction, direction)];
    // At the minimum, the direction is rounding, and so is the sign of its squared length.
    if (!(decrease > 0 && decrease < Infinity && curvature > 0)) {
      yield* this.differentiate();
      return 0;
    }
    const step = findRoot(
      (t) => {
        const [first, second] = this.derivatives(change, t);
        return [-(first + slope + curvature * t), -(second + curvature), 0.1 * decrease];
      },
      1,
      { least: 0, width: 3 },
    );
    f.add(step, direction);
    this.b += step * interceptChange;
    // A whole step would take the coefficients of the rows that λ leaves out to 0, were it exact.
    const unused = (own: number, j: number) => (this.isSupport(j) ? 0 : -own);
    if (step === 1) yield* this.addFunction(f, this.coefficientsOf(f).values.map(unused));
    yield* this.differentiate();
    return decrease;
  }

  private settleIntercept(intercept: Vector): void {
    const { z, risk } = this;
    z.add(this.b, intercept);
    const change = findRoot(
      (t) => {
        const [first, second] = this.derivatives(intercept, t);
        return [-first, -second, 0.1 * EQUATION_ROUNDING * risk.gradient.sumOfMagnitudes()];
      },
      0,
      { width: this.width },
    );
    z.assign(this.trial);
    this.b += change;
  }

  /** The first two derivatives of F(z + t·change) by t. */
  private derivatives(change: Vector, t: number): [number, number] {
    const { risk, product } = this;
    risk.evaluate(this.trial.combine(1, this.z, t, change));
    risk.hessianProduct?.(change, product);
    return [risk.gradient.dot(change), product.dot(change)];
  }
}
