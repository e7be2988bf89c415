import { expectation } from "../../../catalogue/families.js";
import { quadraticLoss } from "../../../catalogue/scalar/quadratic.js";
import { LinearCertificate } from "../../../certificate/linear.js";
import { dot, plusScaled } from "../../../linalg/arrays.js";
import { DenseMatrix } from "../../../linalg/dense.js";
import type { Steps } from "../../../linalg/steps.js";
import { SymmetricMatrix } from "../../../linalg/symmetric.js";
import { Vector } from "../../../linalg/vector.js";
import type { KeptHessian, PathMemory } from "../../path.js";
import { interiorPoint } from "../interior-point/index.js";
import { factoringWork, SLOW } from "../patience.js";
import { Hessian } from "./hessian.js";
import { LassoModel } from "./lasso-model.js";
import type { Position } from "./position.js";
import { type Move, proofOfModel, type Stepper } from "./stepper.js";

/** A ridge, as a share of a column's typical curvature, that keeps the model bounded along collinear columns. */
const RIDGE = 1e-9;
/** A solve that takes this many steps has moved too far for an old Hessian. */
const MOST_STALE_STEPS = 5;

/**
 * Proximal Newton steps (Lee, Sun and Saunders, 2014) under any regularizer. The risk's quadratic model is a least-squares
 * problem with as many rows as columns, which the general method solves unless the regularizer is an elastic net.
 * Along a path, the Hessian of an earlier point is kept.
 */
export class ModelSteps implements Stepper {
  private readonly hessian: Hessian;
  private steps = 0;

  constructor(
    private readonly position: Position,
    private readonly memory?: PathMemory,
  ) {
    this.hessian = new Hessian(position);
    // A sample's large weights would push the model's multipliers out of their range.
    if (memory) this.hessian.sample = Infinity;
  }

  *step(): Steps<Move> {
    const { position, hessian, memory } = this;
    const { workspace, matrix, regularizer } = position.problem;
    const { w } = position.point;
    hessian.update();
    const kept = this.keptHessian();
    if (memory && !kept) memory.hessian = yield* workspace.scopedSteps(this.formToKeep());
    const { target, isExact } = yield* workspace.scopedSteps(this.findDirection(w, memory?.hessian));
    const before = memory?.hessian && ([position.losses.dual.read(), memory.hessian.weights] as const);

    const { step, decrease } = position.advance(regularizer.value(target) - regularizer.value(w), 0, 1, !!memory);
    hessian.review(decrease);
    const work = (kept ? 0 : hessian.factoringWork) + (isExact ? 1 : 10) * matrix.cols ** 3;
    return {
      decrease,
      partial: step < 1 && decrease > 0,
      entries: 2 * matrix.entries + work / SLOW,
      proof: before && step === 1 && isExact ? proofOfModel(position, ...before) : undefined,
    };
  }

  /** The Hessian of an earlier point, until the further steps that it has caused cost as much as a new one would. */
  private keptHessian(): KeptHessian | undefined {
    const { problem, x } = this.position;
    const kept = this.memory?.hessian;
    if (kept?.matrix !== problem.matrix || kept.rows.length !== x.length) return undefined;
    if (this.steps++ > 0) kept.waste += 3 * SLOW * problem.matrix.entries;
    return kept.waste < factoringWork(problem) && this.steps < MOST_STALE_STEPS ? kept : undefined;
  }

  private *formToKeep(): Steps<KeptHessian> {
    const { problem, losses, x } = this.position;
    const gram = new SymmetricMatrix(problem.workspace, x.length);
    yield* this.hessian.form(gram);
    const rows = Array.from({ length: x.length }, (_, k) => gram.rowVector(k).read());
    return { matrix: problem.matrix, weights: losses.curvature.read(), rows, waste: 0 };
  }

  /** Sets the position's direction towards the model's minimum, and returns that one's w. */
  private *findDirection(w: Float64Array, kept?: KeptHessian): Steps<{ target: Float64Array; isExact: boolean }> {
    const { position, hessian } = this;
    const { workspace, matrix, regularizer } = position.problem;
    const [size, cols] = [position.x.length, matrix.cols];
    const full = new SymmetricMatrix(workspace, size);
    const rows = Array.from({ length: size }, (_, k) => full.rowVector(k));
    if (kept) for (const [k, row] of rows.entries()) row.assign(kept.rows[k]);
    else yield* hessian.form(full);

    const gradient = position.gradient.read();
    // Eliminates c and b.
    for (let k = size - 1; k >= cols; k--)
      for (let j = 0; j < k; j++) {
        const multiplier = rows[k].get(j) / rows[k].get(k);
        rows[j].add(-multiplier, rows[k]);
        gradient[j] -= multiplier * gradient[k];
      }
    const curvature = this.curvatureOfWeights(rows);
    const [slopes, net] = [gradient.subarray(0, cols), regularizer.elasticNet];
    const exact = net && (yield* new LassoModel(workspace, curvature, slopes, w, net).minimise());
    const target = exact ?? (yield* this.minimiseModel(curvature, slopes, w)) ?? w;
    const direction = position.direction.fill(0).assign(plusScaled(target, -1, w));
    for (let k = cols; k < size; k++) direction.set(k, -(gradient[k] + rows[k].dot(direction)) / rows[k].get(k));
    return { target, isExact: exact !== undefined };
  }

  /** Both triangles of the block of w, with the ridge. */
  private curvatureOfWeights(lower: readonly Vector[]): DenseMatrix {
    const { workspace, columnNorms } = this.position.problem;
    const matrix = DenseMatrix.zeros(workspace, columnNorms.length, columnNorms.length);
    for (let j = 0; j < columnNorms.length; j++) {
      const row = matrix.rowVector(j);
      row.part(0, j + 1).assign(lower[j]);
      workspace.simd.copyStrided(matrix.rowVector(0).addressOf(j), matrix.stride, row.address, 1, j);
      row.increase(j, RIDGE * this.hessian.total * (columnNorms[j] ** 2 || 1));
    }
    return matrix;
  }

  /** It overwrites H. With H = L·Lᵀ, the model at u is ‖Lᵀu + L⁻¹(g − H·w)‖²/2 and a constant. */
  private *minimiseModel(
    matrix: DenseMatrix,
    gradient: Float64Array,
    w: Float64Array,
  ): Steps<Float64Array | undefined> {
    const { workspace, regularizer } = this.position.problem;
    const n = w.length;
    const reduced = new SymmetricMatrix(workspace, n);
    const roots = w.map((_, j) => Math.sqrt(matrix.rowVector(j).get(j) / n));
    reduced.clear();
    for (let j = 0; j < n; j++) reduced.rowVector(j).assign(matrix.rowVector(j));
    if (!(yield* reduced.factor())) return undefined;
    const image = Vector.zeros(workspace, n).setProduct(matrix, Vector.of(workspace, w));
    reduced.solveLower(image.assign(plusScaled(gradient, -1, image.values)).address);
    reduced.solveLowerRows(matrix.address, matrix.stride);

    const offset = image.read();
    const risk = expectation(quadraticLoss([-Infinity, Infinity], { stiffness: 1 / n }));
    const rows = { outputs: 1, offset, p: new Float64Array(n).fill(1 / n), strata: new Int32Array(n) };
    const model = { workspace, matrix, columnNorms: roots, ...rows, risk, regularizer, constraints: [] };
    const scale = dot(offset, offset);
    const unbeaten = { value: Infinity, b: new Float64Array(1), scale, unit: 0 };
    const certificate = new LinearCertificate(model, unbeaten, 1e-11, { rounding: 1e-12 * scale });
    yield* interiorPoint.run({ certificate, plan: [], trace: [] });
    return certificate.point?.w;
  }
}
