// The lower bound for a risk that has no closed conjugate: a tangent of its smooth form lies below the risk itself.

import type { Objective } from "../catalogue/objective.js";
import { smoothComposition } from "../catalogue/smooth/combinators.js";
import type { SmoothRisk, SmoothRiskMaker } from "../catalogue/smooth/types.js";
import { EQUATION_ROUNDING } from "../catalogue/smooth/types.js";
import { dot, largestMagnitude, scaled, sumOfMagnitudes } from "../linalg/arrays.js";
import type { Vector } from "../linalg/vector.js";
import type { NullProblem } from "../problem/problem.js";
import { floorOf, isUnconstrained } from "../problem/problem.js";

/** Whether `tangentBound` can bound the problem. A penalty's limit is met by shrinking λ towards the floor's 0. */
export const hasTangentBound = (objective: Objective) =>
  objective.risk.smoothed !== undefined &&
  (!objective.link || objective.link.smoothed !== undefined) &&
  isUnconstrained(objective) &&
  objective.regularizer.hasConjugate &&
  (objective.regularizer.hasFiniteConjugate || floorOf(objective) > -Infinity);

const owners = new WeakMap<SmoothRisk, NullProblem>();

/** The smooth form of risk(link(z)), in the workspace. */
export function smoothRiskOf(problem: NullProblem, width: number): SmoothRisk {
  const { workspace, link, p } = problem;
  const outer = problem.risk.smoothed as SmoothRiskMaker;
  const risk = Object.freeze(
    (link?.smoothed ? smoothComposition(outer, link.smoothed) : outer)({ workspace, p, width }),
  );
  owners.set(risk, problem);
  return risk;
}

/**
 * The bound from the gradient at any z, if that is level along the intercepts to rounding. b is about their optimum, and
 * `correlations` gives Gλ.
 */
export function tangentBound(
  problem: NullProblem,
  risk: SmoothRisk,
  z: Vector,
  b: Float64Array,
  correlations: (dual: Float64Array) => Float64Array,
) {
  if (owners.get(risk) !== problem || !hasTangentBound(problem)) return undefined;
  const { intercept, offset, outputs, regularizer } = problem;
  risk.evaluate(z);
  const dual = risk.gradient.read();
  const residuals = new Float64Array(outputs);
  for (let i = 0; intercept && i < intercept.length; i++)
    for (let k = 0; k < outputs; k++) residuals[k] += intercept[i] * dual[i * outputs + k];
  const imbalance = sumOfMagnitudes(residuals);
  if (!(imbalance <= EQUATION_ROUNDING * risk.gradient.sumOfMagnitudes())) return undefined;
  const riskPart = (offset ? dot(offset, dual) : 0) - risk.conjugate() - imbalance * largestMagnitude(b);
  const { value, share } = regularizer.conjugate(correlations(dual));
  const worstCase = risk.worstCase?.();
  if (share === 1) return { dual, worstCase, riskPart, bound: riskPart - value };
  // F* is convex, and at 0 it is at most −floor.
  return { dual: scaled(dual, share), worstCase, riskPart, bound: share * riskPart + (1 - share) * floorOf(problem) };
}
