// Newton's method for separable risks, with a kind of step for each kind of regularizer.
import type { Goal } from "../../catalogue/goal.js";
import { SparseMatrix } from "../../linalg/sparse.js";
import { hasClosedDual } from "../closed-dual.js";
import type { Method } from "../method.js";
import { descend } from "./descent/descend.js";
import { elasticNetOf } from "./descent/lasso-model.js";
import { LassoSteps } from "./descent/lasso-steps.js";
import { ModelSteps } from "./descent/model-steps.js";
import { RidgeSteps } from "./descent/ridge-steps.js";
import { factoringWork } from "./patience.js";

/** Whether the loss has a range of slopes to work with, and the goal a closed dual. */
export function isDescendable(goal: Goal): boolean {
  const slopes = goal.risk.separable?.loss.slopes;
  return slopes !== undefined && slopes[0] < slopes[1] && hasClosedDual(goal);
}

/** A ball or a square of the Euclidean norm, and nothing else. */
export const isEuclidean = ({ terms, signs }: Goal) =>
  !signs && terms.length === 1 && terms[0].norm.power === 2 && terms[0].kind !== "penalty";

const isSmooth = (goal: Goal) => isDescendable(goal) && !goal.risk.traits.polyhedral;

export const newton: Method = {
  name: "Newton",
  accepts: ({ goal }) => isDescendable(goal) && isEuclidean(goal),
  suits({ goal, matrix }) {
    const { rows, cols } = matrix;
    if (isSmooth(goal)) return true;
    // Smoothing takes some thirty steps, so on taller data the row working set goes first.
    return matrix instanceof SparseMatrix
      ? cols > 30 && rows <= 1000 * cols
      : cols > 100 && rows > 100 && rows <= 50 * cols;
  },
  *run(search) {
    yield* descend(search, RidgeSteps);
  },
};

export const proximalNewton: Method = {
  name: "proximal Newton",
  accepts: ({ goal }) => isSmooth(goal),
  suits(problem) {
    const { rows, cols } = problem.matrix;
    if (elasticNetOf(problem.goal) && cols <= Math.min(rows / 3, 2000)) return true;
    // Its few inner solves must cost less than the general method's steps, which also have work to do for each row.
    return rows >= 1000 && 4 * cols ** 3 < factoringWork(problem) + 1000 * rows;
  },
  *run(search) {
    yield* descend(search, ModelSteps);
  },
};

export const primalCoordinates: Method = {
  name: "primal coordinate descent",
  accepts: ({ goal, matrix }) =>
    matrix instanceof SparseMatrix &&
    isSmooth(goal) &&
    !goal.risk.separable?.shifted &&
    elasticNetOf(goal) !== undefined,
  suits: ({ matrix }) => matrix.cols > 200,
  *run(search) {
    yield* descend(search, LassoSteps);
  },
};
