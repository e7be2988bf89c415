import type { Term } from "../../../catalogue/types.js";
import type { Steps } from "../../../linalg/steps.js";
import { SymmetricMatrix } from "../../../linalg/symmetric.js";
import { Vector } from "../../../linalg/vector.js";
import { isHomogeneous, isPolyhedral } from "../../../problem/problem.js";
import { SLOW } from "../patience.js";
import { Hessian, hasKinks } from "./hessian.js";
import { NewtonCg } from "./newton-cg.js";
import type { Position } from "./position.js";
import type { Move, Stepper } from "./stepper.js";

const MOST_FACTORED = 3000;
/** While each step predicts less than this share of the decrease before, the curvature has settled, and a factor is kept. */
const BRISK = 0.03;

/** Replaces a vector by the Hessian's inverse times it. */
type Solve = (right: Vector) => Steps;

/**
 * Newton's steps under the Euclidean norm. A ball is a ridge whose weight is adjusted on the way, as in a trust region
 * (Moré and Sorensen, 1983). Systems go to conjugate gradients until those have cost more than a Cholesky factor would.
 */
export class RidgeSteps implements Stepper {
  private readonly hessian: Hessian;
  private readonly iterative: NewtonCg;
  private readonly radius?: number;
  private readonly response: Vector;
  private dense?: SymmetricMatrix;
  private keepsFactor = false;
  /** The products that the last step by conjugate gradients took. */
  private products = 12;
  private firstDecrease = 0;
  private lastDecrease = 0;
  private reduction = 0.1;
  private lastNeeded = 0;

  constructor(private readonly position: Position) {
    const { workspace, regularizer } = position.problem;
    const { radius, curvature = 0 } = regularizer.euclidean as Term;
    this.hessian = new Hessian(position);
    this.iterative = new NewtonCg(this.hessian);
    this.response = Vector.zeros(workspace, position.x.length);
    this.radius = radius;
    this.hessian.ridge = curvature;
  }

  *step(needed: number): Steps<Move> {
    const { position, hessian, iterative, radius } = this;
    const { gradient, direction, losses, problem } = position;
    const [w, slopes, change] = [position.x, gradient, direction].map((x) => position.weightsOf(x));
    if (radius) hessian.ridge ||= Math.sqrt(slopes.dot(slopes)) / radius || 1;
    if (!this.keepsFactor) hessian.update();
    const before = iterative.products;
    const { factoringWork } = hessian;
    const factored =
      this.keepsFactor ||
      (!losses.coupled &&
        direction.length <= MOST_FACTORED &&
        factoringWork < SLOW * hessian.work * this.products &&
        (yield* this.factor()));
    if (losses.coupled) yield* iterative.usePreconditioner();
    else if (!factored) iterative.useDiagonal();
    const { dense } = this;
    // The gap falls with the square of the residual.
    const reduction = Math.max(this.reduction, hasKinks(problem) ? 0 : Math.min(0.3, Math.sqrt(needed) / 2));
    // It tends to fall by the factor that it did in the last step.
    const mayBeLast = !radius && !losses.isSmoothed && this.lastNeeded > 0 && needed ** 2 > 1.5 * this.lastNeeded;
    this.lastNeeded = needed;
    const solve: Solve = function* (right) {
      if (factored) dense?.solve(right.address);
      else yield* iterative.solve(right, reduction);
    };

    direction.scale(-1, gradient);
    change.add(-hessian.ridge, w);
    yield* solve(direction);
    if (radius) yield* this.aimAt(radius, factored || !isHomogeneous(problem) ? solve : undefined);
    if (!factored) this.products = iterative.products - before;

    const { decrease } = position.advance(
      hessian.ridge * w.dot(change),
      hessian.ridge * change.dot(change),
      Infinity,
      mayBeLast,
    );
    hessian.review(decrease);
    const kinked = isPolyhedral(problem);
    this.keepsFactor = factored && !radius && !kinked && decrease < BRISK * this.lastDecrease;
    this.lastDecrease = decrease;
    this.firstDecrease ||= decrease;
    if (!kinked) this.reduction = Math.max(0.01, Math.min(0.1, (decrease / this.firstDecrease) ** 0.25 || 0));
    return {
      decrease,
      entries: 2 * problem.matrix.entries + (factored ? factoringWork / SLOW : hessian.work * this.products),
    };
  }

  private *factor(): Steps<boolean> {
    const { workspace, matrix } = this.position.problem;
    this.dense ??= new SymmetricMatrix(workspace, this.response.length);
    yield* this.hessian.form(this.dense);
    this.dense.addDiagonal(this.response.fill(this.hessian.ridge).address, matrix.cols);
    return yield* this.dense.factor();
  }

  /** Changes the ridge, and the direction with it, so that the step ends on the sphere: 1/‖w‖ is nearly linear in it. */
  private *aimAt(radius: number, solve?: Solve): Steps {
    const { hessian, response, position } = this;
    const [w, change, target] = [position.x, position.direction, response.fill(0)].map((x) => position.weightsOf(x));
    const squaredLength = target.combine(1, w, 1, change).dot(target);
    if (solve) yield* solve(response);
    // Scaling a point leaves a homogeneous risk's gradient alone, so along it the Hessian is about the ridge.
    else response.combine(1, position.x, 1, position.direction).scale(1 / hessian.ridge);
    const rate = (target.dot(w) + target.dot(change)) / squaredLength;
    if (!(rate > 0)) return;
    const wanted = (Math.sqrt(squaredLength) / radius - 1) / rate;
    const rise = Math.max(-0.8 * hessian.ridge, Math.min(4 * hessian.ridge, wanted));
    hessian.ridge += rise;
    position.direction.add(-rise / (1 + rise * rate), response);
  }
}
