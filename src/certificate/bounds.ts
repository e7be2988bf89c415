/** The best model with w = 0, and the scale on which the objective's differences are judged. */
export interface NullModel {
  /** Its objective. +∞ if no such model is feasible, or if no verdict on triviality is wanted. */
  readonly value: number;
  readonly b: Float64Array;
  readonly scale: number;
  /** The size of a loss that owes nothing to the data: 1 for margins, and 0 for labels that have units of their own. */
  readonly unit: number;
}

/** The dual point behind a lower bound. */
export interface Proof {
  readonly dual: Float64Array;
  /** Gλ, if it was worked out on the way. */
  readonly correlations?: Float64Array;
  readonly worstCase?: Float64Array;
  readonly prices?: number[];
  /** How far rounding may have moved the bound, where that is known. */
  readonly rounding?: number;
}

export type Verdict = "optimal" | "trivial" | "unbounded" | "infeasible";

type Proved<Point> = Readonly<Pick<Bounds<Point>, "point" | "proof" | "upper" | "lower" | "verdict" | "rounding">>;

/** Shares of the null model's scale: the gain over w = 0 that counts, and the difference that is only rounding. */
const LEAST_GAIN = 1e-9;
const ROUNDING = 2e-15;
/** No larger share ever counts as rounding, as the manual promises. */
const MOST_ROUNDING = 3e-11;

/**
 * The primal and dual bounds of one solve, and what follows from them. It believes what it is told, so only a
 * certificate holds one, and never hands it out.
 */
export class Bounds<Point> {
  upper = Infinity;
  lower = -Infinity;
  point?: Point;
  proof?: Proof;
  /** A direction is known along which the objective falls without end. */
  hasRay: boolean;
  infeasible = false;
  /** A difference between the bounds that counts as 0. */
  rounding: number;
  /** An objective below this beats w = 0. */
  private threshold: number;

  constructor(
    readonly nullModel: NullModel,
    readonly tolerance: number,
    rounding = 0,
  ) {
    this.hasRay = nullModel.value === -Infinity;
    this.rounding = Math.max(rounding, ROUNDING * nullModel.scale);
    this.threshold = nullModel.value - LEAST_GAIN * nullModel.scale;
  }

  get gap(): number {
    return this.gapAt(this.upper);
  }

  get verdict(): Verdict | undefined {
    if (this.infeasible) return "infeasible";
    // A ray needs a feasible point to start from.
    if (this.hasRay && (this.upper < Infinity || this.nullModel.value < Infinity)) return "unbounded";
    if (this.lower >= this.threshold) return "trivial";
    return this.settles(this.upper) ? "optimal" : undefined;
  }

  /** The largest upper − lower that could end a solve whose objective is near the given one. */
  allowance(objective: number): number {
    // The bounds must also come to lie on one side of the threshold.
    const distance =
      Math.max(Math.abs(objective - this.threshold), 0.1 * LEAST_GAIN * this.nullModel.scale) || Infinity;
    const relative = objective < this.threshold ? this.tolerance * Math.abs(objective) : Infinity;
    return Math.max(Math.min(relative, distance), this.rounding);
  }

  /** Later points tend to be tidier, so one that closes the gap is taken even if it is a little worse. Tells whether it does. */
  acceptPoint(point: Point, objective: number): boolean {
    const settles = this.settles(objective);
    if (settles || objective < this.upper) [this.point, this.upper] = [point, objective];
    return settles;
  }

  acceptBound(bound: number, proof: Proof): void {
    if (bound > this.lower && bound < Infinity) [this.lower, this.proof] = [bound, proof];
  }

  /** Takes over all that is proved for the same problem in other coordinates. */
  adopt<Other>(solved: Proved<Other>, convert: (point: Other) => Point): void {
    const { point, proof, upper, lower, verdict, rounding } = solved;
    this.hasRay ||= verdict === "unbounded";
    this.infeasible = verdict === "infeasible";
    this.rounding = Math.max(this.rounding, rounding);
    if (proof) this.acceptBound(lower, proof);
    if (point) this.acceptPoint(convert(point), upper);
    if (verdict === "trivial") this.admitAbsoluteGain();
  }

  /** Counts a share of the scale as rounding. If the bound's terms are far above that scale, their rounding counts. */
  admitRounding(share: number): void {
    const { scale } = this.nullModel;
    const ofTerms = Math.min(this.proof?.rounding ?? 0, MOST_ROUNDING * Math.max(scale, 1));
    this.rounding = Math.max(this.rounding, share * scale, ofTerms);
  }

  admitAbsoluteGain(): void {
    const { value, unit } = this.nullModel;
    if (this.upper >= this.threshold && value < Infinity)
      this.threshold = Math.min(this.threshold, value - LEAST_GAIN * (Math.abs(value) + unit));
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
