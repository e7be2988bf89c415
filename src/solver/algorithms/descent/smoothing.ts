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
    return this.isIdle || decrease <= Math.max(proximal, 0.1 * gap);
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
