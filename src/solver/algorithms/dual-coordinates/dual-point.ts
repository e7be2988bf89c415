import type { ScalarLoss, Separable, Term } from "../../../catalogue/types.js";
import { conjugateOfRows, feasibleDual } from "../../../certificate/closed-dual.js";
import { dot, scaled } from "../../../linalg/arrays.js";
import { Vector } from "../../../linalg/vector.js";
import type { Address } from "../../../linalg/workspace.js";
import { correlations, lossesAt } from "../../../problem/evaluate.js";
import type { Point, Problem } from "../../../problem/problem.js";
import { asSeparable, isHomogeneous, separableOf } from "../../../problem/problem.js";
import type { Search } from "../../algorithm.js";

/** b and c respond to λ like a column with this share of a typical row's squared length. */
const OFFSET_SHARE = 0.05;

/**
 * A λ in its box, with the w = −Mᵀλ/weight that belongs to it. The equations on λ are kept by the method of multipliers,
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
  readonly dual: Vector;
  readonly w: Vector;
  /** The squared length of each row. */
  readonly squares: Vector;
  /** b − c and −b − c, which the losses of the two classes contain. */
  readonly offsets: Vector;
  weight: number;
  private readonly typicalSquare: number;

  constructor({ start, certificate }: Search) {
    const problem = asSeparable(certificate.problem);
    const { workspace, matrix, regularizer, intercept, offset, p } = problem;
    const { radius, curvature = 0 } = regularizer.euclidean as Term;
    this.problem = problem;
    this.separable = separableOf(problem) as Separable;
    const { loss, oce } = this.separable;
    this.shape = loss.quadratic as DualPoint["shape"];
    this.signs = intercept ?? new Float64Array(p.length);
    this.shifts = scaled(offset ?? new Float64Array(p.length), 1, this.shape.shift);
    this.layout = workspace.storeIntegers(matrix.layout?.() ?? []);
    this.squares = Vector.zeros(workspace, matrix.rows);
    this.w = Vector.zeros(workspace, matrix.cols).fill(1);
    matrix.rowSquares(this.w.address, this.squares.address);
    this.typicalSquare = dot(this.squares.values, p);

    const guess =
      start?.dual ?? (oce || radius ? p.map((mass, i) => mass * loss.slope(offset?.[i] ?? 1e-9)) : undefined);
    const dual = (guess && feasibleDual(this.separable, problem, guess)) ?? new Float64Array(p.length);
    const correlation = correlations(problem, dual);
    this.weight = radius ? Math.sqrt(dot(correlation, correlation)) / radius || 1 : curvature;
    this.dual = Vector.of(workspace, dual);
    this.w.assign(correlation).scale(1 / this.weight);

    const [b] = (start ?? certificate.nullModel).b;
    const c = oce && start ? (loss.bestShift?.(lossesAt(problem, start), p) ?? 0) : 0;
    this.offsets = Vector.of(workspace, [b - c, -b - c]);
  }

  /** How much a row's λ lowers the offset of its own class, and of the other. */
  get responses(): [own: number, other: number] {
    const unit = (OFFSET_SHARE * this.typicalSquare) / this.weight;
    const [ofShift, ofIntercept] = [unit * +this.separable.oce, unit * +!!this.problem.intercept];
    return [ofShift + ofIntercept, ofShift - ofIntercept];
  }

  get point(): Point {
    return { w: this.w.read(), b: Float64Array.of((this.offsets.get(0) - this.offsets.get(1)) / 2) };
  }

  /** The dual objective, as if the equations held. */
  get value(): number {
    const { problem, w } = this;
    const length = this.weight * Math.sqrt(w.dot(w));
    return -problem.regularizer.terms[0].conjugate(length) - conjugateOfRows(this.separable, problem, this.dual.values);
  }

  /** Renews b, c and a ball's weight. */
  renew(): void {
    const { signs: y, w, offsets } = this;
    const [own, other] = this.responses;
    if (own > 0) {
      const half = this.separable.oce ? 0.5 : 0;
      let [positive, negative] = [-half, -half];
      for (let i = 0, dual = this.dual.values; i < y.length; i++) {
        positive += (dual[i] * (1 + y[i])) / 2;
        negative += (dual[i] * (1 - y[i])) / 2;
      }
      offsets.increase(0, -(own * positive + other * negative));
      offsets.increase(1, -(own * negative + other * positive));
    }
    const [{ radius }] = this.problem.regularizer.terms;
    if (!radius) return;
    const factor = Math.min(2, radius / Math.sqrt(w.dot(w)));
    this.weight /= factor;
    w.scale(factor);
    if (isHomogeneous(this.problem)) offsets.scale(factor);
  }
}
