import type { Matrix } from "./matrix.js";
import type { Address, Workspace } from "./workspace.js";

/** Doubles in a workspace. Each operation is one SIMD loop over this vector's length, and its operands may be this vector. */
export class Vector {
  constructor(
    readonly workspace: Workspace,
    /** For the loops of assembly/. */
    readonly address: Address,
    readonly length: number,
  ) {}

  static zeros(workspace: Workspace, length: number): Vector {
    return new Vector(workspace, workspace.vector(length), length);
  }

  static of(workspace: Workspace, values: ArrayLike<number>): Vector {
    return new Vector(workspace, workspace.store(values), values.length);
  }

  /** `count` vectors of zeros. */
  static several(workspace: Workspace, count: number, length: number): Vector[] {
    return Array.from({ length: count }, () => Vector.zeros(workspace, length));
  }

  /** A view of the entries, which lasts until the workspace next allocates. */
  get values(): Float64Array {
    return this.workspace.view(this.address, this.length);
  }

  /** The same memory as twice as many numbers in single precision. */
  get singles(): Float32Array {
    return new Float32Array(this.workspace.f64.buffer, this.address, 2 * this.length);
  }

  /** A copy that outlives the workspace. */
  read(): Float64Array {
    return this.workspace.read(this.address, this.length);
  }

  get(index: number): number {
    return this.workspace.f64[this.address / 8 + index];
  }

  set(index: number, value: number): void {
    this.workspace.f64[this.address / 8 + index] = value;
  }

  increase(index: number, amount: number): void {
    this.workspace.f64[this.address / 8 + index] += amount;
  }

  /** For the loops of assembly/. */
  addressOf(index: number): Address {
    return this.address + 8 * index;
  }

  /** Some of the same entries. */
  part(from: number, length = this.length - from): Vector {
    return new Vector(this.workspace, this.address + 8 * from, length);
  }

  /** A new vector with the same entries. */
  copy(): Vector {
    return Vector.zeros(this.workspace, this.length).assign(this);
  }

  assign(source: Vector | ArrayLike<number>): this {
    if (source instanceof Vector) this.workspace.simd.copy(this.address, source.address, this.length);
    else this.workspace.f64.set(source, this.address / 8);
    return this;
  }

  /** Takes every `step`-th entry of the source. */
  assignStrided(source: Vector, step: number): this {
    this.workspace.simd.copyStrided(this.address, 1, source.address, step, this.length);
    return this;
  }

  fill(value: number): this {
    if (value === 0) this.workspace.simd.clear(this.address, this.length);
    else this.values.fill(value);
    return this;
  }

  /** this = α·a */
  scale(alpha: number, a: Vector = this): this {
    this.workspace.simd.scale(this.address, alpha, a.address, this.length);
    return this;
  }

  /** this = α·a + β·b */
  combine(alpha: number, a: Vector, beta: number, b: Vector): this {
    this.workspace.simd.combine(this.address, alpha, a.address, beta, b.address, this.length);
    return this;
  }

  /** this += α·a */
  add(alpha: number, a: Vector): this {
    return this.combine(1, this, alpha, a);
  }

  /** this = a∘b */
  multiply(a: Vector, b: Vector = this): this {
    this.workspace.simd.multiplyElements(this.address, a.address, b.address, this.length);
    return this;
  }

  /** this += a∘b */
  addProducts(a: Vector, b: Vector): this {
    this.workspace.simd.addProducts(this.address, a.address, b.address, this.length);
    return this;
  }

  /** this = α·from − a∘b */
  subtractProducts(alpha: number, from: Vector, a: Vector, b: Vector): this {
    this.workspace.simd.subtractProducts(this.address, alpha, from.address, a.address, b.address, this.length);
    return this;
  }

  /** this = matrix·v, on all rows or on `count` of them. */
  setProduct(matrix: Pick<Matrix, "multiply">, v: Vector, from?: number, count?: number): this {
    matrix.multiply(v.address, this.address, from, count);
    return this;
  }

  /** this += matrixᵀ·u, on all rows or on `count` of them. */
  addTransposedProduct(matrix: Pick<Matrix, "addTransposed">, u: Vector, from?: number, count?: number): this {
    matrix.addTransposed(u.address, this.address, from, count);
    return this;
  }

  dot(other: Vector): number {
    return this.workspace.simd.dot(this.address, other.address, this.length);
  }

  /** Σ |this|∘|other| */
  absoluteDot(other: Vector): number {
    return this.workspace.simd.absoluteDot(this.address, other.address, this.length);
  }

  largestMagnitude(): number {
    return this.workspace.simd.largestMagnitude(this.address, this.length);
  }

  sumOfMagnitudes(): number {
    return this.workspace.simd.sumOfMagnitudes(this.address, this.length);
  }

  countNonzeros(): number {
    return this.workspace.simd.countNonzeros(this.address, this.length);
  }
}
