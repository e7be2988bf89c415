// Newton's method on risk(link(z)) + γ(w), with a line search, and with a kind of step for each kind of regularizer.
// Kinks are rounded by the method of multipliers (Rockafellar, 1976).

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
import { isDescendable } from "./descent/row-losses.js";

export const isSmooth = (problem: Problem) => isDescendable(problem) && !isPolyhedral(problem);

/** Whether some smooth form of the risk is at hand, with a bound to go with it. */
export const isSmoothable = (problem: Problem) => isDescendable(problem) || hasTangentBound(problem);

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
