// SMO's variables are u_i = ±λ_i, with signs that turn intercept·λ = 0 and Σλ = 1 into fixed sums of u over one or two
// groups.

import type { ScalarLoss, Separable } from "../../../catalogue/types.js";
import type { RowLayout } from "../../../problem/pose.js";

export class DualState {
  readonly u: Float64Array;
  readonly low: Float64Array;
  readonly high: Float64Array;
  /** u_i = signs_i·λ_i */
  readonly signs: Float64Array;
  /** The coefficient of k(x_i, ·) is flips_i·u_i. */
  readonly flips: Float64Array;
  readonly groups: Uint8Array;
  /** 0 if no sum is fixed. */
  readonly groupCount: number;
  readonly gradient: Float64Array;
  /** The gradient that each group's free variables have at the optimum, as estimated now. */
  readonly levels = [0, 0];
  /** The steepest slope along a feasible pair. It is 0 at the optimum. */
  violation = Infinity;

  readonly loss: ScalarLoss;
  private readonly oce: boolean;
  private readonly targets?: Float64Array;

  constructor(
    readonly rows: RowLayout,
    { loss, oce, targets }: Separable,
    public weight: number,
  ) {
    const { intercept, factors, p } = rows;
    const [least, most] = loss.slopes;
    [this.loss, this.oce, this.targets] = [loss, oce, targets];
    this.signs = intercept ?? p.map(() => 1);
    this.flips = factors.map((factor, i) => -factor * this.signs[i]);
    const end = (sign: number, i: number, upper: boolean) =>
      sign * p[i] * ((sign > 0 === upper ? most : least) - (targets?.[i] ?? 0));
    this.low = this.signs.map((sign, i) => end(sign, i, false));
    this.high = this.signs.map((sign, i) => end(sign, i, true));
    this.groupCount = +oce + +!!intercept;
    this.groups = Uint8Array.from(this.signs, (sign) => +(this.groupCount === 2 && sign < 0));
    this.u = new Float64Array(p.length);
    this.gradient = new Float64Array(p.length);
  }

  /** λ */
  get dual(): Float64Array {
    const { u, signs } = this;
    const dual = new Float64Array(u.length);
    for (let i = 0; i < u.length; i++) dual[i] = signs[i] * u[i];
    return dual;
  }

  /** Moves u into its box, and then rows in the given order as far as they go until the sums are right. */
  makeFeasible(order: Int32Array): void {
    const { u, low, high, groups } = this;
    const missing = this.groupCount === 2 ? [0.5, -0.5] : [+this.oce, 0];
    for (let i = 0; i < u.length; i++) {
      u[i] = Math.max(low[i], Math.min(high[i], u[i]));
      missing[groups[i]] -= u[i];
    }
    if (this.groupCount === 0) return;
    for (const i of order) {
      const wanted = missing[groups[i]];
      if (Math.abs(wanted) < 1e-17) continue;
      const moved = Math.max(low[i], Math.min(high[i], u[i] + wanted));
      missing[groups[i]] = moved === u[i] + wanted ? 0 : wanted - (moved - u[i]);
      u[i] = moved;
    }
  }

  /** `sums` holds Σ_j flips_j·u_j·k(x_j, x_i), for the sample's rows. */
  measure(sums: Float64Array): void {
    const { u, low, high, signs, flips, groups, gradient, weight, loss, targets } = this;
    const { p, offset, source } = this.rows;
    const lowest = [Infinity, Infinity];
    const highest = [-Infinity, -Infinity];
    const [totals, masses] = [new Float64Array(2), new Float64Array(2)];
    for (let i = 0; i < u.length; i++) {
      const density = (signs[i] * u[i]) / p[i] + (targets ? targets[i] : 0);
      const own = loss.conjugateSlope(Math.max(density, loss.slopes[0])) - (offset ? offset[i] : 0);
      const slope = (flips[i] * sums[source ? source[i] : i]) / weight + signs[i] * own;
      const group = groups[i];
      gradient[i] = slope;
      if (u[i] < high[i]) lowest[group] = Math.min(lowest[group], slope);
      if (u[i] > low[i]) highest[group] = Math.max(highest[group], slope);
      // The further a variable is from its bounds, the more a wrong level costs.
      const freedom = Math.min(u[i] - low[i], high[i] - u[i], p[i] + Math.abs(u[i]));
      totals[group] += freedom * slope;
      masses[group] += freedom;
    }
    if (this.groupCount === 0) {
      this.violation = Math.max(highest[0], 0) - Math.min(lowest[0], 0);
      return;
    }
    this.violation = Math.max(highest[0] - lowest[0], highest[1] - lowest[1], 0);
    for (const group of [0, 1]) {
      const ends = [lowest[group], highest[group]].filter(Number.isFinite);
      const middle = ends.reduce((total, end) => total + end / ends.length, 0);
      const mean = totals[group] / masses[group];
      this.levels[group] = masses[group] > 0 && lowest[group] < highest[group] ? mean : middle;
    }
  }

  /** The b that the levels imply. */
  threshold(): number {
    if (!this.rows.intercept) return 0;
    return this.groupCount === 2 ? (this.levels[0] + this.levels[1]) / 2 : this.levels[0];
  }

  freeVariables(): Int32Array {
    const free = new Int32Array(this.u.length);
    let count = 0;
    for (let i = 0; i < free.length; i++) if (this.isFree(i)) free[count++] = i;
    return free.subarray(0, count);
  }

  isFree(i: number): boolean {
    return this.u[i] > this.low[i] && this.u[i] < this.high[i];
  }
}
