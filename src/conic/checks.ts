// What a vector proves about the program "minimise c·x + quadratics, with A·x + A₀ in the cones". Nothing here trusts
// the vector, or knows where it came from.

import { dot, largest, smallest } from "../linalg/arrays.js";
import { Vector } from "../linalg/vector.js";
import { type Layout, sizeOf } from "./layout.js";
import type { Operator } from "./operator.js";

export interface DualBound {
  readonly value: number;
  /** How far rounding may move the value: that of Mᵀλ, and that of the sum itself. */
  readonly rounding: number;
  /** λ, the slope in the inputs on the loss side. */
  readonly dual: Float64Array;
  /** The slope in the probes. */
  readonly worstCase?: Float64Array;
  readonly multipliers: Float64Array;
}

/** How far Aᵀz may be from c, weighed by x, as a share of the objective's scale, and unweighed as a share of its terms. */
const DUAL_ROUNDING = 1e-10;
/** The share of its terms by which rounding moves a product with the matrix. */
const PRODUCT_ROUNDING = 4 * Number.EPSILON;
/** How far a ray may leave the cones, for each unit by which it moves the cost. */
const RAY_ROUNDING = 1e-9;
/** An objective this many times its scale below 0 cannot be told from −∞. */
export const BOTTOM = 1e14;

function isInCones({ workspace, layout }: Operator, v: Vector, dual: boolean): boolean {
  return (
    smallest(v.part(0, layout.equationStart).values) >= 0 &&
    layout.cones.every(({ offset, exponent, size }) => {
      const at = v.addressOf(offset);
      return workspace.simd.coneStep(at, at, 1e-300, dual, exponent, size) > 0;
    })
  );
}

/** ‖residual‖₁ of an equation for each variable, with that of each weight in the unit that goes with its column's norm. */
function sizeOfResidual({ columnNorms }: Operator, residual: Vector, unitOf: (norm: number) => number): number {
  const { values } = residual;
  let size = residual.part(columnNorms.length).sumOfMagnitudes();
  for (let j = 0; j < columnNorms.length; j++) size += Math.abs(values[j]) / (unitOf(columnNorms[j]) || 1);
  return size;
}

/**
 * How far the residual may lower the bound. Where the objective is nearly level, a weight can be near 0 in x but not at
 * the optimum, so each counts as the largest one, or as large as gives the largest term of a score, whichever is less.
 */
function worthOfResidual({ columnNorms }: Operator, residual: Vector, x: Vector): number {
  const [errors, w] = [residual.values, x.part(0, columnNorms.length).values.map(Math.abs)];
  const [mostWeight, mostTerm] = [largest(w), largest(w.map((size, j) => size * columnNorms[j]))];
  let worth = residual.part(w.length).absoluteDot(x.part(w.length));
  for (let j = 0; j < w.length; j++)
    worth += Math.abs(errors[j]) * (columnNorms[j] > 0 ? Math.min(mostWeight, mostTerm / columnNorms[j]) : mostWeight);
  return worth;
}

/** The classical bound on the rounding of the dual objective at z/τ: ε times the number and the size of its terms. */
export const roundingOfSum = ({ layout, costConstant, constants }: Operator, z: Vector, tau = 1) =>
  Number.EPSILON * layout.rowCount * (Math.abs(costConstant) + constants.absoluteDot(z) / tau);

/** The dual objective at z, if z is inside the dual cones and Aᵀz = c to rounding. x is about the optimum. */
export function dualBound(operator: Operator, z: Vector, x: Vector, scale: number): DualBound | undefined {
  const { workspace, layout, cost } = operator;
  const [error, size, worth] = workspace.scoped(() => {
    const residual = Vector.zeros(workspace, layout.variableCount);
    operator.applyTransposed(z, residual);
    residual.add(-1, cost);
    return [
      residual.absoluteDot(x),
      sizeOfResidual(operator, residual, (norm) => Math.max(1, norm)),
      worthOfResidual(operator, residual, x),
    ];
  });
  // Merely computing Mᵀλ errs by ε times its terms, which tells where large columns cancel in the scores.
  const scoreTerms = dot(operator.columnNorms, x.part(0, operator.matrix.cols).values.map(Math.abs));
  const noise = PRODUCT_ROUNDING * scoreTerms * sizeOnLosses(layout, z);
  // The second test holds even where x is still near 0.
  const terms = z.sumOfMagnitudes() + cost.sumOfMagnitudes();
  if (!(error <= DUAL_ROUNDING * scale + noise && size <= DUAL_ROUNDING * terms && isInCones(operator, z, true)))
    return undefined;
  const multipliers = z.read();
  // Most bounds are soon replaced, so their vectors are worked out only on request.
  return {
    value: operator.costConstant - operator.constants.dot(z) - operator.quadraticCost(z, -1) - worth,
    rounding: noise + roundingOfSum(operator, z),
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
export function isRay(operator: Operator, x: Vector, scale: number): boolean {
  const { workspace, layout } = operator;
  const fall = -operator.cost.dot(x);
  if (!(fall > 0 && fall < Infinity)) return false;
  return workspace.scoped(() => {
    const rows = Vector.zeros(workspace, layout.rowCount);
    operator.apply(x, rows);
    if (layout.equationPart(rows).largestMagnitude() > RAY_ROUNDING * fall) return false;
    // Moves the rows a little way into their cones, of which (1, 1, −1) is an inner point.
    const { values } = rows;
    for (let i = 0; i < layout.equationStart; i++) values[i] += RAY_ROUNDING * fall;
    for (const { offset, size } of layout.cones)
      for (let i = 0; i < 3 * size; i++) values[offset + i] += (i < 2 * size ? RAY_ROUNDING : -RAY_ROUNDING) * fall;
    // Along t·x the cost is least at −fall²/(4·quadraticCost).
    return isInCones(operator, rows, false) && fall ** 2 >= 4 * BOTTOM * scale * operator.quadraticCost(rows, 1);
  });
}

/** ‖z‖₁ over the rows that hold M·w. */
function sizeOnLosses({ rows }: Layout, z: Vector): number {
  return rows
    .filter(({ expression }) => [...expression.terms.keys()].some((v) => v.kind === "input" && v.block.side === "loss"))
    .reduce((total, { expression, offset }) => total + z.part(offset, sizeOf(expression)).sumOfMagnitudes(), 0);
}

/** Farkas's lemma: no x is feasible if z is in the dual cones, with Aᵀz = 0 and A₀·z < 0. `radius` limits w. */
export function provesInfeasible(operator: Operator, given: Vector, radius: number): boolean {
  const { workspace, layout } = operator;
  return workspace.scoped(() => {
    const [z, residual] = [given.copy(), Vector.zeros(workspace, layout.variableCount)];
    layout.quadraticPart(z).fill(0);
    operator.applyTransposed(z, residual);
    const margin = -operator.constants.dot(z);
    const isClear = margin > RAY_ROUNDING * operator.constants.absoluteDot(z);
    // A large column excuses a large residual only as far as the proof rests on the losses.
    const onLosses = sizeOnLosses(layout, z) / margin;
    const unitOf = (norm: number) => Math.max(1 / radius, Math.min(norm, Math.max(1, onLosses * norm)));
    const size = sizeOfResidual(operator, residual, unitOf);
    return isClear && size <= RAY_ROUNDING * margin && isInCones(operator, z, true);
  });
}
