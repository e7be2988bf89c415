import { Affine } from "../catalogue/form/affine.js";
import { dot, gather, largest } from "../linalg/arrays.js";
import type { Steps } from "../linalg/steps.js";
import type { Address, Workspace } from "../linalg/workspace.js";
import { Barriers } from "./barriers.js";
import type { Layout, PlacedRow } from "./layout.js";
import { addCoefficient, sizeOf } from "./layout.js";
import { type Factoring, NewtonSystem, type Solution } from "./newton.js";
import type { Operator } from "./operator.js";
import { Scaling } from "./scaling.js";
import { type InitialPoint, placeStart } from "./start.js";

/** The choices that change the method's path and its rounding, but not its goal. */
export type Settings = InitialPoint & Factoring;

interface Direction extends Solution {
  tau: number;
  kappa: number;
}

/** How much of the way to the boundary a step goes. */
const CAUTION = 0.99;

/**
 * A primal-dual interior point method on the homogeneous embedding of: minimise c·x + quadratics, with the slacks
 * s = A·x + A₀ in their cones. The solution is x/τ with multipliers z/τ; τ → 0 with c·x < 0 shows a ray. A quadratic
 * is a row whose multiplier is tied to its slack, z = −H·s.
 */
export class Embedding {
  readonly workspace: Workspace;
  readonly layout: Layout;
  readonly scaling: Scaling;
  readonly newton: NewtonSystem;
  readonly point: Direction;
  /** A·x + A₀·τ − s and Aᵀz − c·τ. */
  readonly primalResidual: Address;
  readonly dualResidual: Address;
  /** Scratch for right-hand sides and a solution, free between steps. */
  readonly f: Address;
  readonly h: Address;
  readonly step: Direction;
  /** s·z, which over τ² estimates the gap. */
  complementarity = 0;
  /** Whether the first step found a direction that lowers the cost and moves no row. */
  private freeFall = false;
  private stepsTaken = 0;
  private isRefined = false;
  private readonly barriers: Barriers;
  private readonly pulledResidual: Address;
  private readonly expectedResidual: Address;
  /** How the point moves with τ, and how strongly the gap equation resists that. */
  private readonly drift: Direction;
  private driftStiffness = 1;
  private readonly driftBase: Address;
  private readonly spare: Direction;

  constructor(
    readonly operator: Operator,
    settings: Settings,
  ) {
    const { workspace } = operator;
    [this.workspace, this.layout] = [workspace, operator.layout];
    this.scaling = new Scaling(operator);
    this.newton = new NewtonSystem(this.operator, this.scaling, settings);
    const direction = () => ({ ...this.newton.newSolution(), tau: 1, kappa: 0 });
    const rows = () => workspace.vector(this.layout.rowCount);
    const variables = () => workspace.vector(this.layout.variableCount);
    [this.point, this.step, this.spare, this.drift] = [direction(), direction(), direction(), direction()];
    [this.primalResidual, this.pulledResidual, this.h, this.driftBase] = [rows(), rows(), rows(), rows()];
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
    return this.costAlong(x) / tau + this.operator.energy(s, 1) / tau ** 2 + this.operator.costConstant;
  }

  /** Whether the iterates head for a proof that the program is unbounded or infeasible. */
  get isDiverging(): boolean {
    return this.freeFall || this.point.tau < 1e-9 * this.point.kappa;
  }

  /** Whether x seems to be a ray along which the cost falls without end. */
  get isRay(): boolean {
    const { x, tau, kappa } = this.point;
    if (this.freeFall || !this.isDiverging) return this.freeFall;
    const { simd } = this.workspace;
    simd.combine(this.h, 1, this.primalResidual, -tau, this.operator.constants, this.layout.rowCount);
    const fall = -this.costAlong(x);
    return fall > 0 && (tau < 1e-18 * kappa || simd.largestMagnitude(this.h, this.layout.rowCount) < 1e-9 * fall);
  }

  /** Whether w moves the losses by next to nothing, beside the shared variables. */
  get leavesWeights(): boolean {
    const { sharedStart, coreSize } = this.layout;
    const core = this.workspace.read(this.point.x, coreSize).map(Math.abs);
    return dot(this.operator.columnNorms, core) <= 1e-6 * largest(core.subarray(sharedStart));
  }

  /** Takes x, s and z as they have been set, with τ = 1, and weighs the barriers so that they lie on the central path. */
  adoptPoint(): void {
    const { point, barriers, operator, h } = this;
    const weights = barriers.even;
    const { rowCount, quadraticStart, coneStart, cones } = this.layout;
    const { simd, f64 } = this.workspace;
    const [at, quadratics] = [8 * quadraticStart, coneStart - quadraticStart];
    if (quadratics > 0) operator.apply(point.x, h);
    simd.combine(point.s + at, 1, h + at, 1, operator.constants + at, quadratics);
    simd.orthantPull(point.z + at, 0, point.z + at, this.scaling.diagonal + at, point.s + at, quadratics);
    simd.multiplyElements(weights, point.s, point.z, rowCount);
    simd.clear(weights + at, quadratics);
    for (const { offset, size } of cones)
      for (let i = weights / 8 + offset; i < weights / 8 + offset + size; i++)
        f64[i] = f64[i + size] = f64[i + 2 * size] = (f64[i] + f64[i + size] + f64[i + 2 * size]) / 3;
    point.kappa = simd.largestMagnitude(weights, rowCount);
    barriers.reset(point.kappa);
  }

  /** w/τ */
  weightsOfPoint(): Float64Array {
    return this.workspace.read(this.point.x, this.operator.matrix.cols).map((value) => value / this.point.tau);
  }

  /** The value at x/τ of a scalar that is one shared variable, or 0. One that no row or cost holds is 0. */
  valueOf(shared: Affine): number {
    const [variable] = shared.terms.keys();
    const place = this.layout.places.get(variable);
    return place === undefined ? 0 : this.workspace.f64[this.point.x / 8 + place] / this.point.tau;
  }

  /** An expression's value at x/τ, for each element of its block. Along a ray, constants are left out. */
  valuesOf(expression: Affine, ray: boolean): Float64Array {
    const { workspace, layout, operator, point } = this;
    const size = sizeOf(expression);
    const values = new Float64Array(size);
    operator.matrix.multiply(point.x, operator.image);
    if (!ray) addCoefficient(values, 0, { size }, expression.constant);
    for (const [variable, coefficient] of expression.terms) {
      if (variable.kind === "shared")
        addCoefficient(values, 0, { size }, coefficient, this.valueOf(Affine.variable(variable)));
      if (variable.kind !== "input" && variable.kind !== "local") continue;
      const isImage = variable.kind === "input" && variable.block.side === "loss";
      const side = workspace.f64.subarray(
        isImage ? operator.image / 8 : point.x / 8 + (layout.places.get(variable) ?? 0),
      );
      const indices = variable.kind === "input" ? layout.entriesOf(variable).indices : undefined;
      addCoefficient(values, 0, { size }, coefficient, 1 / point.tau, indices ? gather(side, indices) : side);
    }
    return values;
  }

  /** Whether a scalar row's multiplier, which is at most about 1, is negligible. */
  isSlack(row: Affine): boolean {
    const { offset } = this.layout.scalarRows.find(({ expression }) => expression === row) as PlacedRow;
    const { f64 } = this.workspace;
    return f64[this.point.z / 8 + offset] < 1e-3 * this.point.tau;
  }

  costAlong(x: Address): number {
    return this.workspace.simd.dot(this.operator.cost, x, this.layout.variableCount);
  }

  /** Computes the residuals and factors the Newton system at the current point. False if arithmetic has run out. */
  *linearise(): Steps<boolean> {
    const { operator, scaling, primalResidual, dualResidual, expectedResidual } = this;
    const { x, s, z, tau } = this.point;
    const { rowCount, variableCount } = this.layout;
    const { simd } = this.workspace;
    operator.apply(x, primalResidual);
    simd.combine(primalResidual, 1, primalResidual, tau, operator.constants, rowCount);
    simd.combine(primalResidual, 1, primalResidual, -1, s, rowCount);
    operator.applyTransposed(z, dualResidual);
    simd.combine(dualResidual, 1, dualResidual, -tau, operator.cost, variableCount);
    this.complementarity = scaling.conicDot(s, z);

    // Solves are refined only once the residual shows that they have become inexact.
    simd.combine(expectedResidual, 1, expectedResidual, -1, dualResidual, variableCount);
    if (simd.absoluteDot(expectedResidual, x, variableCount) > 1e-3 * this.complementarity) this.isRefined = true;
    scaling.update(s, z);
    return Number.isFinite(this.complementarity) && (yield* this.newton.factor());
  }

  /** Takes one predictor-corrector step, or with `centring` one that only restores feasibility. Returns its length. */
  *advance(centring: boolean, mayBeUnbounded: boolean): Steps<number> {
    const { point, spare } = this;
    let { step } = this;
    if (this.stepsTaken > 0) this.barriers.follow(this.newton.system.lossCurvature);
    this.scaling.pull(this.pulledResidual, 0, this.primalResidual, this.primalResidual);
    let [sigma, length] = [0.5, 0];
    if (centring) {
      yield* this.findDirection(step, sigma, 0, true);
      length = this.lengthOf(step, CAUTION);
    } else {
      yield* this.findDrift(mayBeUnbounded && this.stepsTaken === 0);
      if (this.freeFall) return 1;
      yield* this.findDirection(step, 0, 0);
      sigma = (1 - this.lengthOf(step, 1)) ** 3;
      yield* this.findDirection(step, sigma, 1);
      length = this.lengthOf(step, CAUTION);
      if (!(length >= 0.1)) {
        const safer = Math.max(sigma || 0, 0.8);
        yield* this.findDirection(spare, safer, 0);
        const saferLength = this.lengthOf(spare, CAUTION);
        if (!(saferLength <= length)) [step, sigma, length] = [spare, safer, saferLength];
      }
    }
    if (!(length > 0)) return 0;
    this.moveAlong(point, length, step);
    const shrinkage = 1 - length * (centring ? 1 : 1 - sigma);
    this.workspace.simd.scale(this.expectedResidual, shrinkage, this.dualResidual, this.layout.variableCount);
    this.stepsTaken++;
    return length;
  }

  private solve(f: Address, h: Address, out: Solution): Steps {
    return this.newton.solve(f, h, out, this.isRefined, this.point, 1e-4 * this.complementarity);
  }

  private moveAlong(target: Direction, length: number, by: Direction): void {
    this.newton.combine(target, 1, target, length, by);
    target.tau += length * by.tau;
    target.kappa += length * by.kappa;
  }

  /** Solves for the change with τ, measured from the ray through the point, where it does not cancel. */
  private *findDrift(mayFall: boolean): Steps {
    const { drift, driftBase, h, primalResidual } = this;
    const { x, s, z, tau, kappa } = this.point;
    const { rowCount, variableCount, quadraticStart, coneStart } = this.layout;
    const { simd } = this.workspace;
    const [at, quadratics] = [8 * quadraticStart, coneStart - quadraticStart];
    // H·s is z, or −z on a quadratic.
    simd.combine(h, -1 / tau, z, 1 / tau, this.pulledResidual, rowCount);
    simd.combine(h + at, 1, h + at, 2 / tau, z + at, quadratics);
    yield* this.solve(this.operator.cost, h, drift);
    if (mayFall && simd.largestMagnitude(drift.s, rowCount) < -1e-9 * this.costAlong(drift.x)) {
      this.freeFall = true;
      simd.copy(x, drift.x, variableCount);
      return;
    }
    simd.combine(driftBase, 1 / tau, s, 1 / tau, primalResidual, rowCount);
    simd.combine(drift.s, 1, drift.s, 1, driftBase, rowCount);
    simd.combine(drift.x, 1, drift.x, 1 / tau, x, variableCount);
    simd.combine(driftBase + at, 1, driftBase + at, -2 / tau, s + at, quadratics);

    const moved = this.spare.s;
    simd.copy(moved, drift.s, rowCount);
    simd.combine(moved + at, 1, moved + at, -1 / tau, s + at, quadratics);
    this.scaling.pull(h, 0, moved, moved);
    this.driftStiffness = kappa / tau - simd.dot(moved, h, rowCount);
    drift.kappa = -kappa / tau;
  }

  /** Aims at σ times the mean complementarity. `correction` weighs the second-order term of the direction in `out`. */
  private *findDirection(out: Direction, sigma: number, correction: number, frozen = false): Steps {
    const { f, h, primalResidual, barriers } = this;
    const { s, z, tau, kappa } = this.point;
    const { rowCount, variableCount } = this.layout;
    const { simd } = this.workspace;
    const total = this.complementarity + tau * kappa;
    const target = (sigma * total) / barriers.total;
    const reduction = frozen ? 1 : 1 - sigma;
    const [ds, dz] = correction ? [out.s, out.z] : [s, z];
    this.scaling.centre(h, s, z, ds, dz, barriers.weights, target, correction);
    const kappaChange = (target * barriers.tau - (correction && out.tau * out.kappa)) / tau - kappa;
    simd.combine(h, 1, h, reduction, this.pulledResidual, rowCount);
    simd.scale(f, -reduction, this.dualResidual, variableCount);
    yield* this.solve(f, h, out);
    simd.combine(out.s, 1, out.s, reduction, primalResidual, rowCount);
    [out.tau, out.kappa] = [0, kappaChange];
    if (frozen) return;

    const gap = (reduction * (total + simd.dot(primalResidual, z, rowCount))) / tau;
    const push = gap + this.costAlong(out.x) + simd.dot(this.driftBase, out.z, rowCount) + kappaChange;
    this.moveAlong(out, push / this.driftStiffness, this.drift);
  }

  private lengthOf({ s, z, tau, kappa }: Direction, caution: number): number {
    const { point, scaling } = this;
    const limit = 1 / Math.max(caution, -tau / point.tau, -kappa / point.kappa);
    return caution * scaling.longestStep(point.z, z, scaling.longestStep(point.s, s, limit, false), true);
  }
}
