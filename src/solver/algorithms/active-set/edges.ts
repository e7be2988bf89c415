// The inverse of the active constraints, kept as one direction for each: direction k changes constraint k by 1 and
// leaves the others alone. A slot without a constraint is free, and its direction leaves all constraints alone.
import { DenseMatrix } from "../../../linalg/dense.js";
import type { Address, Workspace } from "../../../linalg/workspace.js";

export const FREE = -1;

export class Edges {
  /** The constraint in each slot, or FREE. */
  readonly slots: Int32Array;
  private readonly directions: DenseMatrix;
  private readonly metric: Address;
  private readonly products: Address;
  private readonly scratch: Address;
  private readonly factor: Float64Array;
  private readonly free: Int32Array;
  private readonly steps: Float64Array;

  /** `metric` has the squared length of a unit step in each variable, and `units` the first directions' lengths. */
  constructor(
    private readonly workspace: Workspace,
    metric: Float64Array,
    units: Float64Array,
  ) {
    const size = metric.length;
    this.slots = new Int32Array(size).fill(FREE);
    this.directions = DenseMatrix.zeros(workspace, size, size);
    this.metric = workspace.store(metric);
    this.products = workspace.vector(size);
    this.scratch = workspace.vector(size);
    [this.free, this.steps] = [new Int32Array(size), new Float64Array(size)];
    this.factor = new Float64Array(size * size);
    for (let k = 0; k < size; k++) workspace.f64[this.directions.row(k) / 8 + k] = units[k];
  }

  /** out[k] = direction k · vector */
  project(vector: Address, out: Address): void {
    this.directions.multiply(vector, out);
  }

  /** Puts a constraint with the given row into a free slot, and returns that slot; −1 if the others imply it. */
  add(constraint: number, row: Address, leastPivot: number): number {
    const { slots, directions } = this;
    const { f64, simd } = this.workspace;
    this.project(row, this.products);
    const products = this.products / 8;
    let [slot, pivot] = [-1, leastPivot];
    for (let k = 0; k < slots.length; k++)
      if (slots[k] === FREE && Math.abs(f64[products + k]) > pivot) {
        slot = k;
        pivot = Math.abs(f64[products + k]);
      }
    if (slot < 0) return slot;
    simd.scale(directions.row(slot), 1 / f64[products + slot], directions.row(slot), directions.stride);
    f64[products + slot] = 0;
    simd.subtractOuter(directions.address, this.products, directions.row(slot), slots.length, directions.stride);
    slots[slot] = constraint;
    return slot;
  }

  /** direction k += factor · direction `other` */
  lean(k: number, factor: number, other: number): void {
    const { directions } = this;
    this.workspace.simd.combine(
      directions.row(k),
      1,
      directions.row(k),
      factor,
      directions.row(other),
      directions.stride,
    );
  }

  length(k: number): number {
    const { directions, metric } = this;
    return Math.sqrt(this.workspace.simd.weightedSquares(directions.row(k), metric, directions.stride));
  }

  /** Frees a slot, and gives its direction the length of the others, so that pivots stay comparable. */
  release(slot: number): void {
    const row = this.directions.row(slot);
    this.workspace.simd.scale(row, 1 / this.length(slot), row, this.directions.stride);
    this.slots[slot] = FREE;
  }

  /** Newton's step along the free directions, with the metric as the Hessian. */
  descend(gradient: Address, out: Address): void {
    const { slots, directions, metric, factor, free, steps } = this;
    const { f64, simd } = this.workspace;
    const size = slots.length;
    let count = 0;
    for (let k = 0; k < size; k++) if (slots[k] === FREE) free[count++] = k;
    // Cholesky's factor of the reduced Hessian, row by row, with the forward solve along the way.
    for (let i = 0; i < count; i++) {
      steps[i] = -simd.dot(gradient, directions.row(free[i]), size);
      simd.multiplyElements(this.scratch, metric, directions.row(free[i]), size);
      directions.multiply(this.scratch, this.products, free[0], free[i] + 1 - free[0]);
      for (let j = 0; j <= i; j++) {
        const entry = f64[this.products / 8 + free[j]];
        let rest = entry;
        for (let k = 0; k < j; k++) rest -= factor[i * size + k] * factor[j * size + k];
        factor[i * size + j] = j < i ? rest / factor[j * size + j] : Math.sqrt(Math.max(rest, 1e-14 * entry));
        if (j < i) steps[i] -= factor[i * size + j] * steps[j];
      }
      steps[i] /= factor[i * size + i];
    }
    simd.clear(out, directions.stride);
    for (let i = count - 1; i >= 0; i--) {
      steps[i] /= factor[i * size + i];
      for (let j = 0; j < i; j++) steps[j] -= factor[i * size + j] * steps[i];
      simd.combine(out, 1, out, steps[i], directions.row(free[i]), directions.stride);
    }
  }
}
