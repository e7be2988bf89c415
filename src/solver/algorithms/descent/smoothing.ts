import type { RowLosses } from "./row-losses.js";
import type { Move } from "./stepper.js";

/** Steps that kinks cut this short on average show that less smoothing would not pay, or that more would. */
const [SHORT, CRAWLING] = [0.7, 0.3];

/** An iterate, as far as its smoothing goes. */
interface Smoothed {
  readonly losses: RowLosses;
  readonly lastStep: number;
  termGap(): { gap: number };
}

/** Decides when the multipliers of rounded kinks are renewed, and how much less is rounded then. */
export class Smoothing {
  /** The losses' part of the duality gap, after the last step. */
  lossGap = Infinity;
  private steps = 0;
  /** The sum of their lengths, each as a share of a whole step. */
  private lengths = 0;
  /** What is rounded no longer matters to the gap. */
  isIdle = false;

  constructor(private readonly position: Smoothed) {}

  /** Whether the steps took so long to settle that less smoothing would not pay. */
  get isSlow(): boolean {
    return this.steps > 5;
  }

  /** Whether further steps would change λ by little, compared with how far it has come from the centre. */
  hasSettled({ decrease }: Pick<Move, "decrease">, allowance: number): boolean {
    this.steps++;
    this.lengths += Math.min(1, this.position.lastStep);
    const { proximal, gap } = this.position.losses.error();
    this.lossGap = gap;
    this.isIdle = this.position.losses.coupled !== undefined && proximal + gap <= 0.01 * allowance;
    if (this.isIdle) return true;
    if (decrease > Math.max(proximal, 0.1 * gap)) return false;
    if (!this.position.losses.coupled || decrease === 0) return true;
    // Along stiff rows a step gains little even while λ is far off, which only the term's gap shows.
    return this.position.termGap().gap <= Math.max(gap, allowance / 2);
  }

  /** Centres on the current λ, and smooths less if the steps were long and settled quickly. Tells whether λ may have changed. */
  renew(): boolean {
    const length = this.position.losses.coupled ? this.lengths / this.steps : 1;
    const factor = length < CRAWLING ? 0.5 : this.isSlow || length < SHORT ? 1 : this.steps <= 2 ? 4 : 2;
    [this.steps, this.lengths] = [0, 0];
    if (!this.isIdle) this.position.losses.recentre(factor);
    return !this.isIdle;
  }
}
