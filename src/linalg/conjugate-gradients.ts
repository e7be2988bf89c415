import { type Steps, WORK_PER_STEP } from "./steps.js";
import type { Address, Workspace } from "./workspace.js";

/** A product that may take long is returned as steps. */
// biome-ignore lint/suspicious/noConfusingVoidType: the others return nothing
type Product = Steps | void;

export interface PositiveOperator {
  readonly size: number;
  /** The multiplications in one product. */
  readonly work: number;
  apply(v: Address, out: Address): Product;
  /** out ≈ A⁻¹v */
  precondition(v: Address, out: Address): Product;
  /** The inner product in which both are symmetric, unless it is the usual one. */
  dot?(a: Address, b: Address): number;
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
  const dot = (a: Address, b: Address) => operator.dot?.(a, b) ?? simd.dot(a, b, size);
  simd.copy(residual, right, size);
  simd.clear(out, size);
  yield* operator.precondition(residual, direction) ?? [];
  let energy = dot(residual, direction);
  const target = reduction ** 2 * energy;
  const roundsPerStep = Math.ceil(WORK_PER_STEP / (4 * operator.work));
  for (let round = 1; round <= rounds && energy > target; round++) {
    yield* operator.apply(direction, product) ?? [];
    const step = energy / dot(direction, product);
    if (!(step > 0 && step < Infinity)) break;
    simd.combine(out, 1, out, step, direction, size);
    simd.combine(residual, 1, residual, -step, product, size);
    yield* operator.precondition(residual, product) ?? [];
    const previous = energy;
    energy = dot(residual, product);
    simd.combine(direction, 1, product, energy / previous, direction, size);
    if (round % roundsPerStep === 0) yield;
  }
  workspace.top = top;
}
