import type { LossShape } from "../../../catalogue/types.js";
import { dot } from "../../../linalg/arrays.js";
import type { Address } from "../../../linalg/workspace.js";
import { conjugateOfRisk, feasibleDual, pullOf, type Separable } from "../../closed-dual.js";
import type { Search } from "../../method.js";
import { lossesAt } from "../../objective.js";
import type { Point, Problem } from "../../problem.js";

/** b and c respond to λ like a column with this share of a typical row's squared length. */
const OFFSET_SHARE = 0.05;

/**
 * A λ in its box, with the w = −Mᵀλ/weight that answers it. The equations on λ are kept by the method of multipliers,
 * whose multipliers are b and c. A ball is a square whose weight follows ‖Mᵀλ‖/radius.
 */
export class DualPoint {
  readonly problem: Problem;
  readonly separable: Separable;
  readonly shape: Extract<LossShape, { family: "quadratic" }>;
  readonly layout: Address;
  readonly dual: Address;
  readonly w: Address;
  /** The squared length of each row. */
  readonly squares: Address;
  /** b − c and −b − c, which the losses of the two classes contain. */
  readonly offsets: Address;
  weight: number;
  private readonly typicalSquare: number;

  constructor({ problem, start, bracket }: Search) {
    const { workspace, matrix, goal, p } = problem;
    const [{ kind, size }] = goal.terms;
    this.problem = problem;
    this.separable = goal.risk.separable as Separable;
    const { loss, shifted } = this.separable;
    this.shape = loss.shape as DualPoint["shape"];
    this.layout = workspace.storeIntegers(matrix.layout());
    this.squares = workspace.vector(matrix.rows);
    this.w = workspace.vector(matrix.cols);
    workspace.view(this.w, matrix.cols).fill(1);
    matrix.rowSquares(this.w, this.squares);
    this.typicalSquare = dot(workspace.view(this.squares, matrix.rows), p);

    const guess = start?.dual ?? (shifted || kind === "ball" ? p.map((mass) => mass * loss.slope(1e-9)) : undefined);
    const dual = (guess && feasibleDual(this.separable, problem, guess)) ?? new Float64Array(p.length);
    const pull = pullOf(problem, dual);
    this.weight = kind === "ball" ? Math.sqrt(dot(pull, pull)) / size || 1 : size;
    this.dual = workspace.store(dual);
    workspace.f64.set(pull, this.w / 8);
    workspace.simd.scale(this.w, 1 / this.weight, this.w, matrix.cols);

    const b = (start ?? bracket.baseline).b;
    const c = shifted && start ? (loss.bestShift?.(lossesAt(problem, start), p) ?? 0) : 0;
    this.offsets = workspace.store([b - c, -b - c]);
  }

  /** How much a row's λ lowers the offset of its own class, and of the other. */
  get responses(): [own: number, other: number] {
    const unit = (OFFSET_SHARE * this.typicalSquare) / this.weight;
    const [ofShift, ofIntercept] = [unit * +this.separable.shifted, unit * +this.problem.goal.intercept];
    return [ofShift + ofIntercept, ofShift - ofIntercept];
  }

  get point(): Point {
    const { workspace, matrix, goal } = this.problem;
    const [positive, negative] = workspace.view(this.offsets, 2);
    return { w: workspace.read(this.w, matrix.cols), b: goal.intercept ? (positive - negative) / 2 : 0 };
  }

  /** The dual objective, as if the equations held. */
  get value(): number {
    const { workspace, matrix, goal, p } = this.problem;
    const length = this.weight * Math.sqrt(workspace.simd.dot(this.w, this.w, matrix.cols));
    return -goal.terms[0].conjugate(length) - conjugateOfRisk(this.separable, workspace.view(this.dual, p.length), p);
  }

  /** Renews b, c and a ball's weight. */
  renew(): void {
    const { workspace, matrix, goal, y } = this.problem;
    const { simd, f64 } = workspace;
    const offsets = workspace.view(this.offsets, 2);
    const [own, other] = this.responses;
    if (own > 0) {
      const half = this.separable.shifted ? 0.5 : 0;
      let [positive, negative] = [-half, -half];
      for (let i = 0, at = this.dual / 8; i < y.length; i++) {
        positive += (f64[at + i] * (1 + y[i])) / 2;
        negative += (f64[at + i] * (1 - y[i])) / 2;
      }
      offsets[0] -= own * positive + other * negative;
      offsets[1] -= own * negative + other * positive;
    }
    const [{ kind, size }] = goal.terms;
    if (kind !== "ball") return;
    const factor = Math.min(2, size / Math.sqrt(simd.dot(this.w, this.w, matrix.cols)));
    this.weight /= factor;
    simd.scale(this.w, factor, this.w, matrix.cols);
    if (goal.risk.traits.homogeneous) simd.scale(this.offsets, factor, this.offsets, 2);
  }
}
