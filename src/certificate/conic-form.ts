import type { Affine } from "../catalogue/form/affine.js";
import { dualBound, isRay, provesInfeasible } from "../conic/checks.js";
import type { KnownRows } from "../conic/operator.js";
import { Operator } from "../conic/operator.js";
import type { Vector } from "../linalg/vector.js";
import type { Formulation } from "../problem/formulate.js";
import { formulate } from "../problem/formulate.js";
import type { Problem } from "../problem/problem.js";
import type { Proof } from "./bounds.js";
import { Planes } from "./planes.js";

/** What a cone program's checks report to their certificate. */
interface Findings {
  bound(bound: number, proof: Proof): void;
  ray(): void;
  /** Tells whether that is possible, as it is while no feasible point is known. */
  infeasible(): boolean;
}

/** A problem's cone program, with the cuts made so far. It checks the multipliers and rays that are offered for it. */
export class ConicForm {
  readonly intercepts: readonly Affine[];
  /** For each function that is known only by values and subgradients. Their cuts make the program a relaxation. */
  readonly oracles: readonly Planes[];
  readonly #formulation: Formulation;
  readonly #findings: Findings;
  readonly #knownRows: KnownRows = new WeakMap();
  #operator?: Operator;

  constructor(
    private readonly problem: Problem,
    private readonly scale: number,
    findings: Findings,
  ) {
    this.#formulation = formulate(problem, problem.matrix.cols);
    this.#findings = findings;
    this.intercepts = this.#formulation.intercepts;
    this.oracles = this.#formulation.program.oracles.map((use) => new Planes(use));
  }

  /** Allocates the program as numbers. Offers are for the last one made. */
  operator(): Operator {
    const { program } = this.#formulation;
    const inequalities = [...program.inequalities, ...this.oracles.flatMap((planes) => planes.rows)];
    const known = this.oracles.length > 0 ? this.#knownRows : undefined;
    this.#operator = new Operator({ ...program, inequalities }, this.problem, known);
    return this.#operator;
  }

  /** The dual objective at z, if z is feasible. x is about the optimum, and `objective` about its cost. */
  offerMultipliers(z: Vector, x: Vector, objective: number): number | undefined {
    const operator = this.#operator as Operator;
    const found = dualBound(operator, z, x, Math.max(Math.abs(objective), 1e-2 * this.scale));
    if (!found) return undefined;
    const multiplierOf = (row?: Affine) =>
      found.multipliers[operator.layout.scalarRows.find(({ expression }) => expression === row)?.offset ?? -1] ?? 0;
    const prices = this.#formulation.bounds.map(({ upper, lower }) => multiplierOf(upper) - multiplierOf(lower));
    this.#findings.bound(found.value, Object.assign(found, { prices }));
    return found.value;
  }

  /** Whether the objective falls along x without end. A ray of a relaxation proves nothing. */
  offerRay(x: Vector): boolean {
    const operator = this.#operator as Operator;
    const { workspace, matrix } = operator;
    const found = workspace.scoped(() => {
      // At unit size, no square overflows.
      const ray = x.copy().scale(1 / x.largestMagnitude());
      // Only the intercepts can run off where the weights are confined.
      if (this.problem.regularizer.confines) ray.part(0, matrix.cols).fill(0);
      return this.oracles.length === 0 && isRay(operator, ray, this.scale);
    });
    if (found) this.#findings.ray();
    return found;
  }

  /** Whether z shows that no point meets the constraints. That is a proof only for a problem that `isFeasibilityProblem`. */
  offerInfeasibility(z: Vector): boolean {
    const { constraints, regularizer } = this.problem;
    const radius = Math.min(...regularizer.terms.map((term) => term.radius ?? Infinity));
    const found = constraints.length > 0 && provesInfeasible(this.#operator as Operator, z, radius);
    return found && this.#findings.infeasible();
  }
}
