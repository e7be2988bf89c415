import type { Position } from "./position.js";
import type { Move } from "./stepper.js";

/** Decides when the multipliers of rounded kinks are renewed, and how much less is rounded then. */
export class Smoothing {
  /** The losses' part of the duality gap, after the last step. */
  lossGap = Infinity;
  private steps = 0;
  private isIdle = false;

  constructor(private readonly position: Position) {}

  /** Whether the steps took so long to settle that less smoothing would not pay. */
  get isSlow(): boolean {
    return this.steps > 5;
  }

  /** Whether further steps would change λ by little, compared with how far it has come from the centre. */
  hasSettled({ decrease }: Move, allowance: number): boolean {
    this.steps++;
    const { proximal, gap } = this.position.losses.error();
    this.lossGap = gap;
    this.isIdle = this.position.losses.coupled !== undefined && proximal + gap <= 0.01 * allowance;
    if (this.isIdle) return true;
    if (decrease > Math.max(proximal, 0.1 * gap)) return false;
    if (!this.position.losses.coupled || decrease === 0) return true;
    // Along stiff rows a step gains little even while λ is far off, which only the term's gap shows.
    return this.position.termGap().gap <= Math.max(gap, allowance / 2);
  }

  /** Centres on the current λ, and smooths less if the steps settled quickly. */
  renew(): void {
    const factor = this.isSlow ? 1 : this.steps <= 2 ? 4 : 2;
    this.steps = 0;
    if (this.isIdle) return;
    this.position.losses.recentre(factor);
    this.position.differentiate();
  }
}
