import { type Steps, WORK_PER_STEP } from "./steps.js";
import type { Address, Workspace } from "./workspace.js";

export interface PositiveOperator {
  readonly size: number;
  /** The multiplications in one product. */
  readonly work: number;
  apply(v: Address, out: Address): void;
  /** out ≈ A⁻¹v */
  precondition(v: Address, out: Address): void;
}

/** Solves A·out = right, until the residual has shrunk by `reduction` or the rounds are used up. `out` may be `right`. */
export function* conjugateGradients(
  workspace: Workspace,
  operator: PositiveOperator,
  right: Address,
  out: Address,
  reduction: number,
  rounds: number,
): Steps {
  const { simd, top } = workspace;
  const { size } = operator;
  const [residual, direction, product] = [0, 1, 2].map(() => workspace.vector(size));
  simd.copy(residual, right, size);
  simd.clear(out, size);
  operator.precondition(residual, direction);
  let energy = simd.dot(residual, direction, size);
  const target = reduction ** 2 * energy;
  const roundsPerStep = Math.ceil(WORK_PER_STEP / (4 * operator.work));
  for (let round = 1; round <= rounds && energy > target; round++) {
    operator.apply(direction, product);
    const step = energy / simd.dot(direction, product, size);
    if (!(step > 0 && step < Infinity)) break;
    simd.combine(out, 1, out, step, direction, size);
    simd.combine(residual, 1, residual, -step, product, size);
    operator.precondition(residual, product);
    const previous = energy;
    energy = simd.dot(residual, product, size);
    simd.combine(direction, 1, product, energy / previous, direction, size);
    if (round % roundsPerStep === 0) yield;
  }
  workspace.top = top;
}
