import type { Steps } from "../linalg/steps.js";
import { Vector } from "../linalg/vector.js";
import type { Operator } from "./operator.js";

/** dx, dz, and A·dx. */
export interface Solution {
  readonly x: Vector;
  readonly z: Vector;
  readonly s: Vector;
}

export const newSolution = ({ workspace, layout }: Operator): Solution => ({
  x: Vector.zeros(workspace, layout.variableCount),
  z: Vector.zeros(workspace, layout.rowCount),
  s: Vector.zeros(workspace, layout.rowCount),
});

/** out = α·a + β·b */
export function combine(out: Solution, alpha: number, a: Solution, beta: number, b: Solution): void {
  out.x.combine(alpha, a.x, beta, b.x);
  out.z.combine(alpha, a.z, beta, b.z);
  out.s.combine(alpha, a.s, beta, b.s);
}

/** A direct method for a step's system: dx and dz = h − H·A·dx with Aᵀdz = f. */
export interface StepSolver {
  /** For the current scaling H. False if arithmetic has run out. */
  factor(): Steps<boolean>;
  solve(f: Vector, h: Vector, out: Solution): Steps;
}
