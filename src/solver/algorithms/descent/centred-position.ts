import type { ProximalMap } from "../../../catalogue/types.js";
import { largest } from "../../../linalg/arrays.js";
import type { Address } from "../../../linalg/workspace.js";
import { correlations } from "../../../problem/evaluate.js";
import type { Point } from "../../../problem/problem.js";
import type { Position } from "./position.js";

/**
 * A position in the coordinates (w, b − means·w, c), for first-order steps: the columns' means would otherwise be by far
 * the stiffest direction.
 */
export class CentredPosition {
  /** How much longer the steps of b and c are than those of w. */
  readonly freeScale: number;
  private readonly shrink: ProximalMap;
  private readonly means?: Address;

  constructor(private readonly position: Position) {
    const { problem } = position;
    const { workspace, regularizer, matrix, intercept, p, columnNorms } = problem;
    this.shrink = regularizer.proximalMap(workspace, matrix.cols);
    this.freeScale = largest(columnNorms) ** 2 || 1;
    if (intercept)
      this.means = workspace.store(
        correlations(
          problem,
          p.map((mass, i) => mass * intercept[i]),
        ),
      );
  }

  /** A new vector that holds the position. */
  store(): Address {
    const { x, size, problem } = this.position;
    const copy = problem.workspace.store(problem.workspace.read(x, size));
    this.shiftIntercept(copy, -1);
    return copy;
  }

  pointAt(x: Address): Point {
    this.place(x);
    return this.position.point;
  }

  /** Moves the position to x, and writes the gradient there. */
  moveTo(x: Address, gradient: Address): void {
    const { position } = this;
    this.place(x);
    position.refresh();
    position.problem.workspace.simd.copy(gradient, position.gradient, position.size);
    this.centreGradient(gradient);
  }

  /** out = the proximal gradient step of the given length from x. */
  stepFrom(x: Address, gradient: Address, step: number, out: Address): void {
    const { size, problem } = this.position;
    const { simd } = problem.workspace;
    const { cols } = problem.matrix;
    const at = 8 * cols;
    simd.clear(out + at, size - cols);
    simd.combine(out, 1, x, -step, gradient, cols);
    this.shrink(out, step);
    simd.combine(out + at, 1, x + at, -step * this.freeScale, gradient + at, size - cols);
  }

  /** The inner product in which those steps are the steepest. */
  inner(a: Address, b: Address): number {
    const { size, problem } = this.position;
    const { simd } = problem.workspace;
    const { cols } = problem.matrix;
    return simd.dot(a, b, cols) + simd.dot(a + 8 * cols, b + 8 * cols, size - cols) / this.freeScale;
  }

  /** Replaces x, which must have the length 1, by the steepest direction of E L²/2 there. Returns that one's length. */
  amplify(x: Address): number {
    const { position } = this;
    const { workspace, matrix, p } = position.problem;
    const { simd } = workspace;
    workspace.scoped(() => {
      const [image, masses] = [workspace.vector(matrix.rows), workspace.store(p)];
      this.shiftIntercept(x, 1);
      matrix.multiply(x, image);
      position.addFreeColumns(x, image);
      simd.multiplyElements(image, image, masses, matrix.rows);
      simd.clear(x, position.size);
      matrix.addTransposed(image, x);
      position.setFreeProducts(image, x);
    });
    this.centreGradient(x);
    simd.scale(x + 8 * matrix.cols, this.freeScale, x + 8 * matrix.cols, position.size - matrix.cols);
    return Math.sqrt(this.inner(x, x));
  }

  private place(x: Address): void {
    const { position } = this;
    position.problem.workspace.simd.copy(position.x, x, position.size);
    this.shiftIntercept(position.x, 1);
  }

  private shiftIntercept(x: Address, sign: number): void {
    const { workspace, matrix } = this.position.problem;
    if (this.means) workspace.f64[x / 8 + matrix.cols] += sign * workspace.simd.dot(this.means, x, matrix.cols);
  }

  private centreGradient(gradient: Address): void {
    const { workspace, matrix } = this.position.problem;
    const ofIntercept = workspace.f64[gradient / 8 + matrix.cols];
    if (this.means) workspace.simd.combine(gradient, 1, gradient, ofIntercept, this.means, matrix.cols);
  }
}
