import type { Steps } from "../../../linalg/steps.js";
import { WORK_PER_STEP } from "../../../linalg/steps.js";
import { Vector } from "../../../linalg/vector.js";
import { SLOW } from "../patience.js";
import { CentredPosition } from "./centred-position.js";
import type { Position } from "./position.js";
import type { Move, Stepper } from "./stepper.js";

const ROUNDS_PER_STEP = 16;

/** FISTA, with backtracking and restarts. It needs no system of equations, and so no size is too large. */
export class GradientSteps implements Stepper {
  private readonly space: CentredPosition;
  /** The estimate of the largest curvature. */
  private curvature = 0;
  private momentum = 0;
  /** The last iterate, and the point ahead of it from which the next one is taken. */
  private readonly last: Vector;
  private readonly here: Vector;
  private readonly scratch: Vector[];

  constructor(private readonly position: Position) {
    this.space = new CentredPosition(position);
    [this.last, this.here] = [this.space.store(), this.space.store()];
    this.scratch = Vector.several(position.problem.workspace, 5, position.x.length);
  }

  *step(): Steps<Move> {
    const { position, space, last, here } = this;
    const { matrix, outputs } = position.problem;
    const [gradient, there, next, ahead, change] = this.scratch;
    this.curvature ||= (space.freeScale * position.losses.curvature.sumOfMagnitudes()) / outputs || 1;

    space.moveTo(here, gradient);
    for (let round = 1; round <= ROUNDS_PER_STEP; round++) {
      space.stepFrom(here, gradient, 1 / this.curvature, next);
      ahead.combine(1, next, -1, last);
      const momentum = space.inner(change.combine(1, next, -1, here), ahead) < 0 ? 0 : this.momentum;
      ahead.combine(1, next, momentum / (momentum + 3), ahead);
      change.combine(1, ahead, -1, here);
      space.moveTo(ahead, there);

      const seen = (there.dot(change) - gradient.dot(change)) / space.inner(change, change);
      if (seen > this.curvature) this.curvature = Math.min(10 * this.curvature, Math.max(1.5 * this.curvature, seen));
      else {
        if (seen < 0.5 * this.curvature) this.curvature *= 0.95;
        this.momentum = momentum + 1;
        last.assign(next);
        here.assign(ahead);
        gradient.assign(there);
      }
      if (round % Math.ceil(WORK_PER_STEP / (2 * SLOW * matrix.entries)) === 0) yield;
    }
    space.moveTo(last, gradient);
    // The gap overstates what is left to gain.
    return { decrease: position.termGap().gap / 4, entries: ROUNDS_PER_STEP * (2 * matrix.entries + 20 * matrix.cols) };
  }
}
