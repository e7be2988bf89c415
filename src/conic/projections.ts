// An iterate is projected onto the feasible set with the factors of its step.

import type { Steps } from "../linalg/steps.js";
import type { Vector } from "../linalg/vector.js";
import type { Embedding } from "./embedding.js";

/** Multipliers near z/τ that satisfy Aᵀz = c. They last until the next step. */
export function* projectDual(embedding: Embedding, scale: number): Steps<Vector> {
  const { scaling, point, step, f, h } = embedding;
  const { tau } = point;
  f.scale(-1, embedding.dualResidual);
  h.fill(0);
  yield* embedding.newton.solve(f, h, step, true, point, 1e-14 * scale * tau ** 2);
  // Rows of negligible weight may be pushed out. They keep their multipliers, and the residual decides if that matters.
  scaling.dropExits(point.z, step.z);
  step.z.combine(1 / tau, point.z, 1 / tau, step.z);
  return step.z;
}

/** x/τ. It lasts until the next solve. */
export function primalEstimate({ point, f }: Embedding): Vector {
  return f.scale(1 / point.tau, point.x);
}

/** A point near x/τ that satisfies every row, with its slacks, if there is one. They last until the next solve. */
export function* projectPrimal(embedding: Embedding): Steps<{ x: Vector; s: Vector } | undefined> {
  const { scaling, point, step, f, h, primalResidual } = embedding;
  f.fill(0);
  scaling.subtractScaled(h, 0, primalResidual, primalResidual);
  yield* embedding.newton.solve(f, h, step, false, point, 0);
  step.s.add(1, primalResidual);
  if (scaling.longestStep(point.s, step.s, 1, false) !== 1) return undefined;
  step.s.combine(1 / point.tau, point.s, 1 / point.tau, step.s);
  step.x.combine(1 / point.tau, point.x, 1 / point.tau, step.x);
  return step;
}

/** The cost at a point that satisfies every row, if one is near. */
export function* primalBound(embedding: Embedding): Steps<number | undefined> {
  const { operator } = embedding;
  const found = yield* projectPrimal(embedding);
  return found && operator.costConstant + operator.cost.dot(found.x) + operator.quadraticCost(found.s, 1);
}
