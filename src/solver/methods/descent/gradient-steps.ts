import { largest, sum } from "../../../linalg/arrays.js";
import { type Steps, WORK_PER_STEP } from "../../../linalg/steps.js";
import type { Address } from "../../../linalg/workspace.js";
import { pullOf } from "../../closed-dual.js";
import { SLOW } from "../patience.js";
import type { Position } from "./position.js";
import { type ProximalMap, proximalMap } from "./proximal-map.js";
import type { Move, Stepper } from "./stepper.js";

const ROUNDS_PER_STEP = 16;

/**
 * Accelerated proximal gradient steps, with restarts. They need no system of equations, and so no size is too large.
 * They are taken in (w, b − means·w, c), since the columns' means would otherwise be by far the stiffest direction.
 */
export class GradientSteps implements Stepper {
  private readonly shrink: ProximalMap;
  private readonly means?: Address;
  /** How much longer the steps of b and c are than those of w. */
  private readonly offsetScale: number;
  /** The estimate of the largest curvature. */
  private curvature = 0;
  private momentum = 0;
  /** The last iterate, and the point ahead of it from which the next one is taken. */
  private readonly last: Address;
  private readonly here: Address;

  constructor(private readonly position: Position) {
    const { problem } = position;
    const { workspace, goal, matrix, y, p, spreads } = problem;
    this.shrink = proximalMap(workspace, goal, matrix.cols);
    this.offsetScale = largest(spreads) ** 2 || 1;
    const x = workspace.read(position.x, position.size);
    if (goal.intercept) {
      this.means = workspace.store(
        pullOf(
          problem,
          p.map((mass, i) => mass * y[i]),
        ),
      );
      x[matrix.cols] -= workspace.simd.dot(this.means, position.x, matrix.cols);
    }
    [this.last, this.here] = [workspace.store(x), workspace.store(x)];
  }

  *step(): Steps<Move> {
    const { position, offsetScale, last, here } = this;
    const { size } = position;
    const { workspace, matrix } = position.problem;
    const { simd, top } = workspace;
    const { cols } = matrix;
    const inner = (a: Address, b: Address) =>
      simd.dot(a, b, cols) + simd.dot(a + 8 * cols, b + 8 * cols, size - cols) / offsetScale;
    const [gradient, there, next, ahead, change] = [0, 1, 2, 3, 4].map(() => workspace.vector(size));
    this.curvature ||= offsetScale * sum(workspace.view(position.losses.curvature, matrix.rows)) || 1;

    this.moveTo(here, gradient);
    for (let round = 1; round <= ROUNDS_PER_STEP; round++) {
      const step = 1 / this.curvature;
      simd.clear(next + 8 * cols, size - cols);
      simd.combine(next, 1, here, -step, gradient, cols);
      this.shrink(next, step);
      simd.combine(next + 8 * cols, 1, here + 8 * cols, -step * offsetScale, gradient + 8 * cols, size - cols);
      simd.combine(ahead, 1, next, -1, last, size);
      simd.combine(change, 1, next, -1, here, size);
      const momentum = inner(change, ahead) < 0 ? 0 : this.momentum;
      simd.combine(ahead, 1, next, momentum / (momentum + 3), ahead, size);
      simd.combine(change, 1, ahead, -1, here, size);
      this.moveTo(ahead, there);

      const seen = (simd.dot(there, change, size) - simd.dot(gradient, change, size)) / inner(change, change);
      if (seen > this.curvature) this.curvature = Math.min(10 * this.curvature, Math.max(1.5 * this.curvature, seen));
      else {
        if (seen < 0.5 * this.curvature) this.curvature *= 0.95;
        this.momentum = momentum + 1;
        simd.copy(last, next, size);
        simd.copy(here, ahead, size);
        simd.copy(gradient, there, size);
      }
      if (round % Math.ceil(WORK_PER_STEP / (2 * SLOW * matrix.entries)) === 0) yield;
    }
    this.moveTo(last, gradient);
    workspace.top = top;
    // The gap overstates what is left to gain.
    return { promise: position.termGap().gap / 4, entries: ROUNDS_PER_STEP * (2 * matrix.entries + 20 * cols) };
  }

  private moveTo(target: Address, gradient: Address): void {
    const { position, means } = this;
    const { workspace, matrix } = position.problem;
    const { simd, f64 } = workspace;
    simd.copy(position.x, target, position.size);
    if (means) f64[position.x / 8 + matrix.cols] += simd.dot(means, target, matrix.cols);
    position.refresh();
    simd.copy(gradient, position.gradient, position.size);
    if (means) simd.combine(gradient, 1, gradient, f64[gradient / 8 + matrix.cols], means, matrix.cols);
  }
}
