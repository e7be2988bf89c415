// A data pass at a point, in an engine. There is one kind for piecewise-linear risks, and one for the others.
import type { Point, Problem } from "../../problem/problem.js";

/** What a pass at a point has found, before it is posed. */
export interface ScanResult {
  /** F(L), or a bound from above if the pass could not settle it. */
  readonly risk: number;
  /** A relaxation, and an estimate of the whole problem. */
  pose(): { problem: Problem; estimate: Problem };
  /** How far b may move at no cost, to the middle of its interval. */
  slack?(): number;
}

/** Scans at a point, keeping about `size` rows. */
export interface Scanner {
  pass(point: Point, size: number): Promise<ScanResult>;
  /** Hears the direction in which a relaxation ran away from its point. */
  missed?(direction: Point): void;
}
