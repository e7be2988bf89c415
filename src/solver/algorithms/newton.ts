// Newton's method on risk(link(z)) + γ(w), with a line search, and with a kind of step for each kind of regularizer.
// Kinks are rounded by the method of multipliers (Rockafellar, 1976).

import { hasClosedDual } from "../../certificate/closed-dual.js";
import { hasTangentBound } from "../../certificate/tangent.js";
import { SparseMatrix } from "../../linalg/sparse.js";
import type { Problem } from "../../problem/problem.js";
import { isPolyhedral, separableOf } from "../../problem/problem.js";
import type { Algorithm } from "../algorithm.js";
import { descend } from "./descent/descend.js";
import { LassoSteps } from "./descent/lasso-steps.js";
import { ModelSteps } from "./descent/model-steps.js";
import { OrthantSteps, orthantsOf } from "./descent/orthant-steps.js";
import { RidgeSteps } from "./descent/ridge-steps.js";

/** Whether the loss has a range of slopes to work with, and the problem a closed dual. */
export function isDescendable(problem: Problem): boolean {
  const slopes = separableOf(problem)?.loss.slopes;
  return slopes !== undefined && slopes[0] < slopes[1] && hasClosedDual(problem);
}

export const isSmooth = (problem: Problem) => isDescendable(problem) && !isPolyhedral(problem);

/** Whether some smooth form of the risk is at hand, with a bound to go with it. */
export const isSmoothable = (problem: Problem) =>
  hasClosedDual(problem) ? isDescendable(problem) : hasTangentBound(problem);

export const newton: Algorithm = {
  name: "Newton",
  accepts: (problem) => isSmoothable(problem) && problem.regularizer.euclidean !== undefined,
  *run(search) {
    yield* descend(search, RidgeSteps);
  },
};

export const orthantNewton: Algorithm = {
  name: "orthant-wise Newton",
  accepts: (problem) => isSmoothable(problem) && orthantsOf(problem.regularizer) !== undefined,
  *run(search) {
    yield* descend(search, OrthantSteps);
  },
};

export const proximalNewton: Algorithm = {
  name: "proximal Newton",
  accepts: isSmooth,
  *run(search) {
    yield* descend(search, ModelSteps);
  },
};

export const primalCoordinates: Algorithm = {
  name: "primal coordinate descent",
  accepts: (problem) =>
    problem.matrix instanceof SparseMatrix &&
    isSmooth(problem) &&
    !separableOf(problem)?.oce &&
    problem.regularizer.elasticNet !== undefined,
  *run(search) {
    yield* descend(search, LassoSteps);
  },
};
