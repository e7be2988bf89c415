import { conjugatesAt } from "../../../catalogue/scalar/targets.js";
import { ScalarLoops } from "../../../catalogue/smooth/scalar-loops.js";
import type { SmoothingError, SmoothRisk } from "../../../catalogue/smooth/types.js";
import { MINOR_GAP } from "../../../catalogue/smooth/types.js";
import type { RowLoss } from "../../../catalogue/types.js";
import { feasibleDual, hasClosedDual } from "../../../certificate/closed-dual.js";
import { smoothRiskOf } from "../../../certificate/tangent.js";
import { dot, scaled } from "../../../linalg/arrays.js";
import { Vector } from "../../../linalg/vector.js";
import type { Workspace } from "../../../linalg/workspace.js";
import { argumentsAt, correlations, roughDual } from "../../../problem/evaluate.js";
import type { Point, Problem } from "../../../problem/problem.js";
import { isHomogeneous, separableOf } from "../../../problem/problem.js";
import type { Start } from "../../algorithm.js";

/** The risk as a smooth function of z, on the line z + step·change. */
export interface RowLosses {
  readonly z: Vector;
  readonly change: Vector;
  /** The gradient, and the diagonal part of the Hessian. */
  readonly dual: Vector;
  readonly curvature: Vector;
  /** Whether kinks may be rounded, so that `recentre` is needed. */
  readonly isSmoothed: boolean;
  /** At z. An OCE's c is not in it. */
  readonly value: number;
  /** The smooth form behind them, unless the risk is separable. Then the rows are coupled, and are differentiated all at once. */
  readonly coupled?: SmoothRisk;
  /** Sets `dual` and `curvature` at the step, and returns the derivative by the step. `from` is even. */
  differentiate(step: number, from?: number, count?: number): number;
  /** The second derivative at the last step. */
  secondDerivative(): number;
  error(): SmoothingError;
  recentre(factor: number): void;
}

/** E v(z), by SIMD loops that may take a few rows at a time. */
export class SeparableLosses implements RowLosses {
  readonly z: Vector;
  readonly change: Vector;
  readonly dual: Vector;
  readonly curvature: Vector;
  readonly isSmoothed: boolean;
  private readonly loops: ScalarLoops;
  private readonly masses: Vector;
  /** With targets t: p·t, and E v*(t). */
  private readonly linear?: { readonly slopes: Vector; readonly constant: number };
  private readonly inverseMasses?: Vector;
  private second = 0;

  constructor(workspace: Workspace, { loss, targets }: RowLoss, p: Float64Array) {
    [this.z, this.change, this.dual, this.curvature] = Vector.several(workspace, 4, p.length);
    this.isSmoothed = loss.kinks !== undefined;
    this.loops = new ScalarLoops(workspace, loss, p.length);
    this.masses = Vector.of(workspace, p);
    if (loss.kinks)
      this.inverseMasses = Vector.of(
        workspace,
        p.map((mass) => 1 / mass),
      );
    if (targets)
      this.linear = {
        slopes: Vector.of(workspace, targets).multiply(this.masses),
        constant: dot(p, conjugatesAt(loss, targets)),
      };
  }

  get value(): number {
    const { linear, z } = this;
    return this.loops.total(this.masses, z) + (linear ? linear.constant - linear.slopes.dot(z) : 0);
  }

  differentiate(step: number, from = 0, count = this.z.length): number {
    const { masses: weights, z, change, dual: slopes, curvature: curvatures } = this;
    const [first, second] = this.loops.differentiate({ weights, z, change, slopes, curvatures }, step, from, count);
    this.second = (from > 0 ? this.second : 0) + second;
    if (!this.linear) return first;
    const linear = this.linear.slopes.part(from, count);
    slopes.part(from, count).add(-1, linear);
    return first - linear.dot(change.part(from, count));
  }

  secondDerivative(): number {
    return this.second;
  }

  /** Rounds the kink around a λ. It uses `change` for scratch. */
  smoothAround(dual: Vector, stiffness: number): void {
    this.loops.smoothAround(this.change.multiply(dual, this.inverseMasses), stiffness);
  }

  error(): SmoothingError {
    return this.loops.error(this.masses, this.z);
  }

  recentre(factor: number): void {
    this.smoothAround(this.dual, this.loops.stiffness / factor);
  }
}

/** Any risk of any link, by their smooth forms. */
export class CoupledLosses implements RowLosses {
  readonly z: Vector;
  readonly change: Vector;
  readonly dual: Vector;
  readonly curvature: Vector;
  readonly isSmoothed = true;
  value = 0;
  private readonly scratch: Vector;

  constructor(readonly coupled: SmoothRisk) {
    ({ gradient: this.dual, curvature: this.curvature } = coupled);
    [this.z, this.change, this.scratch] = Vector.several(this.dual.workspace, 3, this.dual.length);
  }

  differentiate(step: number): number {
    this.value = this.coupled.evaluate(step === 0 ? this.z : this.scratch.combine(1, this.z, step, this.change));
    return this.dual.dot(this.change);
  }

  secondDerivative(): number {
    this.coupled.hessianProduct?.(this.change, this.scratch);
    return this.coupled.hessianProduct ? this.scratch.dot(this.change) : 0;
  }

  error(): SmoothingError {
    return this.coupled.error();
  }

  recentre(factor: number): void {
    this.coupled.recentre(factor, MINOR_GAP * this.coupled.error().gap);
  }
}

/** Whether the loss has a range of slopes to work with, and the problem a closed dual. */
export function isDescendable(problem: Problem): boolean {
  const slopes = separableOf(problem)?.loss.slopes;
  return slopes !== undefined && slopes[0] < slopes[1] && hasClosedDual(problem);
}

/** The losses of a problem, with any kinks rounded as suits the start. `isWarm` says that it is near the optimum. */
export function rowLossesOf(problem: Problem, start: Start, isWarm: boolean): RowLosses {
  const { workspace, offset, p } = problem;
  const separable = isDescendable(problem) ? separableOf(problem) : undefined;
  const kink = Math.abs(separable?.loss.kinks?.[0] ?? 0);
  const width = () => {
    const z = argumentsAt(problem, isWarm || offset ? start : bestResponse(problem));
    return Math.sqrt(dot(z, z) / z.length) || 1;
  };
  if (!separable) return new CoupledLosses(smoothRiskOf(problem, offset || isHomogeneous(problem) ? width() : 1));
  const losses = new SeparableLosses(workspace, separable, p);
  if (!losses.isSmoothed) return losses;
  const guess = start.dual ?? (separable.oce ? p : new Float64Array(p.length));
  const [low, high] = separable.loss.slopes;
  const stiffness = ((start.dual ? 0.05 : 2) * ((!offset && kink) || width())) / (high - low);
  losses.smoothAround(losses.dual.assign(feasibleDual(separable, problem, guess) ?? guess), stiffness);
  return losses;
}

/** Roughly the w that answers the null model's λ. */
function bestResponse(problem: Problem): Point {
  const b = new Float64Array(problem.outputs);
  const direction = correlations(problem, problem.outputs > 1 ? roughDual(problem, b) : problem.p);
  const [{ norm, radius, slope, curvature }] = problem.regularizer.terms;
  return { w: scaled(direction, radius ? radius / (norm.value(direction) || 1) : 1 / Number(curvature ?? slope)), b };
}
