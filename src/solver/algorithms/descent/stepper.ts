import type { Steps } from "../../../linalg/steps.js";
import type { Vector } from "../../../linalg/vector.js";
import type { PathMemory } from "../../path.js";
import type { Position } from "./position.js";

export interface Move {
  /** About twice the fall of the objective that the step aimed at. */
  readonly decrease: number;
  /** The entries of the matrix that it read. */
  readonly entries: number;
  /** It stopped short of its target, so weights that should be 0 may not be. */
  readonly partial?: boolean;
  /** The model's multipliers, which may prove more than the gradient does, and about the gap that they leave. */
  readonly proof?: { readonly dual: Vector; readonly gap: number };
}

export interface Stepper {
  /** `needed` is the factor by which the gap has yet to fall, or 0 if that is not known. */
  step(needed: number): Steps<Move>;
}

export type StepperClass = new (position: Position, memory?: PathMemory) => Stepper;

/**
 * With the Hessian MᵀDM and a whole step d to the model's minimum, the model's multipliers are λ + D·M·d. They meet the
 * regularizer's KKT conditions exactly, for any D. So their gap is only Fenchel's on the rows, which is of second order in
 * the error, where the gradient's is of first order. This overwrites the λ from before the step.
 */
export function proofOfModel({ losses }: Position, dual: Vector, weights: Vector): Move["proof"] {
  const [change, slopes, curvature] = [losses.change, losses.dual, losses.curvature].map(({ address }) => address);
  return {
    dual,
    gap: dual.workspace.simd.stepDual(dual.address, weights.address, change, slopes, curvature, dual.length),
  };
}
