import { drain, type Steps, WORK_PER_STEP } from "./steps.js";
import { Vector } from "./vector.js";
import { type Address, padded, Workspace } from "./workspace.js";

/** A positive semidefinite matrix, of which only the lower triangle is read, and its Cholesky factor L. */
export class SymmetricMatrix {
  readonly stride: number;
  readonly address: Address;
  private readonly lower: Address;

  constructor(
    private readonly workspace: Workspace,
    readonly size: number,
  ) {
    this.stride = padded(size, 4);
    this.address = workspace.allocate(8 * this.stride ** 2);
    this.lower = workspace.allocate(4 * this.stride * (this.stride + 4));
  }

  at(row: number, column: number): Address {
    return this.address + 8 * (row * this.stride + column);
  }

  /** A row of the lower triangle, up to its diagonal. */
  rowVector(row: number): Vector {
    return new Vector(this.workspace, this.at(row, 0), row + 1);
  }

  clear(): void {
    this.workspace.simd.clear(this.address, this.stride ** 2);
  }

  addDiagonal(values: Address, count: number): void {
    const { f64 } = this.workspace;
    for (let i = 0; i < count; i++) f64[this.at(i, i) / 8] += f64[values / 8 + i];
  }

  /** Factors with the least relative ridge that rounding allows. False if none does. */
  *factor(largestRidge = 0.5, leastRidge = 1e-15): Steps<boolean> {
    const panels = this.stride / 4;
    const chunk = Math.ceil(WORK_PER_STEP / (2 * this.stride ** 2 + 1));
    for (let ridge = leastRidge; ridge <= largestRidge; ridge *= 10) {
      let definite = true;
      for (let from = 0; definite && from < panels; from += chunk) {
        if (from > 0) yield;
        const to = Math.min(panels, from + chunk);
        definite = this.workspace.simd.factorPanels(this.lower, this.address, this.stride, this.size, ridge, from, to);
      }
      if (definite) return true;
    }
    return false;
  }

  /** Writes row i of L, up to its diagonal. */
  readFactorRow(i: number, out: Float64Array): void {
    const panel = i >> 2;
    const first = this.lower / 8 + 8 * panel * (panel + 1) + (i & 3);
    for (let k = 0; k <= i; k++) out[k] = this.workspace.f64[first + 4 * k];
    out[i] = 1 / out[i];
  }

  /** x ← L⁻¹x */
  solveLower(x: Address): void {
    this.workspace.simd.solveLower(this.lower, this.size, x);
  }

  /** X ← L⁻¹X, for a row-major X. */
  solveLowerRows(address: Address, stride: number): void {
    this.workspace.simd.solveLowerRows(this.lower, this.size, address, stride);
  }

  /** x ← L⁻ᵀx */
  solveUpper(x: Address): void {
    this.workspace.simd.solveUpper(this.lower, this.size, x);
  }

  /** out = the diagonal of A⁻¹ */
  inverseDiagonal(out: Address): void {
    const { workspace } = this;
    workspace.scoped(() => workspace.simd.inverseDiagonal(out, this.lower, this.size, workspace.vector(this.stride)));
  }

  /** x ← A⁻¹x */
  solve(x: Address): void {
    this.solveLower(x);
    this.solveUpper(x);
  }
}

/** Whether xᵀAx > 0 for every x ≠ 0. */
export function isPositiveDefinite(rows: readonly Float64Array[]): boolean {
  const workspace = Workspace.acquire();
  const matrix = new SymmetricMatrix(workspace, rows.length);
  // Shrinking the diagonal outweighs the ridge, so that a singular matrix fails.
  for (let i = 0; i < rows.length; i++)
    for (let j = 0; j <= i; j++)
      workspace.f64[matrix.at(i, j) / 8] = (rows[i][j] + rows[j][i]) * (i === j ? 1 - 1e-13 : 1);
  const definite = rows.every((row, i) => row[i] > 0) && drain(matrix.factor(1e-15));
  workspace.release();
  return definite;
}
