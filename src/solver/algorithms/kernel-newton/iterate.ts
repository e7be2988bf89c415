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
import { CoupledLosses } from "../descent/row-losses.js";

/**
 * A point (f, b) of F(z) + weight·‖f‖²/2, where F is the risk's smooth form. A function is one vector: its coefficients,
 * and then its values on the rows. So sums of functions, and their inner products, take no kernel values.
 */
export class Iterate {
  readonly f: Vector;
  b: number;
  weight: number;
  readonly losses: CoupledLosses;
  /** The length of the last move, as a multiple of its direction. */
  lastStep = 1;
  /** weight·f − Gλ */
  readonly gradient: Vector;
  readonly risk: SmoothRisk;
  readonly intercept?: Vector;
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
    const { workspace, intercept } = problem;
    ({ weight: this.weight, width: this.width, b: this.b } = start);
    this.count = cache.coefficients.length;
    this.correlations = new Float64Array(this.count);
    [this.f, this.gradient] = Vector.several(workspace, 2, 2 * padded(this.count, 2));
    this.intercept = intercept && Vector.of(workspace, intercept);
    this.risk = smoothRiskOf(problem, this.width);
    this.losses = new CoupledLosses(this.risk);
  }

  /** The ridge's part of the duality gap. */
  termGap(): { gap: number } {
    return { gap: this.dot(this.gradient, this.gradient) / (2 * this.weight) };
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
    const { problem, cache, f, gradient, intercept, risk } = this;
    const { z } = this.losses;
    this.argumentsOf(f, z);
    if (problem.offset) z.add(1, this.losses.change.assign(problem.offset));
    if (intercept) this.settleIntercept(intercept);
    else this.losses.differentiate(0);
    this.correlations.set(coefficientsOf(problem, risk.gradient.values, this.count));
    yield* cache.moveTo(this.correlations, this.isSupport);
    this.coefficientsOf(gradient).assign(this.correlations);
    this.valuesOf(gradient).assign(cache.sums);
    gradient.combine(this.weight, f, -1, gradient);
  }

  /** Moves to near the minimum along a direction, whose change of z is in `losses`. Returns the decrease that its slope predicts. */
  *advance(direction: Vector, interceptChange: number): Steps<number> {
    const { f, weight, losses } = this;
    const decrease = -this.dot(direction, this.gradient);
    const [slope, curvature] = [weight * this.dot(direction, f), weight * this.dot(direction, direction)];
    // At the minimum, the direction is rounding, and so is the sign of its squared length.
    if (!(decrease > 0 && decrease < Infinity && curvature > 0)) {
      yield* this.differentiate();
      return 0;
    }
    const fallAt = (t: number): [number, number, number] => [
      -(losses.differentiate(t) + slope + curvature * t),
      -(losses.secondDerivative() + curvature),
      0.1 * decrease,
    ];
    const step = findRoot(fallAt, 1, { least: 0, width: 3 });
    f.add(step, direction);
    this.lastStep = step;
    this.b += step * interceptChange;
    if (step === 1) yield* this.dropUnusedRows(direction, 0.1 * decrease);
    yield* this.differentiate();
    return decrease;
  }

  /**
   * A whole step would take the coefficients of the rows that λ left out to 0, were it exact. This does, if the objective
   * rises by at most `allowed`. It overwrites the direction.
   */
  private *dropUnusedRows(direction: Vector, allowed: number): Steps {
    const { f, losses, weight } = this;
    const unused = this.coefficientsOf(f).values.map((own, j) => (this.isSupport(j) ? 0 : -own));
    if (!unused.some(Boolean)) return;
    yield* this.addFunction(direction.fill(0), unused);
    const before = losses.value;
    losses.z.add(1, losses.change);
    this.argumentsOf(direction, losses.change);
    losses.differentiate(1);
    const rise = losses.value - before + weight * (this.dot(direction, f) + this.dot(direction, direction) / 2);
    if (rise <= allowed) f.add(1, direction);
  }

  private settleIntercept(intercept: Vector): void {
    const { losses } = this;
    losses.z.add(this.b, losses.change.assign(intercept));
    const rounding = () => 0.1 * EQUATION_ROUNDING * losses.dual.sumOfMagnitudes();
    const change = findRoot((t) => [-losses.differentiate(t), -losses.secondDerivative(), rounding()], 0, {
      width: this.width,
    });
    losses.z.add(change, intercept);
    this.b += change;
  }
}
