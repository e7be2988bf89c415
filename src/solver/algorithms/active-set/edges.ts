// The inverse of the active constraints, kept as one direction for each: direction k changes constraint k by 1 and
// leaves the others alone. A slot without a constraint is free, and its direction leaves all constraints alone.

import { DenseMatrix } from "../../../linalg/dense.js";
import { Vector } from "../../../linalg/vector.js";
import type { Workspace } from "../../../linalg/workspace.js";

export const FREE = -1;

export class Edges {
  /** The constraint in each slot, or FREE. */
  readonly slots: Int32Array;
  private readonly directions: DenseMatrix;
  /** The rows of `directions`. */
  private readonly edges: Vector[];
  private readonly metric: Vector;
  private readonly products: Vector;
  private readonly scratch: Vector;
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
    this.edges = Array.from(metric, (_, k) => this.directions.rowVector(k));
    this.metric = Vector.of(workspace, metric);
    this.products = Vector.zeros(workspace, size);
    this.scratch = Vector.zeros(workspace, size);
    [this.free, this.steps] = [new Int32Array(size), new Float64Array(size)];
    this.factor = new Float64Array(size * size);
    for (let k = 0; k < size; k++) this.edges[k].set(k, units[k]);
  }

  /** out[k] = direction k · vector */
  project(vector: Vector, out: Vector): void {
    out.setProduct(this.directions, vector);
  }

  /** Puts a constraint with the given row into a free slot, and returns that slot; −1 if the others imply it. */
  add(constraint: number, row: Vector, leastPivot: number): number {
    const { slots, directions, products } = this;
    this.project(row, products);
    let [slot, pivot] = [-1, leastPivot];
    for (let k = 0; k < slots.length; k++)
      if (slots[k] === FREE && Math.abs(products.get(k)) > pivot) {
        slot = k;
        pivot = Math.abs(products.get(k));
      }
    if (slot < 0) return slot;
    const edge = this.edges[slot].scale(1 / products.get(slot));
    products.set(slot, 0);
    this.workspace.simd.subtractOuter(
      directions.address,
      products.address,
      edge.address,
      slots.length,
      directions.stride,
    );
    slots[slot] = constraint;
    return slot;
  }

  /** direction k += factor · direction `other` */
  addMultiple(k: number, factor: number, other: number): void {
    this.edges[k].add(factor, this.edges[other]);
  }

  length(k: number): number {
    const { address, length } = this.edges[k];
    return Math.sqrt(this.workspace.simd.weightedSquares(address, this.metric.address, length));
  }

  /** Frees a slot, and gives its direction the length of the others, so that pivots stay comparable. */
  release(slot: number): void {
    this.edges[slot].scale(1 / this.length(slot));
    this.slots[slot] = FREE;
  }

  /** Newton's step along the free directions, with the metric as the Hessian. */
  descend(gradient: Vector, out: Vector): void {
    const { slots, directions, edges, metric, factor, free, steps, products, scratch } = this;
    const size = slots.length;
    let count = 0;
    for (let k = 0; k < size; k++) if (slots[k] === FREE) free[count++] = k;
    if (count === 1) {
      // At a vertex that has just been left, which is nearly every step of a linear program.
      const edge = edges[free[0]];
      return void out.scale(-gradient.dot(edge) / this.length(free[0]) ** 2, edge);
    }
    // Cholesky's factor of the reduced Hessian, row by row, with the forward solve along the way.
    for (let i = 0; i < count; i++) {
      steps[i] = -gradient.dot(edges[free[i]]);
      products.setProduct(directions, scratch.multiply(metric, edges[free[i]]), free[0], free[i] + 1 - free[0]);
      for (let j = 0; j <= i; j++) {
        const entry = products.get(free[j]);
        let rest = entry;
        for (let k = 0; k < j; k++) rest -= factor[i * size + k] * factor[j * size + k];
        factor[i * size + j] = j < i ? rest / factor[j * size + j] : Math.sqrt(Math.max(rest, 1e-14 * entry));
        if (j < i) steps[i] -= factor[i * size + j] * steps[j];
      }
      steps[i] /= factor[i * size + i];
    }
    out.fill(0);
    for (let i = count - 1; i >= 0; i--) {
      steps[i] /= factor[i * size + i];
      for (let j = 0; j < i; j++) steps[j] -= factor[i * size + j] * steps[i];
      out.add(steps[i], edges[free[i]]);
    }
  }
}
