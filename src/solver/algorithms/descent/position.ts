import type { Evaluation } from "../../../certificate/linear.js";
import { dot, scaled } from "../../../linalg/arrays.js";
import { Vector } from "../../../linalg/vector.js";
import { padded } from "../../../linalg/workspace.js";
import { lossesAt, setGradient } from "../../../problem/evaluate.js";
import type { Point, Problem } from "../../../problem/problem.js";
import { isLeastSquares, separableOf } from "../../../problem/problem.js";
import type { Start } from "../../algorithm.js";
import type { RowLosses } from "./row-losses.js";
import { rowLossesOf } from "./row-losses.js";

/** Entries of the matrix that stay in cache between its two products. */
const CHUNK = 20_000;

/** A point x = (w, b, c) of the smooth function c + F(z − c), with its gradient. Only a separable OCE has the c. */
export class Position {
  readonly x: Vector;
  /** A change of x, for `advance`. */
  readonly direction: Vector;
  /** The columns of b and c, as far as they exist. Each has an entry of x for every output. */
  readonly freeColumns: Vector[] = [];
  readonly losses: RowLosses;
  private readonly hasShift: boolean;
  private readonly offset?: Vector;
  /** For a piecewise-linear loss, the λ that the gradient holds. */
  private readonly counted?: Vector;
  private readonly slopes: Vector;
  /** x has moved since the gradient was taken. */
  private isStale = false;
  /** The length of the last move, as a multiple of its direction. */
  lastStep = 1;
  /** If set, the end of a step that may be the last is evaluated by this, which spares the step a pass of its own. */
  offer?: (point: Point) => Evaluation;
  /** What it gave for x. */
  objective?: number;

  /** Starts with the best c for the point. Call `refresh` next. */
  constructor(
    readonly problem: Problem,
    start: Start,
    isWarm = false,
  ) {
    const { workspace, matrix, intercept, offset, outputs, p } = problem;
    this.losses = rowLossesOf(problem, start, isWarm);
    const separable = this.losses.coupled ? undefined : separableOf(problem);
    this.hasShift = separable?.oce === true;
    this.offset = offset && Vector.of(workspace, offset);
    if (intercept) this.freeColumns.push(Vector.of(workspace, intercept));
    if (this.hasShift) this.freeColumns.push(Vector.zeros(workspace, p.length).fill(-1));
    [this.x, this.slopes, this.direction] = Vector.several(
      workspace,
      3,
      matrix.cols + outputs * this.freeColumns.length,
    );
    if (separable?.loss.kinks) this.counted = Vector.zeros(workspace, matrix.rows);

    this.x.assign(start.w);
    if (intercept) this.freePart(this.x).assign(start.b);
    if (this.hasShift) this.x.set(this.x.length - 1, (separable?.loss.bestShift ?? dot)(lossesAt(problem, start), p));
  }

  get point(): Point {
    const { intercept, outputs, matrix } = this.problem;
    return {
      w: this.weightsOf(this.x).read(),
      b: intercept ? this.x.part(matrix.cols, outputs).read() : new Float64Array(outputs),
    };
  }

  get gradient(): Vector {
    if (this.isStale) this.updateGradient();
    return this.slopes;
  }

  /** Its entries for b and c, which take no pass over the data. */
  get freeGradient(): Vector {
    return this.freePart(this.slopes);
  }

  get value(): number {
    return this.shiftOf(this.x) + this.losses.value;
  }

  /** The entries for w of a vector like x, and those for b and c. */
  weightsOf(x: Vector): Vector {
    return x.part(0, this.problem.matrix.cols);
  }

  freePart(x: Vector): Vector {
    return x.part(this.problem.matrix.cols);
  }

  /** γ(w) + γ*(Gλ) − w·Gλ, which is the duality gap if b and c are at their best, and γ(w). */
  termGap(): { gap: number; regularizer: number } {
    const { regularizer } = this.problem;
    const [weights, slopes] = [this.weightsOf(this.x), this.weightsOf(this.gradient)];
    const given = weights.values;
    const { w } = regularizer.feasible(given);
    // Norms are absolute, so only signs tell the gradient from Gλ.
    const { value, share } = regularizer.conjugate(regularizer.signs ? scaled(slopes.values, -1) : slopes.values);
    const own = regularizer.value(w);
    const product = w === given ? weights.dot(slopes) : dot(w, slopes.values);
    return { gap: Math.abs(own + value + share * product), regularizer: own };
  }

  /** Call it after writing to x, with whatever is known of the point. */
  refresh({ z, correlations }: Pick<Start, "z" | "correlations"> = {}): void {
    const { losses, problem } = this;
    if (z?.length !== losses.z.length || this.hasShift) this.pass(this.x, losses.z, 0, true);
    else {
      losses.z.assign(z);
      losses.differentiate(0);
      // The gradient of least squares is linear in the point, so it is extrapolated as exactly as z is.
      if (correlations?.length === problem.matrix.cols && isLeastSquares(problem)) {
        this.weightsOf(this.slopes).assign(correlations).scale(-1);
        this.finishGradient();
      } else this.updateGradient();
    }
  }

  /** Call it after changing the smoothing. */
  differentiate(): void {
    this.losses.differentiate(0);
    this.deferGradient();
  }

  /**
   * Moves along `direction` to near the minimum of the function plus slope·t + curvature·t²/2, for t up to `longest`.
   * Returns t, and the decrease that the initial slope predicts for t = 1. After a step that `mayBeLast`, the
   * gradient is taken only on request.
   */
  advance(slope: number, curvature: number, longest: number, mayBeLast = false): { step: number; decrease: number } {
    const { losses, direction } = this;
    const movesWeights = this.weightsOf(direction).countNonzeros() > 0;
    const decrease =
      -slope - (movesWeights ? this.gradient.dot(direction) : this.freeGradient.dot(this.freePart(direction)));
    if (!(decrease > 0 && decrease < Infinity)) return { step: 0, decrease: 0 };
    // A whole step tends to follow a whole step, and its gradient then comes with the same pass.
    const isDeferred = mayBeLast || !movesWeights;
    const hopeful = !isDeferred && this.lastStep === 1 && !this.counted && !losses.coupled;
    const evaluation = mayBeLast && !this.hasShift ? this.offerStep() : undefined;
    if (!evaluation && !movesWeights) this.addFreeColumns(this.freePart(direction), losses.change.fill(0));
    let first = evaluation || !movesWeights ? losses.differentiate(1) : this.pass(direction, losses.change, 1, hopeful);
    let step = 1;
    for (let round = 0, low = 0, high = Infinity, previous = Infinity; round < 60; round++) {
      const rise = first + slope + this.shiftOf(direction) + curvature * step;
      if (Math.abs(rise) <= 0.1 * decrease || (rise < 0 && step >= longest)) break;
      if (rise < 0) low = step;
      else high = step;
      const guess = step - rise / (losses.secondDerivative() + curvature);
      // Newton's guess is trusted while it converges quickly, which on the steep side of an exponential it does not.
      const trusted = guess > low && guess < Math.min(high, 10 * step) && Math.abs(guess - step) < previous / 2;
      const next = trusted ? guess : high === Infinity ? 4 * step : low > 0 ? Math.sqrt(low * high) : high / 8;
      [previous, step] = [Math.abs(next - step), Math.min(next, longest)];
      first = losses.differentiate(step);
    }
    this.x.add(step, direction);
    losses.z.add(step, losses.change);
    if (isDeferred) this.deferGradient();
    else if (!hopeful || step !== 1) this.updateGradient();
    [this.lastStep, this.objective] = [step, step === 1 ? evaluation?.objective : undefined];
    return { step, decrease };
  }

  /** Adds what the entries for b and c contribute to z, on all rows or on `count` of them. */
  addFreeColumns(free: Vector, z: Vector, from = 0, count = z.length): void {
    const { outputs, workspace } = this.problem;
    for (const [k, column] of this.freeColumns.entries())
      if (outputs === 1) z.part(from, count).add(free.get(k), column.part(from, count));
      else workspace.simd.addOuter(z.address, column.address, free.address, outputs, column.length);
  }

  /** Sets the entries for b and c to their columns' products with u. */
  setFreeProducts(u: Vector, free: Vector): void {
    const { outputs, workspace } = this.problem;
    for (const [k, column] of this.freeColumns.entries())
      if (outputs === 1) free.set(k, column.dot(u));
      else workspace.simd.sumRows(free.address, column.address, u.address, outputs, column.length);
  }

  /** Offers the end of a whole step, and takes the change of z from its evaluation. */
  private offerStep(): Evaluation | undefined {
    const { offer, problem, losses } = this;
    if (!offer) return undefined;
    // The certificate copies the point before it allocates, so views will do.
    const evaluation = problem.workspace.scoped(() => {
      const { values } = this.x.copy().add(1, this.direction);
      return offer({ w: values, b: values.subarray(problem.matrix.cols) });
    });
    losses.change.assign(evaluation.z).add(-1, losses.z);
    return evaluation;
  }

  private shiftOf(x: Vector): number {
    return this.hasShift ? x.get(x.length - 1) : 0;
  }

  /** Writes the z of x to `image`, and differentiates at the step, reading the matrix from memory only once if it can. */
  private pass(x: Vector, image: Vector, step: number, withGradient: boolean): number {
    const { matrix } = this.problem;
    const { rows, entries } = matrix;
    const chunk = this.losses.coupled || matrix.byColumns ? rows : padded((CHUNK * rows) / (entries + 1), 4);
    const free = this.freePart(x);
    if (withGradient && !this.counted) this.slopes.fill(0);
    let slope = 0;
    for (let from = 0; from < rows; from += chunk) {
      const count = Math.min(chunk, rows - from);
      this.addFreeColumns(free, image.setProduct(matrix, x, from, count), from, count);
      if (this.offset && x === this.x) image.part(from, count).add(1, this.offset.part(from, count));
      slope += this.losses.differentiate(step, from, count);
      if (withGradient) this.addToGradient(from, count);
    }
    if (withGradient) this.finishGradient();
    return slope;
  }

  private deferGradient(): void {
    this.finishGradient();
    this.isStale = true;
  }

  private updateGradient(): void {
    if (!this.counted) this.slopes.fill(0);
    this.addToGradient(0, this.problem.matrix.rows);
    this.finishGradient();
  }

  private addToGradient(from: number, count: number): void {
    const { dual } = this.losses;
    if (!this.counted && count === dual.length)
      return void setGradient(this.problem, dual, this.weightsOf(this.slopes), this.x);
    // Most slopes of a piecewise-linear loss stay as they were, and their rows are skipped.
    const counted = this.counted?.part(from, count);
    counted?.combine(1, dual.part(from, count), -1, counted);
    this.slopes.addTransposedProduct(this.problem.matrix, this.counted ?? dual, from, count);
    counted?.assign(dual.part(from, count));
  }

  private finishGradient(): void {
    const { slopes: gradient } = this;
    this.isStale = false;
    this.setFreeProducts(this.losses.dual, this.freePart(gradient));
    if (this.hasShift) gradient.set(gradient.length - 1, gradient.get(gradient.length - 1) + 1);
  }
}
