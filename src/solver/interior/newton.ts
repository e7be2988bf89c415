import type { Matrix } from "../../linalg/matrix.js";
import { LARGEST_FACTORED } from "../../linalg/row-system.js";
import type { Steps } from "../../linalg/steps.js";
import type { Address } from "../../linalg/workspace.js";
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

/** The sides that a step's system can be solved on, the cheaper first. The column side is the more accurate. */
export function sidesFor({ rows, cols }: Matrix, regularized: boolean): Side[] {
  if (cols > LARGEST_FACTORED) return ["rows"];
  return regularized && cols > 1.5 * rows + 32 ? ["rows", "columns"] : ["columns"];
}

/** Finds dx and dz = h − H·A·dx with Aᵀdz = f. */
export class NewtonSystem {
  private readonly system: Elimination;
  private readonly core: Core;
  private readonly correction: Solution;
  private readonly residual: { readonly f: Address; readonly h: Address };
  private readonly multipliers: Address;

  constructor(
    private readonly operator: Operator,
    private readonly scaling: Scaling,
    side: Side,
    ridge?: number,
  ) {
    const { workspace, layout } = operator;
    this.system = new Elimination(operator, scaling);
    this.core = side === "rows" ? new RowCore(this.system) : new ColumnCore(this.system, ridge);
    this.correction = this.newSolution();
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

  /** Refines up to `rounds` times, while the residual, weighed by the point's magnitudes, is above `goal` and falling. */
  *solve(f: Address, h: Address, out: Solution, rounds: number, point: Solution, goal: number): Steps {
    const { operator, correction, residual } = this;
    const { workspace, layout } = operator;
    const { simd } = workspace;
    const [start, count] = [8 * layout.scalarStart, layout.scalarRows.length];
    yield* this.solveOnce(f, h, out);
    for (let round = 0, last = Infinity; round < rounds; round++) {
      operator.applyTransposed(out.z, residual.f);
      simd.combine(residual.f, 1, f, -1, residual.f, layout.variableCount);
      // Only on the scalar rows is dz not h − H·A·dx by construction.
      simd.combine(residual.h + start, 1, h + start, -1, out.z + start, count);
      simd.orthantPull(residual.h + start, 1, residual.h + start, this.scaling.diagonal + start, out.s + start, count);
      const size =
        simd.absoluteDot(residual.f, point.x, layout.variableCount) +
        simd.absoluteDot(residual.h + start, point.s + start, count);
      if (size <= goal || !(size < last / 2)) return;
      last = size;
      yield* this.solveOnce(residual.f, residual.h, correction);
      simd.combine(out.x, 1, out.x, 1, correction.x, layout.variableCount);
      simd.combine(out.z, 1, out.z, 1, correction.z, layout.rowCount);
      simd.combine(out.s, 1, out.s, 1, correction.s, layout.rowCount);
    }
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
