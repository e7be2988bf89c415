// Proofs from an iterate: it is projected onto the feasible set with the step's factors, and then checked.
import type { Steps } from "../../linalg/steps.js";
import type { Address } from "../../linalg/workspace.js";
import type { Proof } from "../bracket.js";
import type { Embedding } from "./embedding.js";

export interface DualBound extends Proof {
  readonly value: number;
}

/** How far Aᵀz may be from c, weighed by x, as a share of the objective's scale, and unweighed as a share of its terms. */
const DUAL_ROUNDING = 1e-10;

/** The dual objective at multipliers inside the cones that satisfy Aᵀz = c to rounding, if such are near. */
export function* dualBound(embedding: Embedding, scale: number): Steps<DualBound | undefined> {
  const { workspace, layout, operator, scaling, point, step, f, h } = embedding;
  const { simd } = workspace;
  const { rowCount, variableCount } = layout;
  const { tau } = point;
  simd.scale(f, -1, embedding.dualResidual, variableCount);
  simd.clear(h, rowCount);
  yield* embedding.newton.solve(f, h, step, true, point, 1e-14 * scale * tau ** 2);
  // Rows of negligible weight may be pushed out. They keep their multipliers, and the residual decides if that matters.
  const z = step.z;
  scaling.dropExits(point.z, z);
  simd.combine(z, 1 / tau, point.z, 1 / tau, z, rowCount);

  operator.applyTransposed(z, f);
  simd.combine(f, 1, f, -1, operator.cost, variableCount);
  const error = simd.absoluteDot(f, point.x, variableCount) / tau;
  if (!(error <= DUAL_ROUNDING * scale && isRounding(embedding, f, z))) return undefined;
  const multipliers = workspace.read(z, rowCount);
  // Most bounds are soon replaced, so their vectors are worked out only on request.
  return {
    value: operator.costConstant - simd.dot(operator.constants, z, rowCount) - scaling.energy(z, -1) - error,
    get dual() {
      return operator.slopes(multipliers, "input") ?? new Float64Array(operator.matrix.rows);
    },
    get worstCase() {
      return operator.slopes(multipliers, "probe");
    },
  };
}

/** Whether a residual of Aᵀz = c is small beside the terms of that equation. This holds even where x is still near 0. */
function isRounding(
  { workspace: { simd, f64 }, layout, operator, spreads }: Embedding,
  residual: Address,
  z: Address,
): boolean {
  let size = simd.sumOfMagnitudes(residual + 8 * spreads.length, layout.variableCount - spreads.length);
  for (let j = 0; j < spreads.length; j++) size += Math.abs(f64[residual / 8 + j]) / Math.max(1, spreads[j]);
  return (
    size <=
    DUAL_ROUNDING *
      (simd.sumOfMagnitudes(z, layout.rowCount) + simd.sumOfMagnitudes(operator.cost, layout.variableCount))
  );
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
  return operator.costConstant + linear + scaling.energy(step.s, 1);
}
