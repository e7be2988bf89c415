import { weightedSum } from "../catalogue/combinations.js";
import { Regularizer } from "../catalogue/regularizer.js";
import type { SmoothRisk } from "../catalogue/smooth/types.js";
import type { Risk } from "../catalogue/types.js";
import { BOTTOM } from "../conic/checks.js";
import { INNER_ACCURACY } from "../conic/minimise.js";
import { gather, largestMagnitude, scaled, sumOfMagnitudes, weightedMagnitudes } from "../linalg/arrays.js";
import type { Matrix } from "../linalg/matrix.js";
import { foldPairs, PairMatrix, pairProducts, pairSums } from "../linalg/pairs.js";
import { drain, type Steps } from "../linalg/steps.js";
import type { Vector } from "../linalg/vector.js";
import {
  argumentsAt,
  correlations,
  madeFeasible,
  objectiveAt,
  screenedCorrelations,
  withInnerSolves,
} from "../problem/evaluate.js";
import type { Point, Problem, ProblemRows } from "../problem/problem.js";
import {
  floorOf,
  isDistributional,
  isFeasibilityProblem,
  isHomogeneous,
  isUnconstrained,
  onRows,
} from "../problem/problem.js";
import type { NullModel, Proof } from "./bounds.js";
import { Bounds } from "./bounds.js";
import { Certificate } from "./certificate.js";
import { closedDualBound, hasClosedDual } from "./closed-dual.js";
import { ConicForm } from "./conic-form.js";
import { tangentBound } from "./tangent.js";

/** A constraint may be broken by this share of its scale. */
const FEASIBILITY = 1e-12;
/** The share of the objective's scale that the rounding of an algorithm's linear systems can blur. */
const SOLVED_ROUNDING = 1e-12;

/** A point as the certificate evaluated it. The objective is +∞ if the point is of no use. */
export interface Evaluation {
  readonly point: Point;
  readonly objective: number;
  readonly z: Float64Array;
  /** It closed the gap. */
  readonly settles: boolean;
}

type Evaluated = Point & { readonly z?: Float64Array };

interface Origin {
  /** A difference between the bounds that counts as 0. */
  readonly rounding?: number;
  /** The null model is this problem's own, so it is the first point. */
  readonly ownsNullModel?: boolean;
  /** The rule by which a reduction's proof holds for the problem that it came from. */
  lift?(reduced: LinearCertificate): void;
  /** Hears each better bound while the problem's matrix is still there. */
  onBound?(bound: number, proof: Proof): void;
}

/**
 * The proof for a problem in memory. Algorithms offer it points and dual points, which it makes feasible and evaluates
 * itself. It also builds the smaller problems of reductions, so a reduction chooses only which one to solve.
 */
export class LinearCertificate extends Certificate<Point> {
  readonly #bounds: Bounds<Evaluated>;
  readonly #origin: Origin;

  constructor(
    readonly problem: Problem,
    nullModel: NullModel,
    tolerance: number,
    origin: Origin = {},
  ) {
    const bounds = new Bounds<Evaluated>(nullModel, tolerance, origin.rounding);
    super(bounds);
    [this.#bounds, this.#origin] = [bounds, origin];
    // Most solves soon replace it, so its w is made only on request.
    const first = {
      b: nullModel.b,
      get w() {
        return new Float64Array(problem.matrix.cols);
      },
    };
    if (origin.ownsNullModel) bounds.acceptPoint(first, nullModel.value);
    bounds.acceptBound(floorOf(problem), zeroProof(problem));
  }

  /** Makes a point feasible and evaluates it on all rows. */
  offerPoint(guess: Point): Evaluation {
    return drain(this.offerPointInSteps(guess));
  }

  /** The same with pauses, for an algorithm that takes risks whose value is an inner solve. */
  *offerPointInSteps(guess: Point): Steps<Evaluation> {
    const { problem, nullModel } = this;
    const { matrix, intercept, outputs, constraints, workspace } = problem;
    const [w, b] = [new Float64Array(matrix.cols), new Float64Array(outputs)];
    w.set(guess.w.subarray(0, w.length));
    if (intercept) b.set(guess.b.subarray(0, outputs));
    const point = madeFeasible(problem, { w, b });
    const z = argumentsAt(problem, point);
    const size = weightedMagnitudes(point.w, problem.columnNorms) + largestMagnitude(b);
    const objective = yield* withInnerSolves(workspace, (evaluate) =>
      Number.isFinite(size + sumOfMagnitudes(b)) &&
      constraints.every((constraint) => constraint.violation(point.w, z, evaluate) <= FEASIBILITY)
        ? objectiveAt(problem, point, z, evaluate)
        : Infinity,
    );

    // Without a floor, large terms can cancel, and their rounding must not pass for a gain.
    const rounding = floorOf(problem) === -Infinity ? Number.EPSILON * size : 0;
    // Where everything scales with the point, any gain grows without end.
    const isScalable = isHomogeneous(problem) && !problem.regularizer.confines;
    const leastFall = Math.max(
      isScalable ? 0 : BOTTOM * nullModel.scale,
      (problem.risk.implicit ? 1e7 : 5e4) * rounding,
    );
    if (-objective > leastFall && !problem.regularizer.confines) this.#acceptRay();
    // Scores this large round a margin away, so that rows which tie can seem to be apart.
    const isBlurred = Number.EPSILON * size > 1e-3 * Math.max(1, Math.abs(objective) + nullModel.scale);
    // Only rounding can put an objective far below a bound.
    const isImpossible = objective < this.lower - 1e-3 * (Math.abs(this.lower) + nullModel.scale);
    if (isBlurred || isImpossible || rounding > 1e-6 * (Math.abs(objective) + nullModel.scale))
      return { point, objective: Infinity, z, settles: false };
    const settles = this.#bounds.acceptPoint({ ...point, z }, objective);
    return {
      objective,
      z,
      settles,
      get point() {
        return copyOf(point);
      },
    };
  }

  /** A copy, since an algorithm may go on from it. */
  override get point(): Point | undefined {
    return this.#bounds.point && copyOf(this.#bounds.point);
  }

  /** The z of that point, if it was evaluated here. */
  get argumentsOfPoint(): Float64Array | undefined {
    return this.#bounds.point?.z;
  }

  /** Makes λ feasible and takes its dual objective, if the problem `hasClosedDual`. */
  offerDual(guess: Float64Array): void {
    const found = closedDualBound(this.problem, guess);
    if (found) this.#acceptBound(found.bound, { dual: found.dual, correlations: found.correlations });
  }

  /** Takes the bound from the tangent at z of a smooth form that `smoothRiskOf` made for this problem. */
  offerTangent(risk: SmoothRisk, z: Vector, b: Float64Array): void {
    const found = tangentBound(this.problem, risk, z, b, (dual) => correlations(this.problem, dual));
    if (found) this.#acceptBound(found.bound, { dual: found.dual, worstCase: found.worstCase });
  }

  /** The problem as a cone program, which checks multipliers and rays. */
  conicForm(): ConicForm {
    return new ConicForm(this.problem, this.nullModel.scale, {
      bound: (bound, proof) => this.#acceptBound(bound, proof),
      ray: () => this.#acceptRay(),
      infeasible: () => {
        // Beside an objective, the multipliers of an optimum near 1e16 could not be told from a proof.
        this.#bounds.infeasible = this.upper === Infinity && isFeasibilityProblem(this.problem);
        return this.upper === Infinity;
      },
    });
  }

  /** Once an algorithm has run out of arithmetic, the rounding of its linear systems counts too. */
  admitRounding(): void {
    this.#bounds.admitRounding(this.problem.risk.implicit ? 3 * INNER_ACCURACY : SOLVED_ROUNDING);
  }

  /** When all else has failed and nothing beat w = 0, a gain is measured as if the columns had unit size. */
  admitAbsoluteGain(): void {
    this.#bounds.admitAbsoluteGain();
  }

  /** Passes what this certificate has proved on to the one that made it. */
  lift(): void {
    this.#origin.lift?.(this);
  }

  /** The problem with all weights but these at 0. Its points and rays hold here as they are. */
  restrict(places: Int32Array, tolerance: number): LinearCertificate {
    const { matrix, columnNorms, regularizer } = this.problem;
    const columns = {
      matrix: matrix.select(places),
      columnNorms: gather(columnNorms, places),
      regularizer: regularizer.restrict(places),
    };
    return this.#withColumns(columns, tolerance, ({ verdict }) => {
      if (verdict === "unbounded") this.#acceptRay();
    });
  }

  /** The same rows with any other matrix. Only its dual points hold here. */
  reparametrise(matrix: Matrix, columnNorms: Float64Array, tolerance: number): LinearCertificate {
    return this.#withColumns({ matrix, columnNorms }, tolerance);
  }

  /**
   * The relaxation in which each group of rows is replaced by its weighted mean. By Jensen's inequality its bounds hold
   * here, for a risk that `isDistributional`. Undefined unless each group lies within one stratum.
   */
  aggregate(groups: Int32Array, count: number, tolerance: number): LinearCertificate | undefined {
    const { problem, rounding } = this;
    const { p, strata, offset } = problem;
    const [members, masses] = [new Int32Array(count).fill(-1), new Float64Array(count)];
    for (let i = 0; i < p.length; i++) {
      const member = members[groups[i]];
      if (!(member === -1 || strata[member] === strata[i])) return undefined;
      members[groups[i]] = i;
      masses[groups[i]] += p[i];
    }
    if (!isDistributional(problem) || members.includes(-1)) return undefined;
    const [own, shares] = [groups.slice(), new Float64Array(p.length)];
    for (let i = 0; i < p.length; i++) shares[i] = p[i] / masses[own[i]];
    const means = offset && new Float64Array(count);
    for (let i = 0; offset && means && i < p.length; i++) means[own[i]] += shares[i] * offset[i];
    const matrix = problem.matrix.aggregate({ count, groups: own, shares });
    const relaxed = { ...onRows(problem, members, masses), matrix, offset: means };

    const lift = ({ lower, proof }: LinearCertificate) => {
      if (!proof || !(lower > this.lower)) return;
      const merged = proof.dual;
      // Most bounds are soon replaced, so λ is spread over the rows only on request.
      this.#acceptBound(lower, {
        get dual() {
          const dual = new Float64Array(p.length);
          for (let i = 0; i < p.length; i++) dual[i] = merged[own[i]] * shares[i];
          return dual;
        },
      });
    };
    return new LinearCertificate(relaxed, this.nullModel, tolerance, { rounding: rounding / 2, lift });
  }

  /** The same problem with a row for each pair, for a risk that has `pairs`. All that it shows holds here. */
  listPairs(): LinearCertificate {
    const { problem, rounding } = this;
    const { risk, classes, count } = problem.risk.pairs as NonNullable<Risk["pairs"]>;
    const [{ rows: first, masses }, { rows: second, masses: others }] = classes;
    const listed = {
      ...problem,
      risk,
      matrix: new PairMatrix(problem.workspace, problem.matrix, first, second),
      offset: problem.offset && pairSums(problem.offset, first, second),
      p: pairProducts(masses, others),
      strata: new Int32Array(count),
    };
    const lift = (solved: LinearCertificate) => {
      const { point, upper, lower, verdict, rounding } = solved;
      const proof = solved.proof && { dual: foldPairs(solved.proof.dual, first, second, problem.p.length) };
      if (proof) this.#acceptBound(lower, proof);
      this.#bounds.adopt({ point, proof, upper, lower, verdict, rounding }, (same) => same);
    };
    return new LinearCertificate(listed, this.nullModel, this.tolerance, { rounding, ownsNullModel: true, lift });
  }

  /** The constraints alone. If they cannot be met, neither can this problem. */
  feasibility(): LinearCertificate {
    const { terms, signs } = this.problem.regularizer;
    const regularizer = new Regularizer(
      terms.filter(({ radius }) => radius),
      signs,
    );
    const problem = { ...this.problem, risk: weightedSum([]), link: undefined, noise: undefined, regularizer };
    const lift = ({ verdict }: LinearCertificate) => {
      this.#bounds.infeasible = verdict === "infeasible" && this.upper === Infinity;
    };
    return new LinearCertificate(problem, { ...this.nullModel, value: Infinity, scale: 1 }, this.tolerance, { lift });
  }

  /**
   * A bound there is −F*(λ) − γ*(Gλ), so it bounds F*(λ) from above whatever the matrix. The second part is worked out
   * again on this problem's columns, and λ is shrunk if a penalty then asks for it.
   */
  #withColumns(columns: Partial<Problem>, tolerance: number, liftRay?: Origin["lift"]): LinearCertificate {
    const { problem, rounding } = this;
    const reduced = { ...problem, ...columns };
    let best: { riskPart: number; share: number; proof: Proof } | undefined;
    const onBound = (bound: number, given: Proof) => {
      if (!(isUnconstrained(problem) && problem.regularizer.hasConjugate)) return;
      const proof = { dual: given.dual, worstCase: given.worstCase };
      const { value, share } = reduced.regularizer.conjugate(given.correlations ?? correlations(reduced, proof.dual));
      best = { riskPart: bound + value, share, proof };
    };
    const lift = (solved: LinearCertificate) => {
      liftRay?.(solved);
      if (!best) return;
      const { riskPart } = best;
      const proof = { ...best.proof, correlations: this.correlations(best.proof.dual) };
      const { value, share } = problem.regularizer.conjugate(proof.correlations);
      // Multipliers of a cone program meet a penalty's limit only to rounding, which their bound allows for.
      if (share >= Math.max(best.share * (1 - 1e-14), 1 - 1e-7)) this.#acceptBound(riskPart - value, proof);
      else if (hasClosedDual(problem)) this.offerDual(proof.dual);
      // F* is convex, and at 0 it is at most −floor.
      else this.#acceptBound(share * riskPart + (1 - share) * floorOf(problem), { dual: scaled(proof.dual, share) });
    };
    return new LinearCertificate(reduced, this.nullModel, tolerance, { rounding, ownsNullModel: true, lift, onBound });
  }

  /** Gλ, as far as the regularizer can tell. The last one is kept, since a reduction needs the same product as its proof. */
  correlations(dual: Float64Array): Float64Array {
    if (!this.#known || this.#known.dual.some((value, i) => value !== dual[i]))
      this.#known = { dual: dual.slice(), product: screenedCorrelations(this.problem, dual) };
    return this.#known.product.slice();
  }

  #known?: { dual: Float64Array; product: Float64Array };

  #acceptBound(bound: number, proof: Proof): void {
    if (bound > this.lower) this.#origin.onBound?.(bound, proof);
    this.#bounds.acceptBound(bound, proof);
  }

  #acceptRay(): void {
    this.#bounds.hasRay ||= this.lower === -Infinity;
  }
}

const copyOf = ({ w, b }: Point): Point => ({ w: w.slice(), b: b.slice() });

/** λ = 0, which proves the floor. */
export const zeroProof = ({ p, outputs }: ProblemRows): Proof => ({
  get dual() {
    return new Float64Array(p.length * outputs);
  },
});
