/** A run of steps ends when its residual has fallen to the first share, or to the second and rises again. */
const [ENOUGH, STAGNANT] = [0.2, 0.6];
/** No run takes more than this share of all the steps. */
const LONGEST_RUN = 0.25;
/** A residual that grows by this factor shows that the steps are too long. */
const BLOW_UP = 2;

/**
 * The lengths of primal-dual steps, and when to restart them. Most of λ and w rests at a bound, so steps several times
 * the safe length tend to work. They grow with each run that succeeds, and a run that fails is taken back.
 */
export class StepLengths {
  private boost = 1;
  private ceiling = Infinity;
  private first = 0;
  private last = 0;

  /** `safe` is the reciprocal of the largest singular value, and `balance` how far λ has to go for each unit that x has. */
  constructor(
    private readonly safe: number,
    private balance: number,
  ) {}

  get primal(): number {
    return (this.boost * this.safe) / this.balance;
  }

  get dual(): number {
    return this.boost * this.safe * this.balance;
  }

  /** Judges a run by how far its latest step moved x and λ. */
  review([ofPrimal, ofDual]: Distances, run: number, steps: number): "go on" | "restart" | "retreat" {
    const residual = Math.hypot(this.balance * ofPrimal, ofDual);
    const enough = residual > this.last ? STAGNANT : ENOUGH;
    this.last = residual;
    if (run === 0) this.first = residual;
    const isLong = run >= LONGEST_RUN * steps;
    if (this.boost > 1 && !(residual <= (isLong ? 1 : BLOW_UP) * this.first)) {
      this.ceiling = 0.7 * this.boost;
      this.boost = Math.max(1, this.ceiling);
      return "retreat";
    }
    return isLong || residual < enough * this.first ? "restart" : "go on";
  }

  /** Learns from how far a run that succeeded has moved x and λ. */
  renew([ofPrimal, ofDual]: Distances): void {
    if (ofPrimal > 0 && ofDual > 0) this.balance = Math.sqrt((this.balance * ofDual) / ofPrimal);
    this.ceiling *= 1.05;
    this.boost = Math.max(1, Math.min(1.5 * this.boost, this.ceiling));
  }
}

export type Distances = readonly [primal: number, dual: number];
