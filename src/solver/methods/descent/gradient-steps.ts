import { dot, plusScaled } from "../../../linalg/arrays.js";
import { type Steps, WORK_PER_STEP } from "../../../linalg/steps.js";
import { type Split, splitTerms } from "../../closed-dual.js";
import { SLOW } from "../patience.js";
import type { Position } from "./position.js";
import { proximalMap } from "./proximal-map.js";
import type { Move, Stepper } from "./stepper.js";

const ROUNDS_PER_STEP = 12;

/** Accelerated proximal gradient steps, with restarts. They need no system of equations, and so no size is too large. */
export class GradientSteps implements Stepper {
  private readonly shrink: (x: Float64Array, step: number) => Float64Array;
  /** How much longer the steps of b and c are than those of w. */
  private readonly offsetScale: number;
  /** The estimate of the largest curvature. */
  private curvature = 0;
  private momentum = 0;
  /** The last iterate, and the point ahead of it from which the next one is taken. */
  private last: Float64Array;
  private ahead?: Float64Array;

  constructor(private readonly position: Position) {
    const { workspace, goal, matrix } = position.problem;
    const { signs } = goal;
    const { lasso, main } = splitTerms(goal) as Split;
    const map = main ? proximalMap(main, matrix.cols) : (x: Float64Array) => x;
    const soften = (x: Float64Array, step: number) =>
      x.map((value, j) =>
        signs && signs[j] * value < 0 ? 0 : Math.sign(value) * Math.max(0, Math.abs(value) - step * lasso),
      );
    this.shrink = (x, step) => map(signs || lasso ? soften(x, step) : x, step);
    this.offsetScale = this.largestVariance();
    this.last = workspace.read(position.x, position.size);
  }

  *step(): Steps<Move> {
    const { position, offsetScale } = this;
    const { workspace, matrix } = position.problem;
    const { cols } = matrix;
    const inner = (a: Float64Array, b: Float64Array) =>
      dot(a.subarray(0, cols), b) + dot(a.subarray(cols), b.subarray(cols)) / offsetScale;
    this.curvature ||= offsetScale * workspace.view(position.curvature, matrix.rows).reduce((a, b) => a + b) || 1;
    if (this.ahead) this.jumpTo(this.ahead);

    for (let round = 1; round <= ROUNDS_PER_STEP; round++) {
      const [here, gradient] = [
        workspace.read(position.x, position.size),
        workspace.read(position.gradient, position.size),
      ];
      const next = plusScaled(here, -1 / this.curvature, gradient);
      next.set(this.shrink(next.subarray(0, cols), 1 / this.curvature));
      for (let j = cols; j < next.length; j++) next[j] = here[j] - (offsetScale * gradient[j]) / this.curvature;
      const stride = plusScaled(next, -1, this.last);
      const momentum = inner(plusScaled(here, -1, next), stride) > 0 ? 0 : this.momentum;
      const ahead = plusScaled(next, momentum / (momentum + 3), stride);
      const change = this.jumpTo(round < ROUNDS_PER_STEP ? ahead : next);

      const turn = plusScaled(workspace.view(position.gradient, position.size), -1, gradient);
      const seen = dot(turn, change) / inner(change, change);
      if (seen > this.curvature) {
        this.curvature = Math.min(10 * this.curvature, Math.max(1.5 * this.curvature, seen));
        this.jumpTo(round < ROUNDS_PER_STEP ? here : this.last);
        this.ahead = here;
      } else {
        if (seen < 0.5 * this.curvature) this.curvature *= this.momentum === 0 && !this.ahead ? 0.5 : 0.9;
        [this.last, this.ahead, this.momentum] = [next, ahead, momentum + 1];
      }
      if (round % Math.ceil(WORK_PER_STEP / (2 * SLOW * matrix.entries)) === 0) yield;
    }
    return { promise: position.termGap().gap, entries: ROUNDS_PER_STEP * (2 * matrix.entries + 50 * cols) };
  }

  /** Returns the change of x. */
  private jumpTo(target: Float64Array): Float64Array {
    const { position } = this;
    const { workspace } = position.problem;
    const change = plusScaled(target, -1, workspace.view(position.x, position.size));
    workspace.f64.set(target, position.x / 8);
    position.refresh();
    return change;
  }

  /** Roughly the largest eigenvalue of MᵀM/rows, by three rounds of the power method. */
  private largestVariance(): number {
    const { workspace, matrix, spreads } = this.position.problem;
    const { simd } = workspace;
    return workspace.scoped(() => {
      const [v, image] = [workspace.store(spreads), workspace.vector(matrix.rows)];
      const length = () => Math.sqrt(simd.dot(v, v, matrix.cols)) || 1;
      for (let round = 0; round < 3; round++) {
        simd.scale(v, 1 / length(), v, matrix.cols);
        matrix.multiply(v, image);
        simd.clear(v, matrix.cols);
        matrix.addTransposed(image, v);
      }
      return length() / matrix.rows;
    });
  }
}
