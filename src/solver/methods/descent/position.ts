import type { Loss } from "../../../catalogue/types.js";
import { dot, scaled } from "../../../linalg/arrays.js";
import type { Address } from "../../../linalg/workspace.js";
import { conjugateOfTerms, type Separable } from "../../closed-dual.js";
import { madeFeasible, regularizerAt } from "../../objective.js";
import type { Point, Problem } from "../../problem.js";

/** The loss as assembly/losses.ts reads it. */
function parametersOf({ shape, slopes }: Loss): number[] {
  if (shape.family === "quadratic") return [0, 1 / shape.stiffness, shape.shift, ...slopes];
  return shape.family === "exponential" ? [1, shape.rate, shape.offset, ...slopes] : [2, shape.rate, 0, ...slopes];
}

/**
 * A point x = (w, b, c) of the smooth function c + E v(M·w + y·b − c), with its derivatives. Only a shifted risk has
 * the c. A piecewise-linear v is smoothed by a proximal term on its slopes, of some stiffness around each row's centre.
 */
export class Position {
  /** The length of x. */
  readonly size: number;
  /** The columns of b and c, as far as they exist. */
  readonly offsets: Address[] = [];
  readonly x: Address;
  readonly gradient: Address;
  /** A change of x, for `advance`. */
  readonly direction: Address;
  /** p·v′ and p·v″ of each row. */
  readonly dual: Address;
  readonly curvature: Address;
  private readonly separable: Separable;
  private readonly rows: Record<"p" | "losses" | "image" | "centres" | "counted", Address>;
  private readonly loss: Address;
  private readonly sums: Address;

  constructor(readonly problem: Problem) {
    const { workspace, matrix, goal, y } = problem;
    this.separable = goal.risk.separable as Separable;
    const { loss, shifted } = this.separable;
    const filled = (value: number) => {
      const address = workspace.vector(matrix.rows);
      if (value !== 0) workspace.view(address, matrix.rows).fill(value);
      return address;
    };
    if (goal.intercept) this.offsets.push(workspace.store(y));
    if (shifted) this.offsets.push(filled(-1));
    this.size = matrix.cols + this.offsets.length;
    [this.x, this.gradient, this.direction] = [0, 1, 2].map(() => workspace.vector(this.size));
    [this.dual, this.curvature] = [filled(0), filled(0)];
    this.rows = {
      p: workspace.store(problem.p),
      losses: filled(0),
      image: filled(0),
      centres: loss.shape.family === "quadratic" ? filled(loss.shape.centre) : 0,
      counted: loss.kinks ? filled(0) : 0,
    };
    this.loss = workspace.store(parametersOf(loss));
    this.sums = workspace.vector(2);
  }

  get point(): Point {
    const { workspace, matrix, goal } = this.problem;
    const b = goal.intercept ? workspace.f64[this.x / 8 + matrix.cols] : 0;
    return { w: workspace.read(this.x, matrix.cols), b };
  }

  get value(): number {
    const { centres, p, losses } = this.rows;
    const { workspace, matrix } = this.problem;
    return this.shiftOf(this.x) + workspace.simd.lossMean(this.loss, centres, p, losses, matrix.rows);
  }

  /** Goes to a point, with the best c for it. Call `differentiate` or `smoothAround` next. */
  moveTo({ w, b }: Point): void {
    const { workspace, matrix, goal, p } = this.problem;
    const { loss, shifted } = this.separable;
    const x = workspace.view(this.x, this.size).fill(0);
    x.set(w);
    if (goal.intercept) x[matrix.cols] = b;
    if (x.some(Boolean)) this.multiply(this.x, this.rows.losses);
    else workspace.simd.clear(this.rows.losses, matrix.rows);
    if (!shifted) return;
    const losses = workspace.view(this.rows.losses, matrix.rows);
    const shift = loss.bestShift?.(losses, p) ?? dot(losses, p);
    x[this.size - 1] = shift;
    for (let i = 0; i < losses.length; i++) losses[i] -= shift;
  }

  /** Smooths a piecewise-linear loss around a λ. */
  smoothAround(dual: Float64Array, stiffness: number): void {
    const { workspace, p } = this.problem;
    const centres = workspace.view(this.rows.centres, p.length);
    for (let i = 0; i < p.length; i++) centres[i] = dual[i] / p[i];
    workspace.f64[this.loss / 8 + 1] = 1 / stiffness;
    this.differentiate();
  }

  /** stiffness·E(s − centre)²/2 at the smoothed slopes s, and E(v(z) + v*(s) − s·z) for the piecewise-linear v itself. */
  smoothingError(): { proximalTerm: number; lossGap: number } {
    const { workspace, matrix } = this.problem;
    const { centres, p, losses } = this.rows;
    workspace.simd.smoothingError(this.sums, this.loss, centres, p, losses, matrix.rows);
    const [proximalTerm, lossGap] = workspace.view(this.sums, 2);
    return { proximalTerm, lossGap };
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

  differentiate(): void {
    this.derivativesAt(0);
    this.updateGradient();
  }

  /**
   * Moves along `direction` to near the minimum of the function plus slope·t + bend·t²/2, for t up to `longest`.
   * Returns t, and the fall that the initial slope promises for t = 1.
   */
  advance(slope: number, bend: number, longest: number): { step: number; promise: number } {
    const { workspace, matrix } = this.problem;
    const { simd } = workspace;
    const { losses, image } = this.rows;
    const promise = -slope - simd.dot(this.gradient, this.direction, this.size);
    if (!(promise > 0 && promise < Infinity)) return { step: 0, promise: 0 };
    this.multiply(this.direction, image);
    const constant = slope + this.shiftOf(this.direction);
    let [low, high, step, previous] = [0, Infinity, 1, Infinity];
    for (let round = 0; ; round++) {
      const [first, second] = this.derivativesAt(step);
      const rise = first + constant + bend * step;
      if (Math.abs(rise) <= 0.1 * promise || (rise < 0 && step >= longest) || round === 60) break;
      if (rise < 0) low = step;
      else high = step;
      const guess = step - rise / (second + bend);
      // Newton's guess is trusted while it converges quickly, which on the steep side of an exponential it does not.
      const trusted = guess > low && guess < Math.min(high, 10 * step) && Math.abs(guess - step) < previous / 2;
      const next = trusted ? guess : high === Infinity ? 4 * step : low > 0 ? Math.sqrt(low * high) : high / 8;
      [previous, step] = [Math.abs(next - step), Math.min(next, longest)];
    }
    simd.combine(this.x, 1, this.x, step, this.direction, this.size);
    simd.combine(losses, 1, losses, step, image, matrix.rows);
    this.updateGradient();
    return { step, promise };
  }

  /** Call it after writing to x. */
  refresh(): void {
    this.multiply(this.x, this.rows.losses);
    this.differentiate();
  }

  /** out = the losses less c, at the given x. */
  multiply(x: Address, out: Address): void {
    this.problem.matrix.multiply(x, out);
    this.addOffsets(x, out);
  }

  addOffsets(x: Address, out: Address): void {
    const { workspace, matrix } = this.problem;
    for (const [k, column] of this.offsets.entries())
      workspace.simd.combine(out, 1, out, workspace.f64[x / 8 + matrix.cols + k], column, matrix.rows);
  }

  /** Sets the entries of `out` for b and c to their columns' products with u. */
  setOffsetProducts(u: Address, out: Address): void {
    const { workspace, matrix } = this.problem;
    for (const [k, column] of this.offsets.entries())
      workspace.f64[out / 8 + matrix.cols + k] = workspace.simd.dot(column, u, matrix.rows);
  }

  private shiftOf(x: Address): number {
    return this.separable.shifted ? this.problem.workspace.f64[x / 8 + this.size - 1] : 0;
  }

  private derivativesAt(step: number): Float64Array {
    const { workspace, matrix } = this.problem;
    const { centres, p, losses, image } = this.rows;
    const { sums, loss, dual, curvature } = this;
    workspace.simd.lossDerivatives(sums, loss, centres, p, losses, image, step, dual, curvature, matrix.rows);
    return workspace.view(sums, 2);
  }

  private updateGradient(): void {
    const { workspace, matrix } = this.problem;
    const { simd } = workspace;
    const { counted } = this.rows;
    if (counted) {
      // Most slopes of a piecewise-linear loss stay as they were, and their rows are skipped.
      simd.combine(counted, 1, this.dual, -1, counted, matrix.rows);
      matrix.addTransposed(counted, this.gradient);
      simd.copy(counted, this.dual, matrix.rows);
    } else {
      simd.clear(this.gradient, this.size);
      matrix.addTransposed(this.dual, this.gradient);
    }
    this.setOffsetProducts(this.dual, this.gradient);
    if (this.separable.shifted) workspace.f64[this.gradient / 8 + this.size - 1] += 1;
  }
}
