// Newton's method on the coefficients of a kernel's functions (Chapelle, 2007), for any risk that has a smooth form:
//
//     minimise  F(z) + weight·‖f‖²/2        where  z_i = factor_i·f(x_i) + intercept_i·b + offset_i
//
// Kinks are rounded by the method of multipliers (Rockafellar, 1976).

import type { KernelProblem } from "../../../certificate/kernel.js";
import { coefficientsOf } from "../../../certificate/kernel.js";
import { dot, scaled } from "../../../linalg/arrays.js";
import type { Steps } from "../../../linalg/steps.js";
import type { Vector } from "../../../linalg/vector.js";
import { addFreeParts } from "../../../problem/evaluate.js";
import { balancedMasses, isHomogeneous } from "../../../problem/problem.js";
import type { CacheChecks, CacheSearch, GiveWay, RidgeMethod } from "../../kernel/ridge.js";
import { openCache, solveByRidge } from "../../kernel/ridge.js";
import { Smoothing } from "../descent/smoothing.js";
import { KernelHessian } from "./hessian.js";
import { Iterate } from "./iterate.js";

/** Between two certificates pass at most so many steps. Past so many multiplications, the work may only double. */
const [STEPS_PER_ROUND, UNWATCHED_WORK] = [12, 3e9];

/** For a problem with one output that `hasTangentBound`. */
export function* solveByKernelNewton(search: CacheSearch, giveWay: GiveWay): Steps {
  const { certificate } = search;
  const { problem, nullModel } = certificate;
  const { cache, blockBytes } = yield* openCache(search);
  const checks = certificate.onCache(cache);
  const { weight, width } = yield* firstScales(problem, checks, nullModel.b);
  const iterate = new Iterate(problem, cache, { weight, width, b: nullModel.b[0] });
  yield* iterate.differentiate();
  yield* solveByRidge(certificate, checks, new KernelNewton(iterate, checks, blockBytes), giveWay);
}

/** The first weight, and how much the arguments will differ, from the function that answers an even λ. */
function* firstScales(problem: KernelProblem, { cache, length }: CacheChecks, b: Float64Array) {
  const { offset, intercept, p, regularizer } = problem;
  const [{ radius, slope = 0, curvature }] = regularizer.terms;
  const even = coefficientsOf(problem, intercept ? balancedMasses(problem) : p, cache.coefficients.length);
  yield* cache.moveTo(even, () => true);
  const weight = radius ? (length() || 1) / radius : (curvature ?? slope);
  if (!offset && !isHomogeneous(problem)) return { weight, width: 1 };
  const z = offset ? addFreeParts(problem, new Float64Array(p.length), b) : scaled(cache.sums, 1 / weight);
  return { weight, width: Math.sqrt(dot(z, z) / z.length) || 1 };
}

class KernelNewton implements RidgeMethod {
  private readonly hessian: KernelHessian;
  private readonly direction: Vector;
  private readonly earlierWork: number;
  private readonly smoothing: Smoothing;
  private hasSettled = false;

  constructor(
    private readonly iterate: Iterate,
    private readonly checks: CacheChecks,
    blockBytes: number,
  ) {
    this.hessian = new KernelHessian(iterate, blockBytes);
    this.direction = iterate.f.copy();
    this.smoothing = new Smoothing(iterate);
    this.earlierWork = iterate.cache.work;
  }

  get weight(): number {
    return this.iterate.weight;
  }

  get work(): number {
    return this.iterate.cache.work - this.earlierWork + this.hessian.factoringWork;
  }

  reweigh(weight: number): void {
    this.iterate.reweigh(weight);
  }

  *improve(wanted: number, allowance: number): Steps {
    const { iterate, smoothing } = this;
    // The losses' part no longer counts once the smoothing leaves it alone.
    const gap = () => iterate.termGap().gap + (smoothing.isIdle ? 0 : iterate.losses.error().gap);
    const target = Math.min(wanted, 0.5) * gap();
    const mostWork = Math.max(UNWATCHED_WORK, 2 * this.work);
    for (let step = 0; step < STEPS_PER_ROUND; step++) {
      if (this.hasSettled && smoothing.renew()) yield* iterate.differentiate();
      this.hasSettled = smoothing.hasSettled({ decrease: yield* this.step() }, allowance);
      if (gap() <= target || this.work > mostWork) return;
      yield;
    }
  }

  offerDual() {
    const { risk, losses, b } = this.iterate;
    return this.checks.offerTangent(risk, losses.z, b);
  }

  point() {
    const { iterate } = this;
    return { b: iterate.b, coefficients: scaled(iterate.coefficientsOf(iterate.f).values, iterate.weight) };
  }

  /** Returns the decrease that the step predicted. */
  private *step(): Steps<number> {
    const { iterate, hessian, direction } = this;
    const { change } = iterate.losses;
    yield* hessian.solve(direction.scale(-1, iterate.gradient));
    const interceptChange = hessian.interceptChange(iterate.argumentsOf(direction, change));
    if (iterate.intercept) change.add(interceptChange, iterate.intercept);
    return yield* iterate.advance(direction, interceptChange);
  }
}
