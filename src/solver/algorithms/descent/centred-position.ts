import type { ProximalMap } from "../../../catalogue/types.js";
import { largest } from "../../../linalg/arrays.js";
import { Vector } from "../../../linalg/vector.js";
import { correlations } from "../../../problem/evaluate.js";
import type { Position } from "./position.js";

/**
 * A position in the coordinates (w, b − means·w, c), for first-order steps: the columns' means would otherwise be by far
 * the stiffest direction.
 */
export class CentredPosition {
  /** How much longer the steps of b and c are than those of w. */
  readonly freeScale: number;
  private readonly shrink: ProximalMap;
  /** For each output, the means of its columns. */
  private readonly means: Vector[] = [];

  constructor(private readonly position: Position) {
    const { problem } = position;
    const { workspace, regularizer, matrix, intercept, outputs, p, columnNorms } = problem;
    this.shrink = regularizer.proximalMap(workspace, matrix.cols);
    this.freeScale = largest(columnNorms) ** 2 || 1;
    if (!intercept) return;
    const masses = new Float64Array(matrix.rows).map(
      (_, at) => p[Math.floor(at / outputs)] * intercept[Math.floor(at / outputs)],
    );
    const [means, width] = [Vector.of(workspace, correlations(problem, masses)), matrix.cols / outputs];
    this.means = Array.from({ length: outputs }, (_, k) => means.part(k * width, width));
  }

  /** A new vector that holds the position. */
  store(): Vector {
    return this.shiftIntercepts(this.position.x.copy(), -1);
  }

  /** Moves the position to x, and writes the gradient there. */
  moveTo(x: Vector, gradient: Vector): void {
    const { position } = this;
    this.shiftIntercepts(position.x.assign(x), 1);
    position.refresh();
    this.centreGradient(gradient.assign(position.gradient));
  }

  /** out = the proximal gradient step of the given length from x. */
  stepFrom(x: Vector, gradient: Vector, step: number, out: Vector): void {
    const { position } = this;
    const free = position.freePart(out).fill(0);
    this.shrink(position.weightsOf(out).combine(1, x, -step, gradient).address, step);
    free.combine(1, position.freePart(x), -step * this.freeScale, position.freePart(gradient));
  }

  /** The inner product in which those steps are the steepest. */
  inner(a: Vector, b: Vector): number {
    const { position } = this;
    return position.weightsOf(a).dot(b) + position.freePart(a).dot(position.freePart(b)) / this.freeScale;
  }

  private shiftIntercepts(x: Vector, sign: number): Vector {
    const free = this.position.freePart(x);
    for (const [k, means] of this.means.entries())
      free.set(k, free.get(k) + sign * means.dot(x.part(k * means.length)));
    return x;
  }

  /** Takes a gradient by the position's x to these coordinates. */
  centreGradient(gradient: Vector): void {
    const free = this.position.freePart(gradient);
    for (const [k, means] of this.means.entries())
      gradient.part(k * means.length, means.length).add(free.get(k), means);
  }
}
