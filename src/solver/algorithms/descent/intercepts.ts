import { EQUATION_ROUNDING } from "../../../catalogue/smooth/types.js";
import type { PositiveOperator } from "../../../linalg/conjugate-gradients.js";
import { conjugateGradients } from "../../../linalg/conjugate-gradients.js";
import { scattered } from "../../../linalg/order.js";
import type { Steps } from "../../../linalg/steps.js";
import { Vector } from "../../../linalg/vector.js";
import type { Address } from "../../../linalg/workspace.js";
import { Hessian } from "./hessian.js";
import type { Position } from "./position.js";

/** Newton's steps in b alone, until the gradient is level along it, as a tangent's bound needs. */
export function* settleIntercepts(position: Position): Steps {
  const { problem, losses, freeGradient: slopes, direction } = position;
  const change = position.freePart(direction);
  const isLevel = () => slopes.sumOfMagnitudes() <= 0.1 * EQUATION_ROUNDING * losses.dual.sumOfMagnitudes();
  if (isLevel()) return;
  const hessian = new Hessian(position);
  const at = (address: Address) => new Vector(problem.workspace, address, slopes.length);
  const curvatures = Vector.zeros(problem.workspace, slopes.length);
  const operator: PositiveOperator = {
    size: slopes.length,
    work: losses.z.length,
    apply: (v, out) => hessian.applyToFree(at(v), at(out)),
    precondition: (v, out) =>
      void at(out).assign(at(v).values.map((value, k) => value / (Math.abs(curvatures.get(k)) + hessian.damping))),
  };
  for (let round = 0; round < 12 && !isLevel(); round++) {
    hessian.update();
    position.setFreeProducts(losses.curvature, curvatures);
    if (problem.outputs === 1) curvatures.fill(1);
    direction.fill(0);
    const reduction = (0.01 * EQUATION_ROUNDING * losses.dual.sumOfMagnitudes()) / slopes.sumOfMagnitudes();
    yield* conjugateGradients(
      problem.workspace,
      operator,
      change.scale(-1, slopes).address,
      change.address,
      Math.max(reduction, 1e-6),
      2 * slopes.length,
    );
    if (change.largestMagnitude() < 1e-13 * losses.z.largestMagnitude()) nudge(position, round);
    else if (position.advance(0, 0, Infinity).step === 0) return;
  }
}

/**
 * A change of b that is near the spacing of doubles moves every z or none, which a stiff kink magnifies. A tangent may be
 * taken at any z, so a matching share of the rows moves instead, as in stochastic rounding.
 */
function nudge(position: Position, round: number): void {
  const { losses, direction } = position;
  position.addFreeColumns(position.freePart(direction), losses.change.fill(0));
  const [z, change] = [losses.z.values, losses.change.values];
  for (let at = 0; at < z.length; at++) {
    const unit = Math.max(2 * Number.EPSILON * Math.abs(z[at]), Math.abs(change[at]));
    if (scattered(at + round * z.length) * unit < Math.abs(change[at])) z[at] += Math.sign(change[at]) * unit;
  }
  position.differentiate();
}
