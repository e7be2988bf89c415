import type { Separable } from "../catalogue/types.js";
import { dot, range, scaled } from "../linalg/arrays.js";
import type { ColumnCache } from "../linalg/kernel/column-cache.js";
import { addFreeParts, riskOf } from "../problem/evaluate.js";
import { interceptSlack } from "../problem/intercept.js";
import type { RowLayout } from "../problem/pose.js";
import type { NullProblem, Point, Problem } from "../problem/problem.js";
import { floorOf, separableOf } from "../problem/problem.js";
import type { NullModel, Proof } from "./bounds.js";
import { Bounds } from "./bounds.js";
import { Certificate } from "./certificate.js";
import { conjugateOfRows, feasibleDual } from "./closed-dual.js";
import { LinearCertificate, zeroProof } from "./linear.js";

/** The score of output k is Σ_j coefficients[k·rows.length + j]·k(x[rows[j]], ·) − b[k]. */
export interface KernelPoint {
  readonly rows: Int32Array;
  readonly coefficients: Float64Array;
  readonly b: Float64Array;
}

/** The rows of a kernel problem, with the objective on them. */
export type KernelProblem = NullProblem & RowLayout;

/** The coefficient that λ gives each of the sample's rows: Gλ, in terms of the kernel's functions. */
export function coefficientsOf({ source, factors }: RowLayout, dual: Float64Array, count: number): Float64Array {
  const coefficients = new Float64Array(count);
  for (let i = 0; i < dual.length; i++) coefficients[source ? source[i] : i] -= factors[i] * dual[i];
  return coefficients;
}

/** The proof for a problem with a kernel. Its points are made on demand, as only the last one is needed. */
export class KernelCertificate extends Certificate<() => KernelPoint> {
  readonly #bounds: Bounds<() => KernelPoint>;

  constructor(
    readonly problem: KernelProblem,
    nullModel: NullModel,
    tolerance: number,
  ) {
    const bounds = new Bounds<() => KernelPoint>(nullModel, tolerance);
    super(bounds);
    this.#bounds = bounds;
    bounds.acceptPoint(() => this.nullPoint, nullModel.value);
    bounds.acceptBound(floorOf(problem), zeroProof(problem));
  }

  get nullPoint(): KernelPoint {
    const b = scaled(this.nullModel.b, 1, -this.problem.shift);
    return { rows: range(0, 0), coefficients: new Float64Array(0), b };
  }

  /** The proof for the same problem on features of the kernel, which `expand` takes back. All that it shows holds here. */
  onFeatures(problem: Problem, expand: (point: Point, proof?: Proof) => KernelPoint): LinearCertificate {
    const lift = (solved: LinearCertificate) =>
      this.#bounds.adopt(solved, (point) => () => expand(point, solved.proof));
    return new LinearCertificate(problem, this.nullModel, this.tolerance, { lift });
  }

  /** The checks on multiples of the function that a cache holds, for a closed dual with one term of the Euclidean norm. */
  onCache(cache: ColumnCache) {
    const { problem } = this;
    const { source, factors, p, regularizer } = problem;
    const [bounds, [term], separable] = [this.#bounds, regularizer.terms, separableOf(problem) as Separable];
    const roots = cache.kernel.diagonal().map((entry) => Math.sqrt(Math.abs(entry)));
    const rows = range(0, roots.length);
    const z = new Float64Array(p.length);

    /** The length of the cache's function. */
    const length = () => Math.sqrt(Math.max(0, dot(cache.coefficients, cache.sums)));

    function riskAt(factor: number, b: number): number {
      const { sums } = cache;
      for (let i = 0; i < z.length; i++) z[i] = factors[i] * factor * sums[source ? source[i] : i];
      return riskOf(problem, addFreeParts(problem, z, Float64Array.of(b)));
    }

    /** Offers `factor` times the function, less b. If that ends the solve, b moves to the middle of its interval. */
    function offerPoint(factor: number, given: number, centred = false): { risk: number; objective: number } {
      const b = problem.intercept ? given : 0;
      const [risk, size] = [riskAt(factor, b), Math.abs(factor) * length()];
      if (!(size <= (term.radius ?? Number.MAX_VALUE))) return { risk, objective: Infinity };
      const point = { rows, coefficients: scaled(cache.coefficients, factor), b: Float64Array.of(b - problem.shift) };
      const objective = risk + term.value(size);
      const slack = bounds.acceptPoint(() => point, objective) && !centred ? interceptSlack(problem, z, risk) : 0;
      if (slack !== 0) offerPoint(factor, b + slack, true);
      return { risk, objective };
    }

    /** Offers a λ whose Gλ is about the function. */
    function offerDual(guess: Float64Array): { conjugate: number; bound: number } {
      const dual = feasibleDual(separable, problem, guess);
      if (!dual) return { conjugate: Infinity, bound: -Infinity };
      // ‖Gλ‖ is rounded up, for the digits that its square lost and for its distance from the function.
      const own = coefficientsOf(problem, dual, roots.length);
      let [mass, distance] = [0, 0];
      for (let j = 0; j < own.length; j++) {
        mass += roots[j] * Math.abs(cache.coefficients[j]);
        distance += roots[j] * Math.abs(own[j] - cache.coefficients[j]);
      }
      const safeLength = Math.sqrt(length() ** 2 + 1e-16 * mass ** 2) + distance;
      const conjugate = conjugateOfRows(separable, problem, dual);
      const shrunk = term.slope !== undefined && !(safeLength <= term.slope) && scaled(dual, term.slope / safeLength);
      const bound = shrunk ? -conjugateOfRows(separable, problem, shrunk) : -term.conjugate(safeLength) - conjugate;
      bounds.acceptBound(bound, { dual: shrunk || dual });
      return { conjugate, bound };
    }

    return { length, riskAt, offerPoint, offerDual };
  }
}
