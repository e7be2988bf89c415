import { sum } from "../../../linalg/arrays.js";
import { type Steps, WORK_PER_STEP } from "../../../linalg/steps.js";
import type { Address } from "../../../linalg/workspace.js";
import { SLOW } from "../patience.js";
import { CentredPosition } from "./centred-position.js";
import type { Position } from "./position.js";
import type { Move, Stepper } from "./stepper.js";

const ROUNDS_PER_STEP = 16;

/** Accelerated proximal gradient steps, with restarts. They need no system of equations, and so no size is too large. */
export class GradientSteps implements Stepper {
  private readonly space: CentredPosition;
  /** The estimate of the largest curvature. */
  private curvature = 0;
  private momentum = 0;
  /** The last iterate, and the point ahead of it from which the next one is taken. */
  private readonly last: Address;
  private readonly here: Address;

  constructor(private readonly position: Position) {
    this.space = new CentredPosition(position);
    [this.last, this.here] = [this.space.store(), this.space.store()];
  }

  *step(): Steps<Move> {
    const { position, space, last, here } = this;
    const { size } = position;
    const { workspace, matrix } = position.problem;
    const { simd, top } = workspace;
    const [gradient, there, next, ahead, change] = [0, 1, 2, 3, 4].map(() => workspace.vector(size));
    this.curvature ||= space.freeScale * sum(workspace.view(position.losses.curvature, matrix.rows)) || 1;

    space.moveTo(here, gradient);
    for (let round = 1; round <= ROUNDS_PER_STEP; round++) {
      space.stepFrom(here, gradient, 1 / this.curvature, next);
      simd.combine(ahead, 1, next, -1, last, size);
      simd.combine(change, 1, next, -1, here, size);
      const momentum = space.inner(change, ahead) < 0 ? 0 : this.momentum;
      simd.combine(ahead, 1, next, momentum / (momentum + 3), ahead, size);
      simd.combine(change, 1, ahead, -1, here, size);
      space.moveTo(ahead, there);

      const seen = (simd.dot(there, change, size) - simd.dot(gradient, change, size)) / space.inner(change, change);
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
    space.moveTo(last, gradient);
    workspace.top = top;
    // The gap overstates what is left to gain.
    return { decrease: position.termGap().gap / 4, entries: ROUNDS_PER_STEP * (2 * matrix.entries + 20 * matrix.cols) };
  }
}
