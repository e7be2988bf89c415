import type { Matrix } from "../linalg/matrix.js";
import { LARGEST_FACTORED } from "../linalg/row-system.js";
import type { Steps } from "../linalg/steps.js";
import { Vector } from "../linalg/vector.js";
import { ColumnCore } from "./column-core.js";
import type { Core } from "./core.js";
import { Elimination } from "./elimination.js";
import type { Operator } from "./operator.js";
import { RowCore } from "./row-core.js";
import type { Scaling } from "./scaling.js";

/** dx, dz, and A·dx. */
export interface Solution {
  readonly x: Vector;
  readonly z: Vector;
  readonly s: Vector;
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
  private readonly residual: { readonly f: Vector; readonly h: Vector };
  private readonly multipliers: Vector;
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
    this.residual = { f: Vector.zeros(workspace, layout.variableCount), h: Vector.zeros(workspace, layout.rowCount) };
    this.multipliers = Vector.zeros(workspace, layout.scalarRows.length);
  }

  newSolution(): Solution {
    const { workspace, layout } = this.operator;
    return {
      x: Vector.zeros(workspace, layout.variableCount),
      z: Vector.zeros(workspace, layout.rowCount),
      s: Vector.zeros(workspace, layout.rowCount),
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
  *solve(f: Vector, h: Vector, out: Solution, refined: boolean, point: Solution, target: number): Steps {
    const { correction, search, trial, residual } = this;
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
      if (round > 0) residual.h.fill(0);
      yield* this.solveOnce(residual.f, residual.h, correction);
      const previous = energy;
      energy = residual.f.dot(correction.x);
      this.combine(search, round > 1 ? energy / previous : 0, round > 1 ? search : correction, 1, correction);
      const length = round > 0 ? energy / search.s.dot(search.z) : 1;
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
    out.x.combine(alpha, a.x, beta, b.x);
    out.z.combine(alpha, a.z, beta, b.z);
    out.s.combine(alpha, a.s, beta, b.s);
  }

  /** Sets `residual` for a solution, and returns its size. */
  private measure(f: Vector, h: Vector, { z, s }: Solution, point: Solution): number {
    const { operator, residual } = this;
    const scalar = (rows: Vector) => operator.layout.scalarPart(rows);
    operator.applyTransposed(z, residual.f);
    residual.f.combine(1, f, -1, residual.f);
    // Only on the scalar rows is dz not h − H·A·dx by construction.
    const onScalars = scalar(residual.h).combine(1, scalar(h), -1, scalar(z));
    onScalars.subtractProducts(1, onScalars, scalar(this.scaling.diagonal), scalar(s));
    return residual.f.absoluteDot(point.x) + onScalars.absoluteDot(scalar(point.s));
  }

  private *solveOnce(f: Vector, h: Vector, { x, z, s }: Solution): Steps {
    const scalars = this.operator.layout.scalarPart(z);
    this.system.reduce(f, h, x);
    const steps = this.core.solve(x, this.multipliers);
    if (steps) yield* steps;
    scalars.assign(this.multipliers);
    this.system.expand(x, z, s);
    this.scaling.subtractScaled(z, 1, h, s);
    scalars.assign(this.multipliers);
  }
}
