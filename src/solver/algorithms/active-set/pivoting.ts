// The pivots of the active-set method on a sum of kinks. Each kink has a side, which is its slope in the gradient. An active kink
// is held at r = 0, and its multiplier says how far its true slope lies from its side.

import { largestMagnitude, smallest } from "../../../linalg/arrays.js";
import { Vector } from "../../../linalg/vector.js";
import type { Workspace } from "../../../linalg/workspace.js";
import { Edges, FREE } from "./edges.js";
import type { Kinks } from "./kinks.js";

const BALL = -2;
/** Shares of their own scale below which a residual, a rate or a violation is rounding. */
const TIGHT = 1e-11;
const FLAT = 1e-13;

export class Pivoting {
  private readonly edges: Edges;
  /** The sign of the rates that bring each residual to its kink; 0 for an active one. */
  private readonly signs: Vector;
  private readonly above: Uint8Array;
  /** Each kink's slope in the objective: 0 for those of a ball. */
  private readonly sides: Vector;
  /** Aᵀ·sides, kept up to date as sides change. */
  private readonly kinkGradient: Vector;
  private readonly residuals: Vector;
  private readonly rates: Vector;
  private readonly gradient: Vector;
  private readonly slopes: Vector;
  private readonly direction: Vector;
  private readonly distances: Vector;
  private readonly minima: Vector;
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
    [this.sides, this.residuals, this.rates, this.signs, this.distances] = Vector.several(workspace, 5, count);
    this.minima = Vector.zeros(workspace, count);
    [this.gradient, this.slopes, this.direction, this.kinkGradient] = Vector.several(workspace, 4, z.length);
    this.above = new Uint8Array(count);
  }

  /** Activates the kinks that the start sits on, unless `skip` names them. False if the ball has no slope there. */
  begin(skip: (kink: number) => boolean): boolean {
    const { kinks, edges, residuals, direction, gradient, rates } = this;
    const { matrix, rows, cols } = kinks;
    residuals.setProduct(matrix, direction.assign(this.z));
    const dataScale = largestMagnitude(kinks.offset) + residuals.part(0, rows).largestMagnitude();
    const normScale = direction.part(0, cols).largestMagnitude();
    const tight: number[] = [];
    for (let k = 0; k < matrix.rows; k++) {
      if (k < rows) residuals.increase(k, kinks.offset[k]);
      const limit = TIGHT * (k < rows ? dataScale : normScale);
      if (Math.abs(residuals.get(k)) <= limit && !skip(k)) tight.push(k);
      this.setSide(k, residuals.get(k) > limit);
    }
    this.kinkGradient.addTransposedProduct(matrix, this.sides);
    if (kinks.ball) {
      for (let k = 0; k < matrix.rows; k++) rates.set(k, k < rows ? 0 : this.sideOf(k));
      this.ballSlot = edges.add(BALL, gradient.assign(kinks.ball).addTransposedProduct(matrix, rates), 0);
    }
    // The norm's rows are sparse, so they go first and leave the directions sparse.
    for (const k of tight.sort((i, j) => +(i < rows) - +(j < rows) || i - j))
      if (edges.add(k, matrix.rowVector(k), k < rows ? 1e-9 : 1e-9 * this.leastUnit) >= 0) this.signs.set(k, 0);
    return !kinks.ball || this.ballSlot >= 0;
  }

  /** One step. `optimal` once every multiplier is within its range, and `stalled` if the method cannot go on. */
  step(): "moved" | "optimal" | "stalled" {
    const { edges } = this;
    this.findGradient();
    edges.project(this.gradient, this.slopes);
    const moving = !this.settled && edges.slots.some((kink, k) => kink === FREE && Math.abs(this.slopes.get(k)) > FLAT);
    if (!moving) {
      // While the ball has no positive price, the method keeps to one face of it.
      if (!this.releaseWorst()) return this.ballSlot < 0 || this.price > 0 ? "optimal" : "stalled";
      this.findGradient();
    }
    edges.descend(this.gradient, this.direction);
    return this.advance() ? "moved" : "stalled";
  }

  /** λ of the data's rows, with one round of refinement. */
  dual(): Float64Array {
    const { kinks, edges, rates: dual, gradient, slopes } = this;
    const { price } = this;
    for (let k = 0; k < dual.length; k++) dual.set(k, this.sideOf(k) * this.worth(k, price));
    const correct = () => {
      for (const [slot, k] of edges.slots.entries()) if (k >= 0) dual.increase(k, -slopes.get(slot));
    };
    correct();
    this.startGradient();
    if (kinks.ball) gradient.add(price, this.direction.assign(kinks.ball));
    edges.project(gradient.addTransposedProduct(kinks.matrix, dual), slopes);
    correct();
    return dual.part(0, kinks.rows).read();
  }

  /** The ball's multiplier. */
  private get price(): number {
    return this.ballSlot < 0 ? 0 : -this.slopes.get(this.ballSlot);
  }

  private inBall(k: number): boolean {
    return k >= this.kinks.rows && this.kinks.ball !== undefined;
  }

  /** What a unit of kink k's slope is worth in the objective. */
  private worth(k: number, price: number): number {
    return this.inBall(k) ? price : 1;
  }

  private sideOf(k: number): number {
    return this.above[k] ? this.kinks.high[k] : this.kinks.low[k];
  }

  private setSide(k: number, above: boolean): void {
    this.above[k] = +above;
    this.signs.set(k, above ? -1 : 1);
    if (!this.inBall(k)) this.sides.set(k, this.sideOf(k));
  }

  private changeSide(k: number, above: boolean): void {
    const before = this.sides.get(k);
    this.setSide(k, above);
    this.kinkGradient.add(this.sides.get(k) - before, this.kinks.matrix.rowVector(k));
  }

  private startGradient(): void {
    const { cost, curvature } = this.kinks;
    for (let j = 0; j < cost.length; j++) this.gradient.set(j, j < this.kinks.cols ? curvature * this.z[j] : cost[j]);
  }

  private findGradient(): void {
    this.startGradient();
    this.gradient.add(1, this.kinkGradient);
  }

  /** Frees the active kink whose edge falls most steeply, to the side that its multiplier asks for. */
  private releaseWorst(): boolean {
    const { edges, price } = this;
    const { low, high } = this.kinks;
    let [worst, steepest, rises] = [-1, 0, false];
    for (let slot = 0; slot < edges.slots.length; slot++) {
      const k = edges.slots[slot];
      if (k < 0) continue;
      const worth = this.worth(k, price);
      if (!(worth > 0)) continue;
      const slope = this.sideOf(k) - this.slopes.get(slot) / worth;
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
    if (this.inBall(k)) edges.addMultiple(worst, before - this.sideOf(k), this.ballSlot);
    edges.release(worst);
    return true;
  }

  /** Sets the distances to some of the kinks. A rate below `least` is taken for 0. */
  private ratioTest(from: number, count: number, least: number): void {
    const at = (vector: Vector) => vector.addressOf(from);
    this.workspace.simd.stepsToKinks(
      at(this.distances),
      at(this.residuals),
      at(this.rates),
      at(this.signs),
      least,
      count,
    );
  }

  /** Minimises along the direction, through any kinks of the objective, and activates the kink that it ends on. */
  private advance(): boolean {
    const { kinks, z, distances, minima, residuals, rates, direction, signs, above } = this;
    const { rows, cols } = kinks;
    const { simd } = this.workspace;
    const count = above.length;
    rates.setProduct(kinks.matrix, direction);
    let slope = this.gradient.dot(direction);
    const curvature = kinks.curvature && kinks.curvature * direction.part(0, cols).dot(direction);

    this.ratioTest(0, rows, TIGHT * rates.part(0, rows).largestMagnitude());
    this.ratioTest(rows, count - rows, TIGHT * direction.largestMagnitude());
    simd.findGroupMinima(minima.address, distances.address, count);

    let [length, blocking] = [0, -1];
    for (this.settled = true; slope < 0; this.settled = false) {
      const k = simd.takeLeast(minima.address, distances.address, count);
      const distance = k < 0 ? Infinity : Math.max(0, -residuals.get(k) / rates.get(k));
      length = Math.min(distance, -slope / curvature);
      if (!(length === distance && distance < Infinity)) break;
      slope += (kinks.high[k] - kinks.low[k]) * Math.abs(rates.get(k));
      if (this.inBall(k) || slope + curvature * length >= 0) {
        [blocking, this.settled] = [k, false];
        break;
      }
      this.changeSide(k, !above[k]);
    }
    if (!(length < Infinity)) return false;
    for (let j = 0; j < z.length; j++) z[j] += length * direction.get(j);
    residuals.add(length, rates);
    if (blocking < 0) return true;
    signs.set(blocking, 0);
    return this.edges.add(blocking, kinks.matrix.rowVector(blocking), 0) >= 0;
  }
}
