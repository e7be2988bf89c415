import type { Separable } from "../../../catalogue/types.js";
import { dot, scaled } from "../../../linalg/arrays.js";
import { type Address, padded } from "../../../linalg/workspace.js";
import { lossesAt, madeFeasible } from "../../../problem/evaluate.js";
import type { Point, Problem } from "../../../problem/problem.js";
import { separableOf } from "../../../problem/problem.js";
import { RowLosses } from "./row-losses.js";

/** Entries of the matrix that stay in cache between its two products. */
const CHUNK = 20_000;

/** A point x = (w, b, c) of the function c + E v(z − c), with its gradient. Only an OCE has the c. */
export class Position {
  /** The length of x. */
  readonly size: number;
  /** The columns of b and c, as far as they exist. */
  readonly freeColumns: Address[] = [];
  readonly x: Address;
  readonly gradient: Address;
  /** A change of x, for `advance`. */
  readonly direction: Address;
  readonly losses: RowLosses;
  private readonly oce: boolean;
  /** For a piecewise-linear loss, the λ that the gradient holds. */
  private readonly counted?: Address;
  private readonly offset?: Address;
  private lastStep = 1;

  /** Starts with the best c for the point. Call `refresh` next. */
  constructor(
    readonly problem: Problem,
    start: Point,
  ) {
    const { workspace, matrix, intercept, offset, p } = problem;
    const separable = separableOf(problem) as Separable;
    const { loss, oce } = separable;
    this.offset = offset && workspace.store(offset);
    this.oce = oce;
    if (intercept) this.freeColumns.push(workspace.store(intercept));
    if (oce) this.freeColumns.push(workspace.store(scaled(p, 0, -1)));
    this.size = matrix.cols + this.freeColumns.length;
    [this.x, this.gradient, this.direction] = [0, 1, 2].map(() => workspace.vector(this.size));
    this.losses = new RowLosses(workspace, separable, p);
    if (loss.kinks) this.counted = workspace.vector(matrix.rows);

    const shift = oce ? (loss.bestShift ?? dot)(lossesAt(problem, start), p) : 0;
    const x = workspace.view(this.x, this.size);
    x.set(start.w);
    if (intercept) x[matrix.cols] = start.b[0];
    if (oce) x[this.size - 1] = shift;
  }

  get point(): Point {
    const { workspace, matrix, intercept } = this.problem;
    const b = intercept ? workspace.read(this.x + 8 * matrix.cols, 1) : new Float64Array(1);
    return { w: workspace.read(this.x, matrix.cols), b };
  }

  get value(): number {
    return this.shiftOf(this.x) + this.losses.mean;
  }

  /** γ(w) + γ*(Gλ) − w·Gλ, which is the duality gap if b and c are at their best, and γ(w). */
  termGap(): { gap: number; regularizer: number } {
    const { workspace, matrix } = this.problem;
    const { w } = madeFeasible(this.problem, this.point);
    const pull = scaled(workspace.view(this.gradient, matrix.cols), -1);
    const { value, share } = this.problem.regularizer.conjugate(pull);
    const regularizer = this.problem.regularizer.value(w);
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
  advance(slope: number, bend: number, longest: number): { step: number; decrease: number } {
    const { losses, direction } = this;
    const { workspace, matrix } = this.problem;
    const { simd } = workspace;
    const decrease = -slope - simd.dot(this.gradient, direction, this.size);
    if (!(decrease > 0 && decrease < Infinity)) return { step: 0, decrease: 0 };
    // A whole step tends to follow a whole step, and its gradient then comes with the same pass.
    const hopeful = this.lastStep === 1 && !this.counted;
    let [first, second] = this.pass(direction, losses.change, 1, hopeful);
    let step = 1;
    for (let round = 0, low = 0, high = Infinity, previous = Infinity; round < 60; round++) {
      const rise = first + slope + this.shiftOf(direction) + bend * step;
      if (Math.abs(rise) <= 0.1 * decrease || (rise < 0 && step >= longest)) break;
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
    return { step, decrease };
  }

  /** Adds what the b and c of `x` contribute to the losses. */
  addFreeColumns(x: Address, out: Address, count = this.problem.matrix.rows, from = 0): void {
    const { workspace, matrix } = this.problem;
    const at = out + 8 * from;
    for (const [k, column] of this.freeColumns.entries())
      workspace.simd.combine(at, 1, at, workspace.f64[x / 8 + matrix.cols + k], column + 8 * from, count);
  }

  /** Sets the entries of `out` for b and c to their columns' products with u. */
  setFreeProducts(u: Address, out: Address): void {
    const { workspace, matrix } = this.problem;
    for (const [k, column] of this.freeColumns.entries())
      workspace.f64[out / 8 + matrix.cols + k] = workspace.simd.dot(column, u, matrix.rows);
  }

  private shiftOf(x: Address): number {
    return this.oce ? this.problem.workspace.f64[x / 8 + this.size - 1] : 0;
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
      this.addFreeColumns(x, image, count, from);
      const at = image + 8 * from;
      if (this.offset && x === this.x) workspace.simd.combine(at, 1, at, 1, this.offset + 8 * from, count);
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
    this.setFreeProducts(this.losses.dual, this.gradient);
    if (this.oce) this.problem.workspace.f64[this.gradient / 8 + this.size - 1] += 1;
  }
}
