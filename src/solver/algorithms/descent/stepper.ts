import type { Steps } from "../../../linalg/steps.js";
import type { Position } from "./position.js";

export interface Move {
  /** About twice the fall of the objective that the step aimed at. */
  readonly decrease: number;
  /** The entries of the matrix that it read. */
  readonly entries: number;
  /** It stopped short of its target, so weights that should be 0 may not be. */
  readonly partial?: boolean;
}

export interface Stepper {
  /** `needed` is the factor by which the gap has yet to fall, or 0 if that is not known. */
  step(needed: number): Steps<Move>;
}

export type StepperClass = new (position: Position) => Stepper;
