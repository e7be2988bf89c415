// What a vector proves about the program "minimise c·x + quadratics, with A·x + A₀ in the cones". Nothing here trusts
// the vector, or knows where it came from.
import { smallest } from "../linalg/arrays.js";
import type { Address } from "../linalg/workspace.js";
import type { Operator } from "./operator.js";

export interface DualBound {
  readonly value: number;
  /** λ, the slope in the inputs on the loss side. */
  readonly dual: Float64Array;
  /** The slope in the probes. */
  readonly worstCase?: Float64Array;
  readonly multipliers: Float64Array;
}

/** How far Aᵀz may be from c, weighed by x, as a share of the objective's scale, and unweighed as a share of its terms. */
const DUAL_ROUNDING = 1e-10;
/** How far a ray may leave the cones, for each unit by which it moves the cost. */
const RAY_ROUNDING = 1e-9;
/** An objective this many times its scale below 0 cannot be told from −∞. */
export const BOTTOM = 1e14;

function isInCones({ workspace, layout }: Operator, v: Address, dual: boolean): boolean {
  return (
    smallest(workspace.view(v, layout.quadraticStart)) >= 0 &&
    layout.cones.every(({ offset, exponent, size }) => {
      const at = v + 8 * offset;
      return workspace.simd.coneStep(at, at, 1e-300, dual, exponent, size) > 0;
    })
  );
}

/** ‖residual‖₁ of an equation for each variable, with those of w as if its columns had the size `unit` at least. */
function sizeOfResidual({ workspace, layout, columnNorms }: Operator, residual: Address, unit: number): number {
  const values = workspace.view(residual, layout.variableCount);
  let size = workspace.simd.sumOfMagnitudes(residual + 8 * columnNorms.length, values.length - columnNorms.length);
  for (let j = 0; j < columnNorms.length; j++) size += Math.abs(values[j]) / (Math.max(unit, columnNorms[j]) || 1);
  return size;
}

/** The dual objective at z, if z is inside the dual cones and Aᵀz = c to rounding. x is about the optimum. */
export function dualBound(operator: Operator, z: Address, x: Address, scale: number): DualBound | undefined {
  const { workspace, layout, cost } = operator;
  const { simd } = workspace;
  const { rowCount, variableCount } = layout;
  const [error, size] = workspace.scoped(() => {
    const residual = workspace.vector(variableCount);
    operator.applyTransposed(z, residual);
    simd.combine(residual, 1, residual, -1, cost, variableCount);
    return [simd.absoluteDot(residual, x, variableCount), sizeOfResidual(operator, residual, 1)];
  });
  // The second test holds even where x is still near 0.
  const terms = simd.sumOfMagnitudes(z, rowCount) + simd.sumOfMagnitudes(cost, variableCount);
  if (!(error <= DUAL_ROUNDING * scale && size <= DUAL_ROUNDING * terms && isInCones(operator, z, true)))
    return undefined;
  const multipliers = workspace.read(z, rowCount);
  // Most bounds are soon replaced, so their vectors are worked out only on request.
  return {
    value: operator.costConstant - simd.dot(operator.constants, z, rowCount) - operator.energy(z, -1) - error,
    multipliers,
    get dual() {
      return operator.slopes(multipliers, "input") ?? new Float64Array(operator.matrix.rows);
    },
    get worstCase() {
      return operator.slopes(multipliers, "probe");
    },
  };
}

/** Whether the cost falls along x without end: c·x < 0, A·x lies in the cones, and the quadratics stay level. */
export function isRay(operator: Operator, x: Address, scale: number): boolean {
  const { workspace, layout } = operator;
  const fall = -workspace.simd.dot(operator.cost, x, layout.variableCount);
  if (!(fall > 0 && fall < Infinity)) return false;
  return workspace.scoped(() => {
    const rows = workspace.vector(layout.rowCount);
    operator.apply(x, rows);
    // Moves the rows a little way into their cones, of which (1, 1, −1) is an inner point.
    const values = workspace.view(rows, layout.rowCount);
    for (let i = 0; i < layout.quadraticStart; i++) values[i] += RAY_ROUNDING * fall;
    for (const { offset, size } of layout.cones)
      for (let i = 0; i < 3 * size; i++) values[offset + i] += (i < 2 * size ? RAY_ROUNDING : -RAY_ROUNDING) * fall;
    // Along t·x the cost is least at −fall²/(4·energy).
    return isInCones(operator, rows, false) && fall ** 2 >= 4 * BOTTOM * scale * operator.energy(rows, 1);
  });
}

/** Farkas's lemma: no x is feasible if z is in the dual cones, with Aᵀz = 0 and A₀·z < 0. */
export function provesInfeasible(operator: Operator, given: Address): boolean {
  const { workspace, layout } = operator;
  return workspace.scoped(() => {
    const [z, residual] = [workspace.vector(layout.rowCount), workspace.vector(layout.variableCount)];
    workspace.view(z, layout.rowCount).set(workspace.view(given, layout.rowCount));
    workspace.view(z, layout.coneStart).fill(0, layout.quadraticStart);
    operator.applyTransposed(z, residual);
    const margin = -workspace.simd.dot(operator.constants, z, layout.rowCount);
    const isClear = margin > RAY_ROUNDING * workspace.simd.absoluteDot(operator.constants, z, layout.rowCount);
    return isClear && sizeOfResidual(operator, residual, 0) <= RAY_ROUNDING * margin && isInCones(operator, z, true);
  });
}
