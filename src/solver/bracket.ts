import type { Imprint } from "./interior/restart.js";

/** The best model with w = 0, and the scale on which the objective's differences are judged. */
export interface Baseline {
  /** min over b of F(y·b), or +∞ when no verdict on triviality is wanted. */
  readonly value: number;
  readonly b: number;
  readonly scale: number;
}

/** What proves a lower bound. */
export interface Proof {
  readonly dual: Float64Array;
  readonly worstCase?: Float64Array;
}

/** Shares of the baseline's scale: the gain over w = 0 that counts, and the difference that is only rounding. */
const LEAST_GAIN = 1e-9;
const ROUNDING = 2e-15;
const SOLVED_ROUNDING = 1e-12;

/** The best exactly evaluated point and the best proven bound. It alone decides whether a solve has succeeded. */
export class Bracket<Point> {
  upper = Infinity;
  lower = -Infinity;
  point?: Point;
  proof?: Proof;
  /** Set by a method that has found a ray along which the objective falls without end. */
  unbounded = false;
  /** Offers the latest iterate, which was too dear to evaluate in passing. It is for when time runs out. */
  offerLatest?: () => void;
  /** If set, the interior point method leaves its iterates here, for a later run on similar rows. */
  trail?: Imprint[];
  /** A difference between the bounds that counts as 0. */
  rounding: number;
  /** An objective below this beats w = 0. */
  private threshold: number;

  constructor(
    readonly baseline: Baseline,
    readonly tolerance: number,
  ) {
    this.rounding = ROUNDING * baseline.scale;
    this.threshold = baseline.value - LEAST_GAIN * baseline.scale;
  }

  get gap(): number {
    return this.gapAt(this.upper);
  }

  get verdict(): "optimal" | "trivial" | "unbounded" | undefined {
    if (this.unbounded) return "unbounded";
    if (this.lower >= this.threshold) return "trivial";
    return this.settles(this.upper) ? "optimal" : undefined;
  }

  /** The largest upper − lower that could end a solve whose objective is near the given one. */
  allowance(objective: number): number {
    // The bracket must also come to lie on one side of the threshold.
    const distance = Math.max(Math.abs(objective - this.threshold), 0.1 * LEAST_GAIN * this.baseline.scale) || Infinity;
    const relative = objective < this.threshold ? this.tolerance * Math.abs(objective) : Infinity;
    return Math.max(Math.min(relative, distance), this.rounding);
  }

  /** `objective` must be the exact value at a feasible point. */
  offerPoint(point: Point, objective: number): void {
    if (objective < this.upper) [this.point, this.upper] = [point, objective];
  }

  /** Takes a tidier point even if it is a little worse, provided that the solve is then `optimal`. */
  prefer(point: Point, objective: number): boolean {
    const taken = this.settles(objective);
    if (taken) [this.point, this.upper] = [point, objective];
    else this.offerPoint(point, objective);
    return taken;
  }

  /** `bound` must be the dual objective at a λ that was checked to be feasible. */
  offerBound(bound: number, proof: Proof): void {
    if (bound > this.lower) [this.lower, this.proof] = [bound, proof];
  }

  /** Once a method has run out of arithmetic, the rounding of its linear systems counts too. */
  admitRounding(share = SOLVED_ROUNDING): void {
    this.rounding = Math.max(this.rounding, share * this.baseline.scale);
  }

  /** When all else has failed and nothing beat w = 0, a gain is measured as if the columns had unit size. */
  admitAbsoluteGain(): void {
    const { value } = this.baseline;
    if (this.upper >= this.threshold && value < Infinity) this.threshold = value - LEAST_GAIN * (Math.abs(value) + 1);
  }

  private settles(objective: number): boolean {
    return objective < this.threshold && this.gapAt(objective) <= this.tolerance;
  }

  private gapAt(objective: number): number {
    const difference = objective - this.lower;
    if (difference <= this.rounding) return 0;
    return difference < Infinity ? difference / Math.max(Math.abs(objective), Math.abs(this.lower)) : Infinity;
  }
}
