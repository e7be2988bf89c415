// Proximal Newton steps under the group lasso. The quadratic model is lowered by block coordinate descent (Meier, van de
// Geer and Bühlmann, 2008), with Anderson extrapolation (Bertrand and Massias, 2021).

import type { GroupLasso } from "../../catalogue/regularizer.js";
import { dot, plusScaled, sum, sumOfMagnitudes } from "../../linalg/arrays.js";
import { DenseMatrix } from "../../linalg/dense.js";
import { luSolver } from "../../linalg/lu.js";
import type { Steps } from "../../linalg/steps.js";
import { Vector } from "../../linalg/vector.js";
import { isPolyhedral, separableOf } from "../../problem/problem.js";
import type { Algorithm } from "../algorithm.js";
import { descend } from "./descent/descend.js";
import type { Position } from "./descent/position.js";
import { type Move, proofOfModel, type Stepper } from "./descent/stepper.js";
import { isDescendable } from "./newton.js";

const MOST_SWEEPS = 300;
/** The sweeps between two extrapolations, each of which also visits the groups that are at 0. */
const DEPTH = 6;
/** Proximal gradient steps on one group's own small model. */
const INNER_STEPS = 3;

export const groupCoordinates: Algorithm = {
  name: "block coordinate descent",
  accepts: (problem) =>
    problem.matrix instanceof DenseMatrix &&
    problem.regularizer.groupLasso !== undefined &&
    isDescendable(problem) &&
    !isPolyhedral(problem) &&
    !separableOf(problem)?.oce,
  *run(search) {
    yield* descend(search, GroupSteps);
  },
};

/** slopes·d + ‖columnsᵀ·d‖²/2 + the penalty at u = w + d, with the intercept eliminated. */
class GroupModel {
  readonly u: Float64Array;
  /** columnsᵀ·d */
  private readonly image: Vector;
  private readonly members: Int32Array[];
  /** Each group's Gram matrix, made when it first moves, and a bound on its eigenvalues. */
  private readonly grams: { entries: Float64Array; bound: number }[] = [];
  private readonly scratch: Float64Array[];

  constructor(
    private readonly columns: DenseMatrix,
    private readonly slopes: Float64Array,
    private readonly w: Float64Array,
    private readonly penalty: GroupLasso,
    image: Vector,
  ) {
    [this.u, this.image, this.members] = [w.slice(), image, penalty.grouping.members()];
    const size = this.members.reduce((most, { length }) => Math.max(most, length), 0);
    this.scratch = [0, 1, 2].map(() => new Float64Array(size));
  }

  /** Stops once the KKT violations have fallen by the given factor. Returns the sweeps that it took. */
  *minimise(factor: number): Steps<number> {
    let [sweeps, wanted] = [0, 0];
    while (sweeps < MOST_SWEEPS) {
      const iterates = [this.u.slice()];
      for (let k = 0; k < DEPTH; k++) {
        const violation = this.sweep(k === 0);
        if (sweeps++ === 0) wanted = factor * violation;
        if (violation <= wanted && (k === 0 || this.sweep(true) <= wanted)) return sweeps;
        iterates.push(this.u.slice());
      }
      this.extrapolate(iterates);
      if (sweeps % (4 * DEPTH) === 0) yield;
    }
    return sweeps;
  }

  /** Returns the largest move, times its group's curvature. */
  private sweep(withUnused: boolean): number {
    let violation = 0;
    for (let g = 0; g < this.members.length; g++) {
      const members = this.members[g];
      let isUsed = false;
      for (let a = 0; a < members.length; a++) isUsed ||= this.u[members[a]] !== 0;
      if (isUsed || withUnused) violation = Math.max(violation, this.update(g, isUsed));
    }
    return violation;
  }

  private update(g: number, isUsed: boolean): number {
    const { columns, image, u, penalty, scratch } = this;
    const { simd } = image.workspace;
    const members = this.members[g];
    const [slopes, point, trial, size] = [scratch[0], scratch[1], scratch[2], members.length];
    const threshold = penalty.weight * penalty.grouping.weights[g];
    let squares = 0;
    for (let a = 0; a < size; a++) {
      point[a] = u[members[a]];
      slopes[a] = this.slopes[members[a]] + simd.dot(columns.row(members[a]), image.address, image.length);
      squares += slopes[a] * slopes[a];
    }
    if (!isUsed && squares <= threshold * threshold) return 0;

    const { entries, bound } = this.gramOf(g);
    for (let round = 0; round < INNER_STEPS; round++) {
      squares = 0;
      for (let a = 0; a < size; a++) {
        let slope = slopes[a];
        for (let b = 0; b < size; b++) slope += entries[a * size + b] * (point[b] - u[members[b]]);
        trial[a] = point[a] - slope / bound;
        squares += trial[a] * trial[a];
      }
      const share = 1 - threshold / (bound * Math.sqrt(squares));
      for (let a = 0; a < size; a++) point[a] = share > 0 ? share * trial[a] : 0;
    }
    squares = 0;
    for (let a = 0; a < size; a++) {
      const change = point[a] - u[members[a]];
      simd.combine(image.address, 1, image.address, change, columns.row(members[a]), image.length);
      u[members[a]] = point[a];
      squares += change * change;
    }
    return bound * Math.sqrt(squares);
  }

  private gramOf(g: number) {
    if (this.grams[g]) return this.grams[g];
    const { columns, image } = this;
    const members = this.members[g];
    const size = members.length;
    const entries = new Float64Array(size * size);
    for (let a = 0; a < size; a++)
      for (let b = 0; b <= a; b++)
        entries[a * size + b] = entries[b * size + a] = image.workspace.simd.dot(
          columns.row(members[a]),
          columns.row(members[b]),
          image.length,
        );
    // Gershgorin's bound.
    let bound = 1e-300;
    for (let a = 0; a < size; a++) bound = Math.max(bound, sumOfMagnitudes(entries.subarray(a * size, (a + 1) * size)));
    this.grams[g] = { entries, bound };
    return this.grams[g];
  }

  private valueAt(u: Float64Array, image: Vector): number {
    const { grouping, weight } = this.penalty;
    return dot(this.slopes, plusScaled(u, -1, this.w)) + image.dot(image) / 2 + weight * sum(grouping.lengths(u, 1));
  }

  /** Moves to the affine combination of the iterates whose steps cancel best, if the model is lower there. */
  private extrapolate(iterates: readonly Float64Array[]): void {
    const { image, columns, u } = this;
    const steps = iterates.slice(1).map((next, k) => plusScaled(next, -1, iterates[k]));
    const shares = new Float64Array(steps.length).fill(1);
    luSolver(
      steps.map((one) => Float64Array.from(steps, (other) => dot(one, other) * (one === other ? 1 + 1e-10 : 1))),
    )(shares);
    const total = sum(shares);
    let change: Float64Array = new Float64Array(u.length);
    for (let k = 0; k < steps.length; k++)
      change = plusScaled(change, shares[k] / total, plusScaled(iterates[k + 1], -1, u));
    image.workspace.scoped(() => {
      const moved = image.copy().addTransposedProduct(columns, Vector.of(image.workspace, change));
      const ahead = plusScaled(u, 1, change);
      if (!(this.valueAt(ahead, moved) < this.valueAt(u, image))) return;
      u.set(ahead);
      image.assign(moved);
    });
  }
}

class GroupSteps implements Stepper {
  private readonly columns: DenseMatrix;

  constructor(private readonly position: Position) {
    const { workspace, matrix } = position.problem;
    this.columns = DenseMatrix.zeros(workspace, matrix.cols, matrix.rows);
  }

  *step(needed: number): Steps<Move> {
    const { position, columns } = this;
    const { workspace, regularizer, intercept } = position.problem;
    const matrix = position.problem.matrix as DenseMatrix;
    const { losses, gradient, direction } = position;
    const free = workspace.mark();
    const [dual, curvature, w] = [losses.dual.read(), losses.curvature.read(), position.point.w];
    const roots = Vector.of(workspace, curvature.map(Math.sqrt));
    const ofIntercept = intercept
      ? roots.copy().multiply(position.freeColumns[0])
      : Vector.zeros(workspace, matrix.rows);
    const total = ofIntercept.dot(ofIntercept) || 1;
    const interceptSlope = intercept ? gradient.get(matrix.cols) : 0;
    const [slopes, links] = [position.weightsOf(gradient).read(), new Float64Array(matrix.cols)];
    workspace.simd.denseTranspose(
      columns.address,
      columns.stride,
      matrix.address,
      matrix.stride,
      matrix.rows,
      matrix.cols,
    );
    for (let j = 0; j < matrix.cols; j++) {
      const column = new Vector(workspace, columns.row(j), matrix.rows).multiply(roots);
      links[j] = column.dot(ofIntercept) / total;
      column.add(-links[j], ofIntercept);
      slopes[j] -= links[j] * interceptSlope;
    }

    const model = new GroupModel(
      columns,
      slopes,
      w,
      regularizer.groupLasso as GroupLasso,
      Vector.zeros(workspace, matrix.rows),
    );
    // From afar the model is poor, and is not worth solving closely.
    const sweeps = yield* model.minimise(needed > 0 ? Math.max(needed / 2, 1e-5) : 0.05);
    free();
    const change = plusScaled(model.u, -1, w);
    direction.assign(change);
    if (intercept) direction.set(matrix.cols, -interceptSlope / total - dot(links, change));
    const { step, decrease } = position.advance(regularizer.value(model.u) - regularizer.value(w), 0, 1, true);
    return {
      decrease,
      partial: step < 1 && decrease > 0,
      entries: 2 * (sweeps + 3) * matrix.entries,
      proof: step === 1 && needed > 0 ? proofOfModel(position, dual, curvature) : undefined,
    };
  }
}
