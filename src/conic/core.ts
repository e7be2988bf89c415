import type { Steps } from "../linalg/steps.js";
import type { Vector } from "../linalg/vector.js";

/** Solves the system that an `Elimination` leaves. */
export interface Core {
  /** False if arithmetic has run out. */
  factor(): Steps<boolean>;
  /** Writes the core of dx, its image M·dw (to the operator's `image`), and −y to `multipliers`. */
  solve(dx: Vector, multipliers: Vector): Steps | undefined;
}
