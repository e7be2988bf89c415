import type { Matrix } from "../linalg/matrix.js";
import { LARGEST_FACTORED } from "../linalg/row-system.js";
import type { Steps } from "../linalg/steps.js";
import type { Address } from "../linalg/workspace.js";
import { ColumnCore } from "./column-core.js";
import type { Core } from "./core.js";
import { Elimination } from "./elimination.js";
import type { Operator } from "./operator.js";
import { RowCore } from "./row-core.js";
import type { Scaling } from "./scaling.js";

/** dx, dz, and A·dx. */
export interface Solution {
  readonly x: Address;
  readonly z: Address;
  readonly s: Address;
}

export type Side = "columns" | "rows";

export interface Factoring {
  readonly side: Side;
  /** The least share by which the diagonal of the column side's matrix is raised. */
  readonly ridge?: number;
  /** How many rounds of refinement in a row may fail to halve the residual. Each lost direction takes about two. */
  readonly patience?: number;
}

/** The sides that a step's system can be solved on, the cheaper first. The column side is the more accurate. */
export function sidesFor({ rows, cols, outputs = 1 }: Matrix, regularized: boolean): Side[] {
  if (outputs > 1) return ["columns"];
  if (cols > LARGEST_FACTORED) return ["rows"];
  return regularized && cols > 1.5 * rows + 32 ? ["rows", "columns"] : ["columns"];
}

/** Finds dx and dz = h − H·A·dx with Aᵀdz = f. */
export class NewtonSystem {
  readonly system: Elimination;
  private readonly core: Core;
  private readonly correction: Solution;
  private readonly search: Solution;
  private readonly trial: Solution;
  private readonly residual: { readonly f: Address; readonly h: Address };
  private readonly multipliers: Address;
  private readonly patience: number;

  constructor(
    private readonly operator: Operator,
    private readonly scaling: Scaling,
    { side, ridge, patience = 2 }: Factoring,
  ) {
    this.patience = patience;
    const { workspace, layout } = operator;
    this.system = new Elimination(operator, scaling);
    this.core = side === "rows" ? new RowCore(this.system) : new ColumnCore(this.system, ridge);
    [this.correction, this.search, this.trial] = [this.newSolution(), this.newSolution(), this.newSolution()];
    this.residual = { f: workspace.vector(layout.variableCount), h: workspace.vector(layout.rowCount) };
    this.multipliers = workspace.vector(layout.scalarRows.length);
  }

  newSolution(): Solution {
    const { workspace, layout } = this.operator;
    return {
      x: workspace.vector(layout.variableCount),
      z: workspace.vector(layout.rowCount),
      s: workspace.vector(layout.rowCount),
    };
  }

  factor(): Steps<boolean> {
    this.system.factor();
    return this.core.factor();
  }

  /**
   * With `refined`, it goes on while the residual, weighed by the point's magnitudes, is above `target`. The refinement
   * is by conjugate gradients, since the factors miss the few directions whose curvature is lost beside a far larger one.
   */
  *solve(f: Address, h: Address, out: Solution, refined: boolean, point: Solution, target: number): Steps {
    const { correction, search, trial, residual } = this;
    const { variableCount, rowCount } = this.operator.layout;
    const { simd } = this.operator.workspace;
    yield* this.solveOnce(f, h, out);
    if (!refined) return;
    const rounds = 5 * this.patience;
    let least = this.measure(f, h, out, point);
    if (!(least > target)) return;
    this.combine(trial, 0, out, 1, out);
    for (
      let round = 0, setbacks = 0, energy = 0;
      round < rounds && least > target && setbacks < this.patience;
      round++
    ) {
      // The first round is plain, which settles the scalar rows.
      if (round > 0) simd.clear(residual.h, rowCount);
      yield* this.solveOnce(residual.f, residual.h, correction);
      const previous = energy;
      energy = simd.dot(residual.f, correction.x, variableCount);
      this.combine(search, round > 1 ? energy / previous : 0, round > 1 ? search : correction, 1, correction);
      const length = round > 0 ? energy / simd.dot(search.s, search.z, rowCount) : 1;
      if (!(length > 0 && length < Infinity)) return;
      this.combine(trial, 1, trial, length, search);
      const size = this.measure(f, h, trial, point);
      setbacks = size < least / 2 ? 0 : setbacks + 1;
      if (!(size < least)) continue;
      least = size;
      this.combine(out, 0, trial, 1, trial);
    }
  }

  /** out = α·a + β·b */
  combine(out: Solution, alpha: number, a: Solution, beta: number, b: Solution): void {
    const { workspace, layout } = this.operator;
    workspace.simd.combine(out.x, alpha, a.x, beta, b.x, layout.variableCount);
    workspace.simd.combine(out.z, alpha, a.z, beta, b.z, layout.rowCount);
    workspace.simd.combine(out.s, alpha, a.s, beta, b.s, layout.rowCount);
  }

  /** Sets `residual` for a solution, and returns its size. */
  private measure(f: Address, h: Address, { z, s }: Solution, point: Solution): number {
    const { operator, residual } = this;
    const { simd } = operator.workspace;
    const { variableCount, scalarStart, scalarRows } = operator.layout;
    const [at, count] = [8 * scalarStart, scalarRows.length];
    operator.applyTransposed(z, residual.f);
    simd.combine(residual.f, 1, f, -1, residual.f, variableCount);
    // Only on the scalar rows is dz not h − H·A·dx by construction.
    simd.combine(residual.h + at, 1, h + at, -1, z + at, count);
    simd.orthantPull(residual.h + at, 1, residual.h + at, this.scaling.diagonal + at, s + at, count);
    return (
      simd.absoluteDot(residual.f, point.x, variableCount) + simd.absoluteDot(residual.h + at, point.s + at, count)
    );
  }

  private *solveOnce(f: Address, h: Address, { x, z, s }: Solution): Steps {
    const { workspace, layout } = this.operator;
    const [scalars, count] = [z + 8 * layout.scalarStart, layout.scalarRows.length];
    this.system.reduce(f, h, x);
    const steps = this.core.solve(x, this.multipliers);
    if (steps) yield* steps;
    workspace.simd.copy(scalars, this.multipliers, count);
    this.system.expand(x, z, s);
    this.scaling.pull(z, 1, h, s);
    workspace.simd.copy(scalars, this.multipliers, count);
  }
}
