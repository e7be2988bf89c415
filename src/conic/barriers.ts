import { Vector } from "../linalg/vector.js";
import type { Operator } from "./operator.js";
import { broadcast, Tape, times, vector } from "./tape.js";

/** The share of the losses' barriers that stays evenly spread. */
const EVEN_SHARE = 0.1;
/** With fewer losses the weights would follow chance. */
const LEAST_ROWS = 200;

/**
 * Each row's weight in the barrier. With equal weights, a kink is rounded only over the width of the gap, while the
 * point is the root of the gap from the optimum, so on many rows every step is cut short by one that must cross. As in
 * Lee and Sidford's path, the weight therefore goes to the losses that carry the curvature.
 */
export class Barriers {
  /** The weights before any is moved. Call `reset` after writing them. */
  readonly even: Vector;
  readonly weights: Vector;
  /** The weight of τ, and of all rows with it. */
  tau = 1;
  total = 1;
  private readonly moves: boolean;
  private readonly shares: Vector;
  private readonly scale: Vector;
  private readonly spreading: Tape;

  constructor(private readonly operator: Operator) {
    const { workspace, layout, matrix, blocks } = operator;
    [this.even, this.weights] = [Vector.zeros(workspace, layout.rowCount), Vector.zeros(workspace, layout.rowCount)];
    [this.shares, this.scale] = [Vector.zeros(workspace, matrix.rows), Vector.zeros(workspace, 1)];
    this.spreading = new Tape(workspace);
    this.moves = matrix.rows >= LEAST_ROWS && operator.usesImage && layout.outputs === 1;
    for (const block of blocks.filter(({ side }) => this.moves && side === "loss")) {
      const share = times(block.ofSide(this.spreading, this.shares.address), broadcast(this.scale.address));
      for (const { offset } of block.allRows) {
        const even = vector(this.even.addressOf(offset));
        this.spreading.assign(this.weights.addressOf(offset), block.size, [
          times(even, share),
          { ...even, scale: EVEN_SHARE },
        ]);
      }
    }
    this.spreading.seal();
  }

  reset(tau: number): void {
    this.tau = tau;
    this.total = this.weights.assign(this.even).sumOfMagnitudes() + tau;
  }

  /** Weighs each loss's rows by the root of its curvature. */
  follow(curvature: Vector): void {
    const { workspace, matrix } = this.operator;
    if (!this.moves) return;
    const sum = workspace.simd.roots(this.shares.address, curvature.address, matrix.rows);
    if (!(sum > 0 && sum < Infinity)) return;
    this.scale.set(0, ((1 - EVEN_SHARE) * matrix.rows) / sum);
    this.spreading.run();
    this.total = this.weights.sumOfMagnitudes() + this.tau;
  }
}
