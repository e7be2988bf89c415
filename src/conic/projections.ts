// An iterate is projected onto the feasible set with the factors of its step.

import type { Steps } from "../linalg/steps.js";
import type { Address } from "../linalg/workspace.js";
import type { Embedding } from "./embedding.js";

/** Multipliers near z/τ that satisfy Aᵀz = c. They last until the next step. */
export function* projectDual(embedding: Embedding, scale: number): Steps<Address> {
  const { workspace, layout, scaling, point, step, f, h } = embedding;
  const { simd } = workspace;
  const { tau } = point;
  simd.scale(f, -1, embedding.dualResidual, layout.variableCount);
  simd.clear(h, layout.rowCount);
  yield* embedding.newton.solve(f, h, step, true, point, 1e-14 * scale * tau ** 2);
  // Rows of negligible weight may be pushed out. They keep their multipliers, and the residual decides if that matters.
  scaling.dropExits(point.z, step.z);
  simd.combine(step.z, 1 / tau, point.z, 1 / tau, step.z, layout.rowCount);
  return step.z;
}

/** x/τ. It lasts until the next solve. */
export function primalEstimate({ workspace, layout, point, f }: Embedding): Address {
  workspace.simd.scale(f, 1 / point.tau, point.x, layout.variableCount);
  return f;
}

/** The cost at a point that satisfies every row, if one is near. */
export function* primalBound(embedding: Embedding): Steps<number | undefined> {
  const { workspace, layout, operator, scaling, point, step, f, h, primalResidual } = embedding;
  const { simd } = workspace;
  const { rowCount, variableCount } = layout;
  simd.clear(f, variableCount);
  scaling.pull(h, 0, primalResidual, primalResidual);
  yield* embedding.newton.solve(f, h, step, false, point, 0);
  simd.combine(step.s, 1, step.s, 1, primalResidual, rowCount);
  if (scaling.longestStep(point.s, step.s, 1, false) !== 1) return undefined;
  simd.combine(step.s, 1 / point.tau, point.s, 1 / point.tau, step.s, rowCount);
  const linear = (embedding.costAlong(point.x) + embedding.costAlong(step.x)) / point.tau;
  return operator.costConstant + linear + operator.energy(step.s, 1);
}
