import type { Term } from "../../../catalogue/types.js";
import { conjugateGradients } from "../../../linalg/conjugate-gradients.js";
import type { Steps } from "../../../linalg/steps.js";
import { SymmetricMatrix } from "../../../linalg/symmetric.js";
import type { Address } from "../../../linalg/workspace.js";
import { isPolyhedral } from "../../../problem/problem.js";
import { factoringWork, SLOW } from "../patience.js";
import { Hessian } from "./hessian.js";
import type { Position } from "./position.js";
import type { Move, Stepper } from "./stepper.js";

const MOST_FACTORED = 3000;
const MOST_PRODUCTS = 500;
/** While each step promises less than this share of the one before, the curvature has settled, and a factor is kept. */
const BRISK = 0.03;

/** Replaces a vector by the Hessian's inverse times it. */
type Solve = (right: Address) => Steps;

/**
 * Newton's steps under the Euclidean norm. A ball is a ridge whose weight is adjusted on the way, as in a trust region.
 * Systems go to conjugate gradients until those have cost more than a Cholesky factor would.
 */
export class RidgeSteps implements Stepper {
  private readonly hessian: Hessian;
  private readonly radius?: number;
  private readonly bent: Address;
  /** The products that the last step by conjugate gradients took. */
  private products = 12;
  private firstPromise = 0;
  private reduction = 0.1;
  private lastPromise = 0;
  /** It lies on top of the workspace, from `bottom` on. */
  private kept?: { solve: Solve; bottom: Address };

  constructor(private readonly position: Position) {
    const { workspace, regularizer } = position.problem;
    const { radius, curvature = 0 } = regularizer.euclidean as Term;
    this.hessian = new Hessian(position);
    this.bent = workspace.vector(position.size);
    this.radius = radius;
    this.hessian.ridge = curvature;
  }

  *step(): Steps<Move> {
    const { position, hessian, radius } = this;
    const { x, gradient, direction, size, problem } = position;
    const { workspace, matrix } = problem;
    const { simd } = workspace;
    const { cols } = matrix;
    if (radius) hessian.ridge ||= Math.sqrt(simd.dot(gradient, gradient, cols)) / radius || 1;
    if (!this.kept) hessian.update();
    hessian.products = 0;
    const factoring = factoringWork(problem, hessian.sampledRows);
    const factored = size <= MOST_FACTORED && factoring < SLOW * hessian.work * this.products;
    const { solve, bottom } = this.kept ?? {
      bottom: workspace.top,
      solve: factored ? yield* this.factor() : this.iterate(),
    };

    simd.scale(direction, -1, gradient, size);
    simd.combine(direction, 1, direction, -hessian.ridge, x, cols);
    yield* solve(direction);
    if (radius) yield* this.aimAt(radius, solve);
    if (!factored) this.products = hessian.products;

    const { ridge } = hessian;
    const [slope, bend] = [ridge * simd.dot(x, direction, cols), ridge * simd.dot(direction, direction, cols)];
    const { decrease } = position.advance(slope, bend, Infinity);
    hessian.review(decrease);
    const polyhedral = isPolyhedral(problem);
    const keeps = factored && !radius && !polyhedral && decrease < BRISK * this.lastPromise;
    this.kept = keeps ? { solve, bottom } : undefined;
    if (!keeps) workspace.top = bottom;
    this.lastPromise = decrease;
    this.firstPromise ||= decrease;
    if (!polyhedral) this.reduction = Math.max(0.01, Math.min(0.1, (decrease / this.firstPromise) ** 0.25 || 0));
    return { decrease, entries: 2 * matrix.entries + (factored ? factoring / SLOW : hessian.work * hessian.products) };
  }

  private *factor(): Steps<Solve> {
    const { workspace, matrix } = this.position.problem;
    const dense = new SymmetricMatrix(workspace, this.position.size);
    yield* this.hessian.form(dense);
    for (let j = 0; j < matrix.cols; j++) workspace.f64[dense.at(j, j) / 8] += this.hessian.ridge;
    if (!(yield* dense.factor())) return this.iterate();
    return function* (right) {
      dense.solve(right);
      yield;
    };
  }

  private iterate(): Solve {
    const { hessian, reduction } = this;
    hessian.prepareProducts();
    return (right) =>
      conjugateGradients(this.position.problem.workspace, hessian, right, right, reduction, MOST_PRODUCTS);
  }

  /** Changes the ridge, and the direction with it, so that the step ends on the sphere: 1/‖w‖ is nearly linear in it. */
  private *aimAt(radius: number, solve: Solve): Steps {
    const { hessian, bent } = this;
    const { x, direction, size, problem } = this.position;
    const { simd } = problem.workspace;
    const { cols } = problem.matrix;
    simd.clear(bent, size);
    simd.combine(bent, 1, x, 1, direction, cols);
    const squaredLength = simd.dot(bent, bent, cols);
    yield* solve(bent);
    const rate = (simd.dot(bent, x, cols) + simd.dot(bent, direction, cols)) / squaredLength;
    if (!(rate > 0)) return;
    const wanted = (Math.sqrt(squaredLength) / radius - 1) / rate;
    const change = Math.max(-0.8 * hessian.ridge, Math.min(4 * hessian.ridge, wanted));
    hessian.ridge += change;
    simd.combine(direction, 1, direction, -change / (1 + change * rate), bent, size);
  }
}
