// Vectors and matrices with an entry for each pair of a row from one list and a row from another. The second runs fastest.

import { DenseMatrix } from "./dense.js";
import type { Aggregation, Matrix } from "./matrix.js";
import { type Steps, WORK_PER_STEP } from "./steps.js";
import type { SymmetricMatrix } from "./symmetric.js";
import { Vector } from "./vector.js";
import type { Address, Workspace } from "./workspace.js";

export function pairProducts(first: Float64Array, second: Float64Array): Float64Array {
  const products = new Float64Array(first.length * second.length);
  for (let i = 0, at = 0; i < first.length; i++)
    for (let j = 0; j < second.length; j++) products[at++] = first[i] * second[j];
  return products;
}

/** z_i + z_j, for as many pairs as `out` holds, from the given one on. */
export function pairSums(
  z: Float64Array,
  first: Int32Array,
  second: Int32Array,
  out: Float64Array = new Float64Array(first.length * second.length),
  from = 0,
): Float64Array {
  for (let at = 0, i = Math.floor(from / second.length), j = from % second.length; at < out.length; i++, j = 0)
    for (const own = z[first[i]]; j < second.length && at < out.length; j++) out[at++] = own + z[second[j]];
  return out;
}

/** The transpose of `pairSums`: for each of so many rows, the sum over its pairs. */
export function foldPairs(
  u: Float64Array,
  first: Int32Array,
  second: Int32Array,
  rows: number,
  from = 0,
): Float64Array {
  const sums = new Float64Array(rows);
  for (let at = 0, i = Math.floor(from / second.length), j = from % second.length; at < u.length; i++, j = 0) {
    let total = 0;
    for (; j < second.length && at < u.length; j++, at++) {
      total += u[at];
      sums[second[j]] += u[at];
    }
    sums[first[i]] += total;
  }
  return sums;
}

/** The matrix whose rows are the sums of two rows of another. They are never stored. */
export class PairMatrix implements Matrix {
  readonly rows: number;
  readonly cols: number;
  readonly entries: number;

  constructor(
    private readonly workspace: Workspace,
    private readonly base: Matrix,
    private readonly first: Int32Array,
    private readonly second: Int32Array,
  ) {
    this.rows = first.length * second.length;
    this.cols = base.cols;
    this.entries = base.entries + 4 * this.rows;
  }

  multiply(v: Address, out: Address, from = 0, count = this.rows): void {
    const { workspace, base } = this;
    workspace.scoped(() => {
      const image = Vector.zeros(workspace, base.rows);
      base.multiply(v, image.address);
      pairSums(image.values, this.first, this.second, workspace.view(out + 8 * from, count), from);
    });
  }

  addTransposed(u: Address, out: Address, from = 0, count = this.rows): void {
    const { workspace, base } = this;
    const sums = foldPairs(workspace.view(u + 8 * from, count), this.first, this.second, base.rows, from);
    workspace.scoped(() => base.addTransposed(workspace.store(sums), out));
  }

  *addColumnGram(weights: Address, out: SymmetricMatrix): Steps {
    const { workspace, cols } = this;
    const [factors, product] = [new Vector(workspace, weights, this.rows), Vector.zeros(workspace, cols)];
    for (const [j, column] of this.columns()) {
      product.fill(0).addTransposedProduct(this, column.multiply(factors));
      new Vector(workspace, out.at(j, 0), j + 1).add(1, product);
      if ((j + 1) % Math.ceil(WORK_PER_STEP / (4 * this.entries)) === 0) yield;
    }
    workspace.top = product.address;
  }

  rowSquares(weights: Address, out: Address): void {
    const { workspace } = this;
    const squares = new Vector(workspace, out, this.rows).fill(0);
    for (const [j, column] of this.columns()) squares.add(workspace.f64[weights / 8 + j], column.multiply(column));
  }

  aggregate({ count, groups, shares }: Aggregation): Matrix {
    const { workspace } = this;
    const merged = DenseMatrix.zeros(workspace, count, this.cols);
    const { stride } = merged;
    for (const [j, { values }] of this.columns()) {
      const out = workspace.view(merged.address, count * stride);
      for (let k = 0; k < values.length; k++) if (groups[k] >= 0) out[groups[k] * stride + j] += shares[k] * values[k];
    }
    return merged;
  }

  select(columns: Int32Array): Matrix {
    return new PairMatrix(this.workspace, this.base.select(columns), this.first, this.second);
  }

  /** Each column in turn, in one vector that may be overwritten. */
  private *columns(): Generator<[number, Vector]> {
    const { workspace } = this;
    const [unit, column] = [Vector.zeros(workspace, this.cols), Vector.zeros(workspace, this.rows)];
    for (let j = 0; j < this.cols; j++) {
      unit.fill(0).set(j, 1);
      yield [j, column.setProduct(this, unit)];
    }
    workspace.top = unit.address;
  }
}
