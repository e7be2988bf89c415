import type { SmoothRisk } from "../catalogue/smooth/types.js";
import type { Evaluate, Separable } from "../catalogue/types.js";
import { dot, gather, plusScaled, range, scaled } from "../linalg/arrays.js";
import type { ColumnCache } from "../linalg/kernel/column-cache.js";
import type { KernelMatrix } from "../linalg/kernel/kernel-matrix.js";
import type { Steps } from "../linalg/steps.js";
import { Vector } from "../linalg/vector.js";
import { addFreeParts, riskOf, withInnerSolves } from "../problem/evaluate.js";
import { interceptSlack } from "../problem/intercept.js";
import type { RowLayout } from "../problem/pose.js";
import type { NullProblem, Point, Problem } from "../problem/problem.js";
import { floorOf, separableOf } from "../problem/problem.js";
import type { NullModel, Proof } from "./bounds.js";
import { Bounds } from "./bounds.js";
import { Certificate } from "./certificate.js";
import { conjugateOfRows, feasibleDual } from "./closed-dual.js";
import { LinearCertificate, zeroProof } from "./linear.js";
import { tangentBound } from "./tangent.js";

/** The score of output k is Σ_j coefficients[k·rows.length + j]·k(x[rows[j]], ·) − b[k]. */
export interface KernelPoint {
  readonly rows: Int32Array;
  readonly coefficients: Float64Array;
  readonly b: Float64Array;
  /** With several kernels, each output has a list of coefficients for each, and these are their functions' lengths. */
  readonly lengths?: Float64Array;
}

/** Σ_i coefficients[i]·k(x_i, ·), with its values on the rows. */
export interface KernelFunction {
  readonly coefficients: Float64Array;
  readonly values: Float64Array;
}

/** The rows of a kernel problem, with the objective on them. */
export type KernelProblem = NullProblem & RowLayout;

/** The coefficient that λ gives each of the sample's rows: Gλ, in terms of the kernel's functions. */
export function coefficientsOf({ source, factors }: RowLayout, dual: Float64Array, count: number): Float64Array {
  const coefficients = new Float64Array(count);
  for (let i = 0; i < dual.length; i++) coefficients[source ? source[i] : i] -= factors[i] * dual[i];
  return coefficients;
}

/** The length of each row's image. */
const rootsOf = (kernel: KernelMatrix) => kernel.diagonal().map((entry) => Math.sqrt(Math.abs(entry)));

/** A function's length, rounded up for the digits that its square lost. */
function safeLength({ coefficients, values }: KernelFunction, roots: Float64Array): number {
  let mass = 0;
  for (let j = 0; j < roots.length; j++) mass += roots[j] * Math.abs(coefficients[j]);
  return Math.sqrt(Math.max(0, dot(coefficients, values)) + 1e-16 * mass ** 2);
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

  /** The checks on multiples of the function that a cache holds, for one term of the Euclidean norm. */
  onCache(cache: ColumnCache) {
    const { problem } = this;
    const { source, factors, p, regularizer, workspace } = problem;
    const [bounds, [term], separable] = [this.#bounds, regularizer.terms, separableOf(problem) as Separable];
    const roots = rootsOf(cache.kernel);
    const rows = range(0, roots.length);
    const z = new Float64Array(p.length);

    const length = () => safeLength({ coefficients: cache.coefficients, values: cache.sums }, roots);

    function riskAt(factor: number, b: number, evaluate?: Evaluate): number {
      const { sums } = cache;
      for (let i = 0; i < z.length; i++) z[i] = factors[i] * factor * sums[source ? source[i] : i];
      return riskOf(problem, addFreeParts(problem, z, Float64Array.of(b)), undefined, evaluate);
    }

    /** Offers `factor` times the function, less b. If that ends the solve, b moves to the middle of its interval. */
    function* offerPoint(factor: number, given: number, centred = false): Steps<{ risk: number; objective: number }> {
      const b = problem.intercept ? given : 0;
      const risk = yield* withInnerSolves(workspace, (evaluate) => riskAt(factor, b, evaluate));
      const size = Math.abs(factor) * length();
      if (!(size <= (term.radius ?? Number.MAX_VALUE))) return { risk, objective: Infinity };
      const point = { rows, coefficients: scaled(cache.coefficients, factor), b: Float64Array.of(b - problem.shift) };
      const objective = risk + term.value(size);
      if (bounds.acceptPoint(() => point, objective) && !centred) {
        const slack = yield* withInnerSolves(workspace, (evaluate) =>
          interceptSlack(problem, z, risk, undefined, evaluate),
        );
        if (slack !== 0) yield* offerPoint(factor, b + slack, true);
      }
      return { risk, objective };
    }

    /** ‖Gλ‖, rounded up for its distance from the function. */
    function dualLength(dual: Float64Array): number {
      const own = coefficientsOf(problem, dual, roots.length);
      let distance = 0;
      for (let j = 0; j < own.length; j++) distance += roots[j] * Math.abs(own[j] - cache.coefficients[j]);
      return length() + distance;
    }

    /** Offers a λ whose Gλ is about the function, if the problem `hasClosedDual`. */
    function offerDual(guess: Float64Array): { conjugate: number; bound: number } {
      const dual = feasibleDual(separable, problem, guess);
      if (!dual) return { conjugate: Infinity, bound: -Infinity };
      const size = dualLength(dual);
      const conjugate = conjugateOfRows(separable, problem, dual);
      const shrunk = term.slope !== undefined && !(size <= term.slope) && scaled(dual, term.slope / size);
      const bound = shrunk ? -conjugateOfRows(separable, problem, shrunk) : -term.conjugate(size) - conjugate;
      bounds.acceptBound(bound, { dual: shrunk || dual });
      return { conjugate, bound };
    }

    /** The same for the gradient at some arguments of a smooth form that `smoothRiskOf` made for this problem. */
    function offerTangent(risk: SmoothRisk, at: Vector, b: number): { conjugate: number; bound: number } {
      const found = tangentBound(problem, risk, at, Float64Array.of(b), (dual) => Float64Array.of(dualLength(dual)));
      if (!found) return { conjugate: Infinity, bound: -Infinity };
      bounds.acceptBound(found.bound, { dual: found.dual, worstCase: found.worstCase });
      return { conjugate: -found.riskPart, bound: found.bound };
    }

    return { cache, length, riskAt, offerPoint, offerDual, offerTangent };
  }

  /** The checks for a closed dual whose regularizer measures the lengths of several kernels' functions. */
  onKernels(kernels: readonly KernelMatrix[]) {
    const { problem } = this;
    const { source, factors, regularizer, workspace, intercept, shift } = problem;
    const [bounds, separable] = [this.#bounds, separableOf(problem) as Separable];
    const roots = kernels.map(rootsOf);
    const rows = range(0, roots[0].length);

    /** Each kernel's function with the given coefficients. */
    function* evaluate(lists: readonly Float64Array[]) {
      const functions: KernelFunction[] = [];
      const free = workspace.mark();
      const values = Vector.zeros(workspace, rows.length);
      for (const [j, coefficients] of lists.entries()) {
        const used = rows.filter((i) => coefficients[i] !== 0);
        if (used.length > 0) yield* kernels[j].addProduct(rows, used, gather(coefficients, used), values);
        functions.push({ coefficients, values: values.read() });
        values.fill(0);
      }
      free();
      return { functions, lengths: Float64Array.from(functions, (one, j) => safeLength(one, roots[j])) };
    }

    /** Offers the sum of the functions less b, shrunk into its balls. */
    function* offerPoint(lists: readonly Float64Array[], given: number): Steps {
      const { functions, lengths: whole } = yield* evaluate(lists);
      const { w: lengths, factor } = regularizer.feasible(whole);
      const scores = functions.map(({ values }) => values).reduce((total, values) => plusScaled(total, 1, values));
      const z = factors.map((own, i) => own * factor * scores[source ? source[i] : i]);
      const b = Float64Array.of(intercept ? given : 0);
      const objective = riskOf(problem, addFreeParts(problem, z, scaled(b, 1, shift))) + regularizer.value(lengths);
      const coefficients = new Float64Array(lists.length * rows.length);
      for (const [j, list] of lists.entries()) coefficients.set(scaled(list, factor), j * rows.length);
      bounds.acceptPoint(() => ({ rows, coefficients, b, lengths }), objective);
    }

    /** Offers λ, once it is made feasible. Returns Gλ for each kernel. */
    function* offerDual(guess: Float64Array): Steps<KernelFunction[] | undefined> {
      const feasible = feasibleDual(separable, problem, guess);
      if (!feasible) return undefined;
      const coefficients = coefficientsOf(problem, feasible, rows.length);
      const { functions, lengths } = yield* evaluate(kernels.map(() => coefficients));
      const { value, share } = regularizer.conjugate(lengths);
      const dual = scaled(feasible, share);
      bounds.acceptBound(-value - conjugateOfRows(separable, problem, dual), { dual });
      return functions;
    }

    return { offerPoint, offerDual };
  }
}
