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
  /** Along a path: room for λ from before a step, and for the Hessian's weights. */
  private readonly before?: Vector[];

  constructor(
    private readonly position: Position,
    private readonly memory?: PathMemory,
  ) {
    this.hessian = new Hessian(position);
    // A sample's large weights would push the model's multipliers out of their range.
    if (memory) this.hessian.sample = Infinity;
    this.before = memory && Vector.several(position.problem.workspace, 2, position.problem.matrix.rows);
  }

  *step(): Steps<Move> {
    const { position, hessian, memory, before } = this;
    const { workspace, matrix, regularizer } = position.problem;
    const { w } = position.point;
    hessian.update();
    const kept = this.keptHessian();
    const { target, isExact } = yield* workspace.scopedSteps(this.findDirection(w, kept));
    before?.[0].assign(position.losses.dual);
    if (memory?.hessian) before?.[1].assign(memory.hessian.weights);

    const { step, decrease } = position.advance(regularizer.value(target) - regularizer.value(w), 0, 1, !!memory);
    hessian.review(decrease);
    const work = (kept ? 0 : hessian.factoringWork) + (isExact ? 1 : 10) * matrix.cols ** 3;
    return {
      decrease,
      partial: step < 1 && decrease > 0,
      entries: 2 * matrix.entries + work / SLOW,
      proof: before && step === 1 && isExact ? proofOfModel(position, before[0], before[1]) : undefined,
    };
  }

  /** The Hessian of an earlier point, until the further steps that it has caused cost as much as a new one would. */
  private keptHessian(): KeptHessian | undefined {
    const { problem, x } = this.position;
    const kept = this.memory?.hessian;
    if (kept?.matrix !== problem.matrix || kept.pivots.length !== x.length - problem.matrix.cols) return undefined;
    if (this.steps++ > 0) kept.waste += 3 * SLOW * problem.matrix.entries;
    return kept.waste < factoringWork(problem) && this.steps < MOST_STALE_STEPS ? kept : undefined;
  }

  /** Sets the position's direction towards the model's minimum, and returns that one's w. */
  private *findDirection(w: Float64Array, kept?: KeptHessian): Steps<{ target: Float64Array; isExact: boolean }> {
    const { position } = this;
    const { workspace, regularizer } = position.problem;
    const cols = w.length;
    const curvature = new DenseMatrix(workspace, cols, cols);
    if (kept) curvature.rowVector(0, cols).assign(kept.reduced);
    const pivots = kept?.pivots ?? (yield* workspace.scopedSteps(this.form(curvature)));

    const gradient = position.gradient.read();
    for (let k = gradient.length - 1; k >= cols; k--) {
      const pivot = pivots[k - cols];
      for (let j = 0; j < k; j++) gradient[j] -= (pivot[j] / pivot[k]) * gradient[k];
    }
    const [slopes, net] = [gradient.subarray(0, cols), regularizer.elasticNet];
    const exact = net && (yield* new LassoModel(workspace, curvature, slopes, w, net).minimise());
    const target = exact ?? (yield* this.minimiseModel(curvature, slopes, w)) ?? w;
    const direction = position.direction.fill(0).assign(plusScaled(target, -1, w)).values;
    for (const [k, pivot] of pivots.entries())
      direction[cols + k] = -(gradient[cols + k] + dot(pivot, direction)) / pivot[cols + k];
    return { target, isExact: exact !== undefined };
  }

  /** Writes both triangles of the block of w, with the ridge and with c and b eliminated. Returns the rows of those. */
  private *form(out: DenseMatrix): Steps<Float64Array[]> {
    const { position, hessian, memory } = this;
    const { workspace, matrix, columnNorms } = position.problem;
    const [size, cols] = [position.x.length, matrix.cols];
    const full = new SymmetricMatrix(workspace, size);
    yield* hessian.form(full);
    const rows = Array.from({ length: size }, (_, k) => full.rowVector(k));
    for (let k = size - 1; k >= cols; k--)
      for (let j = 0; j < k; j++) rows[j].add(-rows[k].get(j) / rows[k].get(k), rows[k]);
    out.rowVector(0, cols).fill(0);
    for (let j = 0; j < cols; j++) {
      const row = out.rowVector(j);
      row.part(0, j + 1).assign(rows[j]);
      workspace.simd.copyStrided(out.rowVector(0).addressOf(j), out.stride, row.address, 1, j);
      row.increase(j, RIDGE * hessian.total * (columnNorms[j] ** 2 || 1));
    }
    const pivots = rows.slice(cols).map((row) => row.read());
    if (memory)
      memory.hessian = {
        matrix,
        weights: position.losses.curvature.read(),
        reduced: out.rowVector(0, cols).read(),
        pivots,
        waste: 0,
      };
    return pivots;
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
