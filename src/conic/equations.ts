import { luSolver } from "../linalg/lu.js";
import type { Steps } from "../linalg/steps.js";
import { Vector } from "../linalg/vector.js";
import type { Operator } from "./operator.js";
import { combine, newSolution, type Solution, type StepSolver } from "./step-solver.js";

/**
 * Adds a program's equations to a solver that gives them no weight, by the range-space method (Nocedal and Wright,
 * section 16.2). On an equation, dz is free and A·dx = h.
 */
export class WithEquations implements StepSolver {
  /** How the solution changes with each equation's multiplier. */
  private readonly responses: Solution[];
  private readonly f: Vector;
  private readonly h: Vector;
  private solveSchur: (right: Float64Array) => void = () => {};

  constructor(
    private readonly operator: Operator,
    private readonly inner: StepSolver,
  ) {
    const { workspace, layout } = operator;
    this.responses = Array.from({ length: layout.equationCount }, () => newSolution(operator));
    [this.f, this.h] = [Vector.zeros(workspace, layout.variableCount), Vector.zeros(workspace, layout.rowCount)];
  }

  *factor(): Steps<boolean> {
    const { operator, inner, responses, f, h } = this;
    const { layout, scalarRows } = operator;
    if (!(yield* inner.factor())) return false;
    h.fill(0);
    for (const [k, response] of responses.entries()) {
      const row = scalarRows.rowVector(layout.equationStart - layout.scalarStart + k);
      f.part(0, layout.coreSize).scale(-1, row);
      yield* inner.solve(f, h, response);
      layout.equationPart(response.z).fill(0).set(k, 1);
    }
    const changes = responses.map(({ s }) => layout.equationPart(s).read());
    this.solveSchur = luSolver(changes.map((_, k) => Float64Array.from(changes, (change) => change[k])));
    return true;
  }

  *solve(f: Vector, h: Vector, out: Solution): Steps {
    const { layout } = this.operator;
    layout.equationPart(this.h.assign(h)).fill(0);
    yield* this.inner.solve(f, this.h, out);
    layout.equationPart(out.z).fill(0);
    const multipliers = layout.equationPart(this.h).combine(1, layout.equationPart(h), -1, layout.equationPart(out.s));
    this.solveSchur(multipliers.values);
    for (const [k, response] of this.responses.entries()) combine(out, 1, out, multipliers.get(k), response);
  }
}
