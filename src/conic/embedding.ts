import { Affine } from "../catalogue/form/affine.js";
import { dot, gather, largest } from "../linalg/arrays.js";
import type { Steps } from "../linalg/steps.js";
import { Vector } from "../linalg/vector.js";
import type { Workspace } from "../linalg/workspace.js";
import { Barriers } from "./barriers.js";
import type { Layout, PlacedRow } from "./layout.js";
import { addCoefficient, sizeOf } from "./layout.js";
import { type Factoring, NewtonSystem } from "./newton.js";
import type { Operator } from "./operator.js";
import { Scaling } from "./scaling.js";
import { type InitialPoint, placeStart } from "./start.js";
import { combine, newSolution, type Solution } from "./step-solver.js";

/** The choices that change the method's path and its rounding, but not its solution. */
export type Settings = InitialPoint & Factoring;

interface Direction extends Solution {
  tau: number;
  kappa: number;
}

/** How much of the way to the boundary a step goes. */
const FRACTION_TO_BOUNDARY = 0.99;

/**
 * Mehrotra's predictor-corrector method on the homogeneous self-dual embedding (Ye, Todd and Mizuno, 1994) of: minimise
 * c·x + quadratics, with the slacks s = A·x + A₀ in their cones. Leaving out the quadratics, it seeks
 *
 *     A·x + A₀·τ = s        Aᵀz = c·τ        c·x + A₀·z + κ = 0        s ∈ K, z ∈ K*, τ, κ ≥ 0
 *
 * The solution is x/τ with multipliers z/τ; τ → 0 with c·x < 0 shows a ray. A quadratic is a row whose multiplier is
 * tied to its slack, z = −H·s. An equation is a row whose slack is 0, and whose multiplier is free.
 */
export class Embedding {
  readonly workspace: Workspace;
  readonly layout: Layout;
  readonly scaling: Scaling;
  readonly newton: NewtonSystem;
  readonly point: Direction;
  /** A·x + A₀·τ − s and Aᵀz − c·τ. */
  readonly primalResidual: Vector;
  readonly dualResidual: Vector;
  /** Scratch for right-hand sides and a solution, free between steps. */
  readonly f: Vector;
  readonly h: Vector;
  readonly step: Direction;
  /** s·z, which over τ² estimates the gap. */
  complementarity = 0;
  /** Whether the first step found a direction that lowers the cost and moves no row. */
  private hasFreeRay = false;
  private stepsTaken = 0;
  private isRefined = false;
  private readonly barriers: Barriers;
  private readonly scaledResidual: Vector;
  private readonly expectedResidual: Vector;
  /** How the point moves with τ, the pivot of τ in the gap's equation, and that equation's coefficients on dz. */
  private readonly tauDirection: Direction;
  private tauPivot = 1;
  private readonly tauRow: Vector;
  private readonly spare: Direction;

  constructor(
    readonly operator: Operator,
    settings: Settings,
  ) {
    const { workspace } = operator;
    [this.workspace, this.layout] = [workspace, operator.layout];
    this.scaling = new Scaling(operator);
    this.newton = new NewtonSystem(this.operator, this.scaling, settings);
    const direction = () => ({ ...newSolution(operator), tau: 1, kappa: 0 });
    const rows = () => Vector.zeros(workspace, this.layout.rowCount);
    const variables = () => Vector.zeros(workspace, this.layout.variableCount);
    [this.point, this.step, this.spare, this.tauDirection] = [direction(), direction(), direction(), direction()];
    [this.primalResidual, this.scaledResidual, this.h, this.tauRow] = [rows(), rows(), rows(), rows()];
    [this.dualResidual, this.expectedResidual, this.f] = [variables(), variables(), variables()];
    this.barriers = new Barriers(this.operator);
    this.point.kappa = placeStart(this.operator, this.scaling, this.point, this.barriers, settings);
  }

  get gapEstimate(): number {
    const { tau, kappa } = this.point;
    return Math.max(this.complementarity / tau ** 2, kappa / tau);
  }

  /** The cost at x/τ, which is not quite feasible. */
  get costEstimate(): number {
    const { x, s, tau } = this.point;
    return this.costAlong(x) / tau + this.operator.quadraticCost(s, 1) / tau ** 2 + this.operator.costConstant;
  }

  /** Whether the iterates head for a proof that the program is unbounded or infeasible. */
  get isDiverging(): boolean {
    return this.hasFreeRay || this.point.tau < 1e-9 * this.point.kappa;
  }

  /** Whether x seems to be a ray along which the cost falls without end. */
  get isRay(): boolean {
    const { x, tau, kappa } = this.point;
    if (this.hasFreeRay || !this.isDiverging) return this.hasFreeRay;
    this.h.combine(1, this.primalResidual, -tau, this.operator.constants);
    const fall = -this.costAlong(x);
    return fall > 0 && (tau < 1e-18 * kappa || this.h.largestMagnitude() < 1e-9 * fall);
  }

  /** Whether w moves the losses by next to nothing, beside the shared variables. */
  get leavesWeights(): boolean {
    const { sharedStart, coreSize } = this.layout;
    const core = this.point.x.part(0, coreSize).values.map(Math.abs);
    return dot(this.operator.columnNorms, core) <= 1e-6 * largest(core.subarray(sharedStart));
  }

  /** Takes x, s and z as they have been set, with τ = 1, and weighs the barriers so that they lie on the central path. */
  adoptPoint(): void {
    const { point, barriers, operator, layout, h } = this;
    const slacks = layout.quadraticPart(point.s);
    if (slacks.length > 0) operator.apply(point.x, h);
    slacks.combine(1, layout.quadraticPart(h), 1, layout.quadraticPart(operator.constants));
    this.scaling.tieQuadratics(point.s, point.z);
    layout.quadraticPart(barriers.even.multiply(point.s, point.z)).fill(0);
    const weights = barriers.even.values;
    for (const { offset, size } of layout.cones)
      for (let i = offset; i < offset + size; i++)
        weights[i] =
          weights[i + size] =
          weights[i + 2 * size] =
            (weights[i] + weights[i + size] + weights[i + 2 * size]) / 3;
    point.kappa = barriers.even.largestMagnitude();
    barriers.reset(point.kappa);
  }

  /** w/τ */
  weightsOfPoint(): Float64Array {
    return this.point.x.part(0, this.operator.matrix.cols).values.map((value) => value / this.point.tau);
  }

  /** The value at x/τ of a scalar that is one shared variable. */
  valueOf(shared: Affine): number {
    return this.layout.valueIn(this.point.x, shared) / this.point.tau;
  }

  /** An expression's value at x/τ, for each element of its block. Along a ray, constants are left out. */
  valuesOf(expression: Affine, ray: boolean): Float64Array {
    const { layout, operator, point } = this;
    const size = sizeOf(expression);
    const values = new Float64Array(size);
    operator.image.setProduct(operator.matrix, point.x);
    if (!ray) addCoefficient(values, 0, { size }, expression.constant);
    for (const [variable, coefficient] of expression.terms) {
      if (variable.kind === "shared")
        addCoefficient(values, 0, { size }, coefficient, this.valueOf(Affine.variable(variable)));
      if (variable.kind !== "input" && variable.kind !== "local") continue;
      const isImage = variable.kind === "input" && variable.block.side === "loss";
      const side = (isImage ? operator.image : point.x.part(layout.places.get(variable) ?? 0)).values;
      const indices = variable.kind === "input" ? layout.entriesOf(variable).indices : undefined;
      addCoefficient(values, 0, { size }, coefficient, 1 / point.tau, indices ? gather(side, indices) : side);
    }
    return values;
  }

  /** Whether a scalar row's multiplier, which is at most about 1, is negligible. */
  isSlack(row: Affine): boolean {
    const { offset } = this.layout.scalarRows.find(({ expression }) => expression === row) as PlacedRow;
    return this.point.z.get(offset) < 1e-3 * this.point.tau;
  }

  costAlong(x: Vector): number {
    return this.operator.cost.dot(x);
  }

  /** Computes the residuals and factors the Newton system at the current point. False if arithmetic has run out. */
  *linearise(): Steps<boolean> {
    const { operator, scaling, primalResidual, dualResidual, expectedResidual } = this;
    const { x, s, z, tau } = this.point;
    operator.apply(x, primalResidual);
    primalResidual.add(tau, operator.constants);
    primalResidual.add(-1, s);
    operator.applyTransposed(z, dualResidual);
    dualResidual.add(-tau, operator.cost);
    this.complementarity = scaling.conicDot(s, z);

    // Solves are refined only once the residual shows that they have become inexact.
    expectedResidual.add(-1, dualResidual);
    if (expectedResidual.absoluteDot(x) > 1e-3 * this.complementarity) this.isRefined = true;
    scaling.update(s, z);
    return Number.isFinite(this.complementarity) && (yield* this.newton.factor());
  }

  /** Takes one predictor-corrector step, or with `centring` one that only restores feasibility. Returns its length. */
  *advance(centring: boolean, mayBeUnbounded: boolean): Steps<number> {
    const { point, spare } = this;
    let { step } = this;
    const { lossCurvature } = this.newton;
    if (this.stepsTaken > 0 && lossCurvature) this.barriers.follow(lossCurvature);
    this.scaling.subtractScaled(this.scaledResidual, 0, this.primalResidual, this.primalResidual);
    let [sigma, length] = [0.5, 0];
    if (centring) {
      yield* this.findDirection(step, sigma, 0, true);
      length = this.lengthOf(step, FRACTION_TO_BOUNDARY);
    } else {
      yield* this.findTauDirection(mayBeUnbounded && this.stepsTaken === 0);
      if (this.hasFreeRay) return 1;
      yield* this.findDirection(step, 0, 0);
      sigma = (1 - this.lengthOf(step, 1)) ** 3;
      yield* this.findDirection(step, sigma, 1);
      length = this.lengthOf(step, FRACTION_TO_BOUNDARY);
      if (!(length >= 0.1)) {
        const safer = Math.max(sigma || 0, 0.8);
        yield* this.findDirection(spare, safer, 0);
        const saferLength = this.lengthOf(spare, FRACTION_TO_BOUNDARY);
        if (!(saferLength <= length)) [step, sigma, length] = [spare, safer, saferLength];
      }
    }
    if (!(length > 0)) return 0;
    this.moveAlong(point, length, step);
    this.layout.equationPart(point.s).fill(0);
    const shrinkage = 1 - length * (centring ? 1 : 1 - sigma);
    this.expectedResidual.scale(shrinkage, this.dualResidual);
    this.stepsTaken++;
    return length;
  }

  private solve(f: Vector, h: Vector, out: Solution): Steps {
    return this.newton.solve(f, h, out, this.isRefined, this.point, 1e-4 * this.complementarity);
  }

  private moveAlong(target: Direction, length: number, by: Direction): void {
    combine(target, 1, target, length, by);
    target.tau += length * by.tau;
    target.kappa += length * by.kappa;
  }

  /** Solves for the change with τ, measured from the ray through the point, where it does not cancel. */
  private *findTauDirection(mayFall: boolean): Steps {
    const { layout, tauDirection: direction, tauRow, h, primalResidual } = this;
    const { x, s, z, tau, kappa } = this.point;
    const quadratic = (rows: Vector) => layout.quadraticPart(rows);
    // H·s is z, or −z on a quadratic, or 0 on an equation.
    h.combine(-1 / tau, z, 1 / tau, this.scaledResidual);
    quadratic(h).add(2 / tau, quadratic(z));
    layout.equationPart(h).scale(1 / tau, layout.equationPart(this.scaledResidual));
    yield* this.solve(this.operator.cost, h, direction);
    if (mayFall && direction.s.largestMagnitude() < -1e-9 * this.costAlong(direction.x)) {
      this.hasFreeRay = true;
      x.assign(direction.x);
      return;
    }
    tauRow.combine(1 / tau, s, 1 / tau, primalResidual);
    direction.s.add(1, tauRow);
    direction.x.add(1 / tau, x);
    quadratic(tauRow).add(-2 / tau, quadratic(s));

    const moved = this.spare.s.assign(direction.s);
    quadratic(moved).add(-1 / tau, quadratic(s));
    layout.equationPart(moved).fill(0);
    this.scaling.subtractScaled(h, 0, moved, moved);
    this.tauPivot = kappa / tau - moved.dot(h);
    direction.kappa = -kappa / tau;
  }

  /** Aims at σ times the mean complementarity. `correction` weighs the second-order term of the direction in `out`. */
  private *findDirection(out: Direction, sigma: number, correction: number, frozen = false): Steps {
    const { f, h, primalResidual, barriers } = this;
    const { s, z, tau, kappa } = this.point;
    const total = this.complementarity + tau * kappa;
    const target = (sigma * total) / barriers.total;
    const reduction = frozen ? 1 : 1 - sigma;
    const [ds, dz] = correction ? [out.s, out.z] : [s, z];
    this.scaling.centre(h, { s, z, ds, dz, weights: barriers.weights, target, correction });
    const kappaChange = (target * barriers.tau - (correction && out.tau * out.kappa)) / tau - kappa;
    h.add(reduction, this.scaledResidual);
    f.scale(-reduction, this.dualResidual);
    yield* this.solve(f, h, out);
    out.s.add(reduction, primalResidual);
    [out.tau, out.kappa] = [0, kappaChange];
    if (frozen) return;

    const gap = (reduction * (total + primalResidual.dot(z))) / tau;
    const right = gap + this.costAlong(out.x) + this.tauRow.dot(out.z) + kappaChange;
    this.moveAlong(out, right / this.tauPivot, this.tauDirection);
  }

  private lengthOf({ s, z, tau, kappa }: Direction, fraction: number): number {
    const { point, scaling } = this;
    const limit = 1 / Math.max(fraction, -tau / point.tau, -kappa / point.kappa);
    return fraction * scaling.longestStep(point.z, z, scaling.longestStep(point.s, s, limit, false), true);
  }
}
