import { Anderson } from "../../../linalg/anderson.js";
import type { Steps } from "../../../linalg/steps.js";
import { WORK_PER_STEP } from "../../../linalg/steps.js";
import { Vector } from "../../../linalg/vector.js";
import { SLOW } from "../patience.js";
import { CentredPosition } from "./centred-position.js";
import type { Position } from "./position.js";
import type { Move, Stepper } from "./stepper.js";

const DEPTH = 20;
const ROUNDS_PER_STEP = 16;
/** After this many rounds without a better objective, the steps start again from the best point, and are shorter. */
const PATIENCE = 6;

/**
 * Proximal gradient steps with Anderson's acceleration (Mai and Johansson, 2020). Mixing need not contract, so a step is
 * as long as one column's curvature allows, as in Jacobi's method. That takes less than half of FISTA's rounds.
 */
export class AndersonSteps implements Stepper {
  private readonly space: CentredPosition;
  private readonly anderson: Anderson;
  private readonly here: Vector;
  private readonly best: Vector;
  private readonly scratch: Vector[];
  private length: number;
  private least = Infinity;
  private failures = 0;

  constructor(private readonly position: Position) {
    const { workspace } = position.problem;
    this.space = new CentredPosition(position);
    this.anderson = new Anderson(workspace, position.x.length, DEPTH);
    [this.here, this.best] = [this.space.store(), this.space.store()];
    this.scratch = Vector.several(workspace, 3, position.x.length);
    this.length = 1 / (this.space.freeScale * position.losses.curvature.sumOfMagnitudes() || 1);
  }

  *step(needed: number): Steps<Move> {
    const { position, space, here } = this;
    const { matrix } = position.problem;
    const [gradient, image, residual] = this.scratch;
    space.centreGradient(gradient.assign(position.gradient));
    let rounds = 0;
    for (let first = 0; rounds < ROUNDS_PER_STEP || this.failures > 0; ) {
      if (this.restartIfStalled()) space.moveTo(here, gradient);
      space.stepFrom(here, gradient, this.length, image);
      const size = Math.sqrt(space.inner(residual.combine(1, image, -1, here), residual));
      // The gap falls in step with the residual.
      if (rounds > 0 && size <= needed * first) break;
      first ||= size;
      this.anderson.mix(here.assign(image), residual);
      // Older iterates would bring back weights that the proximal map has since set to 0.
      const [mixed, shrunk] = [position.weightsOf(here).values, image.values];
      for (let j = 0; j < mixed.length; j++) if (shrunk[j] === 0) mixed[j] = 0;
      space.moveTo(here, gradient);
      if (++rounds % Math.ceil(WORK_PER_STEP / (2 * SLOW * matrix.entries)) === 0) yield;
    }
    return { decrease: Infinity, entries: rounds * (2 * matrix.entries + (20 + 3 * DEPTH) * matrix.cols) };
  }

  /** The safeguard: records the best point, and returns to it once the objective has stopped falling. Tells whether it did. */
  private restartIfStalled(): boolean {
    const { position, here, best } = this;
    const objective = position.value + position.problem.regularizer.value(position.weightsOf(here).values);
    if (objective <= this.least + 1e-14 * Math.abs(this.least)) {
      [this.least, this.failures] = [objective, 0];
      best.assign(here);
    } else if (++this.failures >= PATIENCE) {
      here.assign(best);
      this.anderson.restart();
      [this.length, this.failures] = [this.length / 3, 0];
      return true;
    }
    return false;
  }
}
