import { dot, scaled } from "../../../linalg/arrays.js";
import { type Address, padded } from "../../../linalg/workspace.js";
import { conjugateOfTerms, type Separable } from "../../closed-dual.js";
import { lossesAt, madeFeasible, regularizerAt } from "../../objective.js";
import type { Point, Problem } from "../../problem.js";
import { RowLosses } from "./row-losses.js";

/** Entries of the matrix that stay in cache between its two products. */
const CHUNK = 20_000;

/** A point x = (w, b, c) of the function c + E v(M·w + y·b − c), with its gradient. Only a shifted risk has the c. */
export class Position {
  /** The length of x. */
  readonly size: number;
  /** The columns of b and c, as far as they exist. */
  readonly offsets: Address[] = [];
  readonly x: Address;
  readonly gradient: Address;
  /** A change of x, for `advance`. */
  readonly direction: Address;
  readonly losses: RowLosses;
  private readonly shifted: boolean;
  /** For a piecewise-linear loss, the λ that the gradient holds. */
  private readonly counted?: Address;
  private lastStep = 1;

  /** Starts with the best c for the point. Call `refresh` next. */
  constructor(
    readonly problem: Problem,
    start: Point,
  ) {
    const { workspace, matrix, goal, y, p } = problem;
    const { loss, shifted } = goal.risk.separable as Separable;
    this.shifted = shifted;
    if (goal.intercept) this.offsets.push(workspace.store(y));
    if (shifted) this.offsets.push(workspace.store(scaled(y, 0, -1)));
    this.size = matrix.cols + this.offsets.length;
    [this.x, this.gradient, this.direction] = [0, 1, 2].map(() => workspace.vector(this.size));
    this.losses = new RowLosses(workspace, loss, p);
    if (loss.kinks) this.counted = workspace.vector(matrix.rows);

    const shift = shifted ? (loss.bestShift ?? dot)(lossesAt(problem, start), p) : 0;
    const x = workspace.view(this.x, this.size);
    x.set(start.w);
    if (goal.intercept) x[matrix.cols] = start.b;
    if (shifted) x[this.size - 1] = shift;
  }

  get point(): Point {
    const { workspace, matrix, goal } = this.problem;
    const b = goal.intercept ? workspace.f64[this.x / 8 + matrix.cols] : 0;
    return { w: workspace.read(this.x, matrix.cols), b };
  }

  get value(): number {
    return this.shiftOf(this.x) + this.losses.mean;
  }

  /** γ(w) + γ*(Gλ) − w·Gλ, which is the duality gap if b and c are at their best, and γ(w). */
  termGap(): { gap: number; regularizer: number } {
    const { workspace, goal, matrix } = this.problem;
    const { w } = madeFeasible(goal, this.point);
    const pull = scaled(workspace.view(this.gradient, matrix.cols), -1);
    const { value, share } = conjugateOfTerms(goal, pull);
    const regularizer = regularizerAt(goal, w);
    return { gap: Math.abs(regularizer + value - share * dot(w, pull)), regularizer };
  }

  /** Call it after writing to x. */
  refresh(): void {
    this.pass(this.x, this.losses.z, 0, true);
  }

  /** Call it after changing the smoothing. */
  differentiate(): void {
    this.losses.differentiate(0);
    this.updateGradient();
  }

  /**
   * Moves along `direction` to near the minimum of the function plus slope·t + bend·t²/2, for t up to `longest`.
   * Returns t, and the fall that the initial slope promises for t = 1.
   */
  advance(slope: number, bend: number, longest: number): { step: number; promise: number } {
    const { losses, direction } = this;
    const { workspace, matrix } = this.problem;
    const { simd } = workspace;
    const promise = -slope - simd.dot(this.gradient, direction, this.size);
    if (!(promise > 0 && promise < Infinity)) return { step: 0, promise: 0 };
    // A whole step tends to follow a whole step, and its gradient then comes with the same pass.
    const hopeful = this.lastStep === 1 && !this.counted;
    let [first, second] = this.pass(direction, losses.change, 1, hopeful);
    let step = 1;
    for (let round = 0, low = 0, high = Infinity, previous = Infinity; round < 60; round++) {
      const rise = first + slope + this.shiftOf(direction) + bend * step;
      if (Math.abs(rise) <= 0.1 * promise || (rise < 0 && step >= longest)) break;
      if (rise < 0) low = step;
      else high = step;
      const guess = step - rise / (second + bend);
      // Newton's guess is trusted while it converges quickly, which on the steep side of an exponential it does not.
      const trusted = guess > low && guess < Math.min(high, 10 * step) && Math.abs(guess - step) < previous / 2;
      const next = trusted ? guess : high === Infinity ? 4 * step : low > 0 ? Math.sqrt(low * high) : high / 8;
      [previous, step] = [Math.abs(next - step), Math.min(next, longest)];
      [first, second] = losses.differentiate(step);
    }
    simd.combine(this.x, 1, this.x, step, direction, this.size);
    simd.combine(losses.z, 1, losses.z, step, losses.change, matrix.rows);
    if (!hopeful || step !== 1) this.updateGradient();
    this.lastStep = step;
    return { step, promise };
  }

  /** Adds what the b and c of `x` contribute to the losses. */
  addOffsets(x: Address, out: Address, count = this.problem.matrix.rows, from = 0): void {
    const { workspace, matrix } = this.problem;
    const at = out + 8 * from;
    for (const [k, column] of this.offsets.entries())
      workspace.simd.combine(at, 1, at, workspace.f64[x / 8 + matrix.cols + k], column + 8 * from, count);
  }

  /** Sets the entries of `out` for b and c to their columns' products with u. */
  setOffsetProducts(u: Address, out: Address): void {
    const { workspace, matrix } = this.problem;
    for (const [k, column] of this.offsets.entries())
      workspace.f64[out / 8 + matrix.cols + k] = workspace.simd.dot(column, u, matrix.rows);
  }

  private shiftOf(x: Address): number {
    return this.shifted ? this.problem.workspace.f64[x / 8 + this.size - 1] : 0;
  }

  /** Writes the losses of x to `image`, and differentiates at the step, reading the matrix from memory only once. */
  private pass(x: Address, image: Address, step: number, withGradient: boolean): [number, number] {
    const { workspace, matrix } = this.problem;
    const { rows, entries } = matrix;
    const chunk = padded((CHUNK * rows) / (entries + 1), 4);
    if (withGradient && !this.counted) workspace.simd.clear(this.gradient, this.size);
    const sums: [number, number] = [0, 0];
    for (let from = 0; from < rows; from += chunk) {
      const count = Math.min(chunk, rows - from);
      matrix.multiply(x, image, from, count);
      this.addOffsets(x, image, count, from);
      const [first, second] = this.losses.differentiate(step, from, count);
      sums[0] += first;
      sums[1] += second;
      if (withGradient) this.addToGradient(from, count);
    }
    if (withGradient) this.finishGradient();
    return sums;
  }

  private updateGradient(): void {
    const { workspace, matrix } = this.problem;
    if (!this.counted) workspace.simd.clear(this.gradient, this.size);
    this.addToGradient(0, matrix.rows);
    this.finishGradient();
  }

  private addToGradient(from: number, count: number): void {
    const { workspace, matrix } = this.problem;
    const { counted, losses } = this;
    const at = 8 * from;
    // Most slopes of a piecewise-linear loss stay as they were, and their rows are skipped.
    if (counted) workspace.simd.combine(counted + at, 1, losses.dual + at, -1, counted + at, count);
    matrix.addTransposed(counted ?? losses.dual, this.gradient, from, count);
    if (counted) workspace.simd.copy(counted + at, losses.dual + at, count);
  }

  private finishGradient(): void {
    this.setOffsetProducts(this.losses.dual, this.gradient);
    if (this.shifted) this.problem.workspace.f64[this.gradient / 8 + this.size - 1] += 1;
  }
}
