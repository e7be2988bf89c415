import type { Matrix } from "../linalg/matrix.js";
import { LARGEST_FACTORED } from "../linalg/row-system.js";
import type { Steps } from "../linalg/steps.js";
import { Vector } from "../linalg/vector.js";
import { ColumnCore } from "./column-core.js";
import type { Core } from "./core.js";
import { Elimination } from "./elimination.js";
import { WithEquations } from "./equations.js";
import { ExtendedSystem } from "./extended-system.js";
import type { Operator } from "./operator.js";
import { RowCore } from "./row-core.js";
import type { Scaling } from "./scaling.js";
import { combine, newSolution, type Solution, type StepSolver } from "./step-solver.js";

/** What is factored: a matrix with a row for each column of the data, one for each row, or all in extended precision. */
export type Side = "columns" | "rows" | "extended";

export interface Factoring {
  readonly side: Side;
  /** The least share by which the diagonal is raised. The row side has none. */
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

/** Eliminates the locals, and leaves the rest to a core. */
function byElimination(system: Elimination, core: Core): StepSolver {
  const { operator, scaling } = system;
  const multipliers = Vector.zeros(operator.workspace, operator.layout.scalarRows.length);
  return {
    factor() {
      system.factor();
      return core.factor();
    },
    *solve(f, h, { x, z, s }) {
      const scalars = operator.layout.scalarPart(z);
      system.reduce(f, h, x);
      const steps = core.solve(x, multipliers);
      if (steps) yield* steps;
      scalars.assign(multipliers);
      system.expand(x, z, s);
      scaling.subtractScaled(z, 1, h, s);
      scalars.assign(multipliers);
    },
  };
}

/** Finds dx and dz = h − H·A·dx with Aᵀdz = f. On an equation, A·dx = h instead. */
export class NewtonSystem {
  /** The curvature of each loss, as last factored, unless that was in extended precision. */
  readonly lossCurvature?: Vector;
  private readonly direct: StepSolver;
  private readonly correction: Solution;
  private readonly search: Solution;
  private readonly trial: Solution;
  private readonly residual: { readonly f: Vector; readonly h: Vector };
  private readonly patience: number;

  constructor(
    private readonly operator: Operator,
    private readonly scaling: Scaling,
    { side, ridge, patience = 2 }: Factoring,
  ) {
    this.patience = patience;
    const { workspace, layout } = operator;
    if (side === "extended") this.direct = new ExtendedSystem(operator, scaling, ridge);
    else {
      const system = new Elimination(operator, scaling);
      this.lossCurvature = system.lossCurvature;
      this.direct = byElimination(system, side === "rows" ? new RowCore(system) : new ColumnCore(system, ridge));
    }
    if (layout.equationCount > 0) this.direct = new WithEquations(operator, this.direct);
    [this.correction, this.search, this.trial] = [newSolution(operator), newSolution(operator), newSolution(operator)];
    this.residual = { f: Vector.zeros(workspace, layout.variableCount), h: Vector.zeros(workspace, layout.rowCount) };
  }

  factor(): Steps<boolean> {
    return this.direct.factor();
  }

  /**
   * With `refined`, it goes on while the residual, weighed by the point's magnitudes, is above `target`. The refinement
   * is by conjugate gradients, since the factors miss the few directions whose curvature is lost beside a far larger one.
   */
  *solve(f: Vector, h: Vector, out: Solution, refined: boolean, point: Solution, target: number): Steps {
    const { direct, correction, search, trial, residual } = this;
    yield* direct.solve(f, h, out);
    if (!refined) return;
    const rounds = 5 * this.patience;
    let least = this.measure(f, h, out, point);
    if (!(least > target)) return;
    combine(trial, 0, out, 1, out);
    for (
      let round = 0, setbacks = 0, energy = 0;
      round < rounds && least > target && setbacks < this.patience;
      round++
    ) {
      // The first round is plain, which settles the scalar rows.
      if (round > 0) residual.h.fill(0);
      yield* direct.solve(residual.f, residual.h, correction);
      const previous = energy;
      energy = residual.f.dot(correction.x);
      combine(search, round > 1 ? energy / previous : 0, round > 1 ? search : correction, 1, correction);
      const length = round > 0 ? energy / search.s.dot(search.z) : 1;
      if (!(length > 0 && length < Infinity)) return;
      combine(trial, 1, trial, length, search);
      const size = this.measure(f, h, trial, point);
      setbacks = size < least / 2 ? 0 : setbacks + 1;
      if (!(size < least)) continue;
      least = size;
      combine(out, 0, trial, 1, trial);
    }
  }

  /** Sets `residual` for a solution, and returns its size. */
  private measure(f: Vector, h: Vector, { z, s }: Solution, point: Solution): number {
    const { operator, residual } = this;
    const scalar = (rows: Vector) => operator.layout.scalarPart(rows);
    const equation = (rows: Vector) => operator.layout.equationPart(rows);
    operator.applyTransposed(z, residual.f);
    residual.f.combine(1, f, -1, residual.f);
    // Only on the scalar rows is dz not h − H·A·dx by construction.
    const onScalars = scalar(residual.h).combine(1, scalar(h), -1, scalar(z));
    onScalars.subtractProducts(1, onScalars, scalar(this.scaling.diagonal), scalar(s));
    const onEquations = equation(residual.h).combine(1, equation(h), -1, equation(s));
    return (
      residual.f.absoluteDot(point.x) +
      onScalars.absoluteDot(scalar(point.s)) +
      onEquations.absoluteDot(equation(point.z))
    );
  }
}
