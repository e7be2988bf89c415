import type { ElasticNet } from "../../../catalogue/regularizer.js";
import { Regularizer } from "../../../catalogue/regularizer.js";
import { dot, scaled } from "../../../linalg/arrays.js";
import { upperQuantile } from "../../../linalg/order.js";
import type { Steps } from "../../../linalg/steps.js";
import { Vector } from "../../../linalg/vector.js";
import { Hessian } from "./hessian.js";
import { NewtonCg } from "./newton-cg.js";
import type { Position } from "./position.js";
import type { Move, Stepper } from "./stepper.js";

/** The regularizer as an elastic net, which here may also be a ridge with signs. */
export function orthantsOf(regularizer: Regularizer): ElasticNet | undefined {
  const { elasticNet, terms, signs } = regularizer;
  const ridge = new Regularizer(terms).euclidean?.curvature;
  return elasticNet ?? (signs && ridge ? { lasso: 0, ridge, signs } : undefined);
}

/**
 * Orthant-wise Newton steps under an `l1` penalty or signs (Byrd, Chin, Nocedal and Oztoprak, 2016). Within an orthant the
 * penalty is linear, so conjugate gradients solve for the weights that are free to move, and any that cross 0 stop there.
 */
export class OrthantSteps implements Stepper {
  private readonly hessian: Hessian;
  private readonly iterative: NewtonCg;
  private readonly mask: Vector;
  private readonly net: ElasticNet;
  /** Levenberg's damping, as a share of a typical column's curvature. The free columns may outnumber the rows. */
  private damping = 1e-2;

  constructor(private readonly position: Position) {
    this.net = orthantsOf(position.problem.regularizer) as ElasticNet;
    this.hessian = new Hessian(position);
    this.iterative = new NewtonCg(this.hessian);
    this.mask = this.iterative.mask = Vector.zeros(position.problem.workspace, position.x.length);
  }

  *step(): Steps<Move> {
    const { position, hessian, iterative, mask, net } = this;
    const { lasso, ridge, signs } = net;
    const { matrix, regularizer, columnNorms } = position.problem;
    const [w, slopes] = [position.weightsOf(position.x).read(), position.gradient.read()];
    const excesses = regularizer.magnitudes(scaled(slopes.subarray(0, w.length), -1), lasso);
    // The weights that enter are the most wanted ones, at most as many as are in use, or else most would leave again.
    const used = w.reduce((count, value, j) => count + +(value !== 0 || (!lasso && !signs?.[j])), 0);
    const wanted = excesses.map((excess, j) => (w[j] === 0 ? excess / (columnNorms[j] || 1) : 0));
    const least = Math.max(Number.MIN_VALUE, upperQuantile(wanted, undefined, Math.min(w.length, used + 50)));
    const orthant = w.map((value, j) => Math.sign(value) || (wanted[j] >= least ? -Math.sign(slopes[j]) : 0));
    const isBounded = (j: number) => lasso > 0 || !!signs?.[j];
    mask.fill(1).assign(orthant.map((side, j) => +(side !== 0 || !isBounded(j))));
    const steepest = slopes.map(
      (slope, j) => -mask.get(j) * (j < w.length ? slope + lasso * orthant[j] + ridge * w[j] : slope),
    );

    hessian.update();
    hessian.ridge = ridge + (this.damping * hessian.total * dot(columnNorms, columnNorms)) / w.length;
    const before = iterative.products;
    yield* iterative.usePreconditioner();
    yield* iterative.solve(position.direction.assign(steepest), 0.1);
    const newton = position.direction.read();

    // The projection can spoil descent, but not that of a short enough step.
    let [rise, length] = [0, 1];
    for (; length > 1e-9; length /= 4) {
      const change = scaled(newton, length);
      for (let j = 0; j < w.length; j++) if (isBounded(j) && (w[j] + change[j]) * orthant[j] < 0) change[j] = -w[j];
      position.direction.assign(change);
      rise = w.reduce((total, value, j) => total + (lasso * orthant[j] + ridge * value) * change[j], 0);
      if (dot(steepest, change) > 0.3 * length * dot(steepest, newton)) break;
    }
    const change = position.weightsOf(position.direction);
    const { step, decrease } = position.advance(rise, ridge * change.dot(change), 1);
    this.damping = step * length > 0.7 ? this.damping / 4 : Math.min(10, 2 * this.damping);
    return {
      decrease,
      partial: step < 0.5 && decrease > 0,
      entries: 2 * matrix.entries + hessian.work * (iterative.products - before),
    };
  }
}
