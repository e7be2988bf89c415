import type { Address } from "../linalg/workspace.js";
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
  readonly even: Address;
  readonly weights: Address;
  /** The weight of τ, and of all rows with it. */
  tau = 1;
  total = 1;
  private readonly moves: boolean;
  private readonly shares: Address;
  private readonly scale: Address;
  private readonly spreading: Tape;

  constructor(private readonly operator: Operator) {
    const { workspace, layout, matrix, blocks } = operator;
    [this.even, this.weights] = [workspace.vector(layout.rowCount), workspace.vector(layout.rowCount)];
    [this.shares, this.scale] = [workspace.vector(matrix.rows), workspace.vector(1)];
    this.spreading = new Tape(workspace);
    this.moves = matrix.rows >= LEAST_ROWS && operator.usesImage && layout.outputs === 1;
    for (const block of blocks.filter(({ side }) => this.moves && side === "loss")) {
      const share = times(block.ofSide(this.spreading, this.shares), broadcast(this.scale));
      for (const { offset } of block.allRows) {
        const even = vector(this.even + 8 * offset);
        this.spreading.assign(this.weights + 8 * offset, block.size, [
          times(even, share),
          { ...even, scale: EVEN_SHARE },
        ]);
      }
    }
    this.spreading.seal();
  }

  reset(tau: number): void {
    const { workspace, layout } = this.operator;
    workspace.simd.copy(this.weights, this.even, layout.rowCount);
    this.tau = tau;
    this.total = workspace.simd.sumOfMagnitudes(this.weights, layout.rowCount) + tau;
  }

  /** Weighs each loss's rows by the root of its curvature. */
  follow(curvature: Address): void {
    const { workspace, layout, matrix } = this.operator;
    if (!this.moves) return;
    const sum = workspace.simd.roots(this.shares, curvature, matrix.rows);
    if (!(sum > 0 && sum < Infinity)) return;
    workspace.f64[this.scale / 8] = ((1 - EVEN_SHARE) * matrix.rows) / sum;
    this.spreading.run();
    this.total = workspace.simd.sumOfMagnitudes(this.weights, layout.rowCount) + this.tau;
  }
}
