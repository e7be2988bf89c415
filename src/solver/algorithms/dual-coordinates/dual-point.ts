import type { ScalarLoss, Separable, Term } from "../../../catalogue/types.js";
import { conjugateOfRows, feasibleDual } from "../../../certificate/closed-dual.js";
import { dot, scaled } from "../../../linalg/arrays.js";
import type { Address } from "../../../linalg/workspace.js";
import { correlations, lossesAt } from "../../../problem/evaluate.js";
import type { Point, Problem } from "../../../problem/problem.js";
import { isHomogeneous, separableOf } from "../../../problem/problem.js";
import type { Search } from "../../algorithm.js";

/** b and c respond to λ like a column with this share of a typical row's squared length. */
const OFFSET_SHARE = 0.05;

/**
 * A λ in its box, with the w = −Mᵀλ/weight that answers it. The equations on λ are kept by the method of multipliers,
 * whose multipliers are b and c. A ball is a square whose weight follows ‖Mᵀλ‖/radius.
 */
export class DualPoint {
  readonly problem: Problem;
  readonly separable: Separable;
  readonly shape: NonNullable<ScalarLoss["quadratic"]>;
  /** The intercept's column, or zeros. */
  readonly signs: Float64Array;
  /** What each row's loss adds to its argument: its offset, and the loss's own shift. */
  readonly shifts: Float64Array;
  readonly layout: Address;
  readonly dual: Address;
  readonly w: Address;
  /** The squared length of each row. */
  readonly squares: Address;
  /** b − c and −b − c, which the losses of the two classes contain. */
  readonly offsets: Address;
  weight: number;
  private readonly typicalSquare: number;

  constructor({ start, certificate }: Search) {
    const { problem } = certificate;
    const { workspace, matrix, regularizer, intercept, offset, p } = problem;
    const { radius, curvature = 0 } = regularizer.euclidean as Term;
    this.problem = problem;
    this.separable = separableOf(problem) as Separable;
    const { loss, oce } = this.separable;
    this.shape = loss.quadratic as DualPoint["shape"];
    this.signs = intercept ?? new Float64Array(p.length);
    this.shifts = scaled(offset ?? new Float64Array(p.length), 1, this.shape.shift);
    this.layout = workspace.storeIntegers(matrix.layout?.() ?? []);
    this.squares = workspace.vector(matrix.rows);
    this.w = workspace.vector(matrix.cols);
    workspace.view(this.w, matrix.cols).fill(1);
    matrix.rowSquares(this.w, this.squares);
    this.typicalSquare = dot(workspace.view(this.squares, matrix.rows), p);

    const guess =
      start?.dual ?? (oce || radius ? p.map((mass, i) => mass * loss.slope(offset?.[i] ?? 1e-9)) : undefined);
    const dual = (guess && feasibleDual(this.separable, problem, guess)) ?? new Float64Array(p.length);
    const pull = correlations(problem, dual);
    this.weight = radius ? Math.sqrt(dot(pull, pull)) / radius || 1 : curvature;
    this.dual = workspace.store(dual);
    workspace.f64.set(pull, this.w / 8);
    workspace.simd.scale(this.w, 1 / this.weight, this.w, matrix.cols);

    const [b] = (start ?? certificate.nullModel).b;
    const c = oce && start ? (loss.bestShift?.(lossesAt(problem, start), p) ?? 0) : 0;
    this.offsets = workspace.store([b - c, -b - c]);
  }

  /** How much a row's λ lowers the offset of its own class, and of the other. */
  get responses(): [own: number, other: number] {
    const unit = (OFFSET_SHARE * this.typicalSquare) / this.weight;
    const [ofShift, ofIntercept] = [unit * +this.separable.oce, unit * +!!this.problem.intercept];
    return [ofShift + ofIntercept, ofShift - ofIntercept];
  }

  get point(): Point {
    const { workspace, matrix } = this.problem;
    const [positive, negative] = workspace.view(this.offsets, 2);
    return { w: workspace.read(this.w, matrix.cols), b: Float64Array.of((positive - negative) / 2) };
  }

  /** The dual objective, as if the equations held. */
  get value(): number {
    const { workspace, matrix, regularizer, p } = this.problem;
    const dual = workspace.view(this.dual, p.length);
    const length = this.weight * Math.sqrt(workspace.simd.dot(this.w, this.w, matrix.cols));
    return -regularizer.terms[0].conjugate(length) - conjugateOfRows(this.separable, this.problem, dual);
  }

  /** Renews b, c and a ball's weight. */
  renew(): void {
    const { workspace, matrix, regularizer } = this.problem;
    const y = this.signs;
    const { simd, f64 } = workspace;
    const offsets = workspace.view(this.offsets, 2);
    const [own, other] = this.responses;
    if (own > 0) {
      const half = this.separable.oce ? 0.5 : 0;
      let [positive, negative] = [-half, -half];
      for (let i = 0, at = this.dual / 8; i < y.length; i++) {
        positive += (f64[at + i] * (1 + y[i])) / 2;
        negative += (f64[at + i] * (1 - y[i])) / 2;
      }
      offsets[0] -= own * positive + other * negative;
      offsets[1] -= own * negative + other * positive;
    }
    const [{ radius }] = regularizer.terms;
    if (!radius) return;
    const factor = Math.min(2, radius / Math.sqrt(simd.dot(this.w, this.w, matrix.cols)));
    this.weight /= factor;
    simd.scale(this.w, factor, this.w, matrix.cols);
    if (isHomogeneous(this.problem)) simd.scale(this.offsets, factor, this.offsets, 2);
  }
}
