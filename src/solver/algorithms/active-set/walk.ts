// A primal active-set walk over a sum of kinks. Each kink has a side, which is its slope in the gradient. An active kink
// is held at r = 0, and its multiplier says how far its true slope lies from its side.
import { largestMagnitude, smallest } from "../../../linalg/arrays.js";
import type { Address, Workspace } from "../../../linalg/workspace.js";
import { Edges, FREE } from "./edges.js";
import type { Kinks } from "./kinks.js";

const BALL = -2;
/** Shares of their own scale below which a residual, a rate or a violation is rounding. */
const TIGHT = 1e-11;
const FLAT = 1e-13;

export class Walk {
  private readonly edges: Edges;
  /** The sign of the rates that bring each residual to its kink; 0 for an active one. */
  private readonly bearings: Address;
  private readonly above: Uint8Array;
  /** Each kink's slope in the objective: 0 for those of a ball. */
  private readonly sides: Address;
  /** Aᵀ·sides, kept up to date as sides change. */
  private readonly pull: Address;
  private readonly residuals: Address;
  private readonly rates: Address;
  private readonly gradient: Address;
  private readonly slopes: Address;
  private readonly direction: Address;
  private readonly distances: Address;
  private readonly minima: Address;
  private readonly leastUnit: number;
  private ballSlot = -1;
  /** The last step ended at the minimum along the free directions. */
  private settled = false;

  /** `z` is moved in place. */
  constructor(
    private readonly workspace: Workspace,
    private readonly kinks: Kinks,
    private readonly z: Float64Array,
    { metric, units }: { metric: Float64Array; units: Float64Array },
  ) {
    const count = kinks.matrix.rows;
    this.leastUnit = smallest(units);
    this.edges = new Edges(workspace, metric, units);
    [this.sides, this.residuals, this.rates, this.bearings, this.distances] = [0, 1, 2, 3, 4].map(() =>
      workspace.vector(count),
    );
    this.minima = workspace.vector(count);
    [this.gradient, this.slopes, this.direction, this.pull] = [0, 1, 2, 3].map(() => workspace.vector(z.length));
    this.above = new Uint8Array(count);
  }

  /** Activates the kinks that the start sits on, unless `skip` names them. False if the ball has no slope there. */
  begin(skip: (kink: number) => boolean): boolean {
    const { workspace, kinks, edges, z } = this;
    const { rows, cols } = this.kinks;
    const { f64, simd } = workspace;
    const { matrix } = kinks;
    f64.set(z, this.direction / 8);
    matrix.multiply(this.direction, this.residuals);
    const r = this.residuals / 8;
    const scales = [largestMagnitude(kinks.offset), simd.largestMagnitude(this.direction, cols)];
    scales[0] += simd.largestMagnitude(this.residuals, rows);
    const tight: number[] = [];
    for (let k = 0; k < matrix.rows; k++) {
      if (k < rows) f64[r + k] += kinks.offset[k];
      const limit = TIGHT * scales[+(k >= rows)];
      const isTight = Math.abs(f64[r + k]) <= limit;
      if (isTight && !skip(k)) tight.push(k);
      this.setSide(k, f64[r + k] > limit);
    }
    matrix.addTransposed(this.sides, this.pull);
    if (kinks.ball) {
      for (let k = 0; k < matrix.rows; k++) f64[this.rates / 8 + k] = k < rows ? 0 : this.sideOf(k);
      f64.set(kinks.ball, this.gradient / 8);
      matrix.addTransposed(this.rates, this.gradient);
      this.ballSlot = edges.add(BALL, this.gradient, 0);
    }
    // The norm's rows are sparse, so they go first and leave the directions sparse.
    for (const k of tight.sort((i, j) => +(i < rows) - +(j < rows) || i - j))
      if (edges.add(k, matrix.row(k), k < rows ? 1e-9 : 1e-9 * this.leastUnit) >= 0) f64[this.bearings / 8 + k] = 0;
    return !kinks.ball || this.ballSlot >= 0;
  }

  /** One step. `optimal` once no active kink wants to be left, and `lost` if the walk cannot go on. */
  step(): "moved" | "optimal" | "lost" {
    const { edges } = this;
    const { f64 } = this.workspace;
    this.findGradient();
    edges.project(this.gradient, this.slopes);
    const moving =
      !this.settled && edges.slots.some((kink, k) => kink === FREE && Math.abs(f64[this.slopes / 8 + k]) > FLAT);
    if (!moving) {
      // While the ball has no positive price, the walk keeps to one face of it.
      if (!this.releaseWorst()) return this.ballSlot < 0 || this.price > 0 ? "optimal" : "lost";
      this.findGradient();
    }
    edges.descend(this.gradient, this.direction);
    return this.advance() ? "moved" : "lost";
  }

  /** λ of the data's rows, with one round of refinement. */
  dual(): Float64Array {
    const { workspace, kinks, edges } = this;
    const { f64, simd } = workspace;
    const { rows } = this.kinks;
    const total = this.rates / 8;
    for (let k = 0; k < kinks.matrix.rows; k++) f64[total + k] = this.sideOf(k) * this.worth(k);
    const correct = () => {
      for (const [slot, k] of edges.slots.entries()) if (k >= 0) f64[total + k] -= f64[this.slopes / 8 + slot];
    };
    const { price } = this;
    correct();
    this.startGradient();
    if (kinks.ball) {
      f64.set(kinks.ball, this.direction / 8);
      simd.combine(this.gradient, 1, this.gradient, price, this.direction, kinks.matrix.stride);
    }
    kinks.matrix.addTransposed(this.rates, this.gradient);
    edges.project(this.gradient, this.slopes);
    correct();
    return workspace.read(this.rates, rows);
  }

  /** The ball's multiplier. */
  private get price(): number {
    return this.ballSlot < 0 ? 0 : -this.workspace.f64[this.slopes / 8 + this.ballSlot];
  }

  private inBall(k: number): boolean {
    return k >= this.kinks.rows && this.kinks.ball !== undefined;
  }

  /** What a unit of kink k's slope is worth in the objective. */
  private worth(k: number): number {
    return this.inBall(k) ? this.price : 1;
  }

  private sideOf(k: number): number {
    return this.above[k] ? this.kinks.high[k] : this.kinks.low[k];
  }

  private setSide(k: number, above: boolean): void {
    this.above[k] = +above;
    this.workspace.f64[this.bearings / 8 + k] = above ? -1 : 1;
    if (!this.inBall(k)) this.workspace.f64[this.sides / 8 + k] = this.sideOf(k);
  }

  private changeSide(k: number, above: boolean): void {
    const { f64, simd } = this.workspace;
    const { matrix } = this.kinks;
    const before = f64[this.sides / 8 + k];
    this.setSide(k, above);
    simd.combine(this.pull, 1, this.pull, f64[this.sides / 8 + k] - before, matrix.row(k), matrix.stride);
  }

  private startGradient(): void {
    const { cost, curvature } = this.kinks;
    const { f64 } = this.workspace;
    for (let j = 0; j < cost.length; j++)
      f64[this.gradient / 8 + j] = j < this.kinks.cols ? curvature * this.z[j] : cost[j];
  }

  private findGradient(): void {
    this.startGradient();
    this.workspace.simd.combine(this.gradient, 1, this.gradient, 1, this.pull, this.kinks.matrix.stride);
  }

  /** Frees the active kink whose edge falls most steeply, to the side that its multiplier asks for. */
  private releaseWorst(): boolean {
    const { edges } = this;
    const { low, high } = this.kinks;
    let [worst, steepest, rises] = [-1, 0, false];
    for (let slot = 0; slot < edges.slots.length; slot++) {
      const k = edges.slots[slot];
      if (k < 0) continue;
      const worth = this.worth(k);
      if (!(worth > 0)) continue;
      const slope = this.sideOf(k) - this.workspace.f64[this.slopes / 8 + slot] / worth;
      const excess = Math.max(slope - high[k], low[k] - slope);
      if (excess <= TIGHT * (high[k] - low[k])) continue;
      const steepness = (excess * worth) / edges.length(slot);
      if (steepness > steepest) [worst, steepest, rises] = [slot, steepness, slope > high[k]];
    }
    if (worst < 0) return false;
    const k = edges.slots[worst];
    const before = this.sideOf(k);
    this.changeSide(k, rises);
    // The ball's row has just changed by a multiple of this kink's.
    if (this.inBall(k)) edges.lean(worst, before - this.sideOf(k), this.ballSlot);
    edges.release(worst);
    return true;
  }

  /** Minimises along the direction, through any kinks of the objective, and activates the kink that it ends on. */
  private advance(): boolean {
    const { kinks, z, distances, residuals, bearings, above } = this;
    const { rows, cols } = this.kinks;
    const { f64, simd } = this.workspace;
    const [rates, direction, count] = [this.rates / 8, this.direction / 8, above.length];
    kinks.matrix.multiply(this.direction, this.rates);
    let [slope, curvature] = [0, 0];
    for (let j = 0; j < z.length; j++) slope += f64[this.gradient / 8 + j] * f64[direction + j];
    for (let j = 0; j < cols; j++) curvature += kinks.curvature * f64[direction + j] ** 2;

    const at = 8 * rows;
    const [leastInData, leastInNorm] = [
      TIGHT * simd.largestMagnitude(this.rates, rows),
      TIGHT * simd.largestMagnitude(this.direction, z.length),
    ];
    simd.stepsToKinks(distances, residuals, this.rates, bearings, leastInData, rows);
    simd.stepsToKinks(distances + at, residuals + at, this.rates + at, bearings + at, leastInNorm, count - rows);

    simd.findGroupMinima(this.minima, distances, count);

    let [length, blocking] = [0, -1];
    for (this.settled = true; slope < 0; this.settled = false) {
      const k = simd.takeLeast(this.minima, distances, count);
      const distance = k < 0 ? Infinity : Math.max(0, -f64[residuals / 8 + k] / f64[rates + k]);
      length = Math.min(distance, -slope / curvature);
      if (!(length === distance && distance < Infinity)) break;
      slope += (kinks.high[k] - kinks.low[k]) * Math.abs(f64[rates + k]);
      if (this.inBall(k) || slope + curvature * length >= 0) {
        [blocking, this.settled] = [k, false];
        break;
      }
      this.changeSide(k, !above[k]);
    }
    if (!(length < Infinity)) return false;
    for (let j = 0; j < z.length; j++) z[j] += length * f64[direction + j];
    simd.combine(residuals, 1, residuals, length, this.rates, count);
    if (blocking < 0) return true;
    f64[bearings / 8 + blocking] = 0;
    return this.edges.add(blocking, kinks.matrix.row(blocking), 0) >= 0;
  }
}
