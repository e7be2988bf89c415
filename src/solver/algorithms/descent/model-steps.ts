import { expectation } from "../../../catalogue/families.js";
import { quadraticLoss } from "../../../catalogue/scalar/quadratic.js";
import { LinearCertificate } from "../../../certificate/linear.js";
import { dot, plusScaled } from "../../../linalg/arrays.js";
import { DenseMatrix } from "../../../linalg/dense.js";
import type { Steps } from "../../../linalg/steps.js";
import { SymmetricMatrix } from "../../../linalg/symmetric.js";
import { interiorPoint } from "../interior-point/index.js";
import { SLOW } from "../patience.js";
import { Hessian } from "./hessian.js";
import { LassoModel } from "./lasso-model.js";
import type { Position } from "./position.js";
import type { Move, Stepper } from "./stepper.js";

/** A ridge, as a share of a column's typical curvature, that keeps the model bounded along collinear columns. */
const RIDGE = 1e-9;

/**
 * Proximal Newton steps under any regularizer. The risk's quadratic model is a least-squares problem with as many rows
 * as columns, which the general method solves unless the regularizer is an elastic net.
 */
export class ModelSteps implements Stepper {
  private readonly hessian: Hessian;

  constructor(private readonly position: Position) {
    this.hessian = new Hessian(position);
  }

  *step(): Steps<Move> {
    const { position, hessian } = this;
    const { problem } = position;
    const size = position.x.length;
    const { workspace, matrix, regularizer } = problem;
    const { cols } = matrix;
    const { top } = workspace;
    const { w } = position.point;
    const full = new SymmetricMatrix(workspace, size);
    hessian.update();
    yield* hessian.form(full);
    const gradient = position.gradient.read();
    const rowOf = (k: number) => workspace.view(full.at(k, 0), k + 1);
    // Eliminates c and b.
    for (let k = size - 1; k >= cols; k--) {
      const pivot = rowOf(k);
      for (let j = 0; j < k; j++) {
        workspace.simd.combine(full.at(j, 0), 1, full.at(j, 0), -pivot[j] / pivot[k], full.at(k, 0), j + 1);
        gradient[j] -= (pivot[j] / pivot[k]) * gradient[k];
      }
    }
    const curvature = this.curvatureOfWeights(full);
    const [slopes, net] = [gradient.subarray(0, cols), regularizer.elasticNet];
    const exact = net && (yield* new LassoModel(workspace, curvature, slopes, w, net).minimise());
    const target = exact ?? (yield* this.minimiseModel(curvature, slopes, w)) ?? w;
    const direction = position.direction.fill(0).values;
    direction.set(plusScaled(target, -1, w));
    for (let k = cols; k < size; k++) direction[k] = -(gradient[k] + dot(rowOf(k), direction)) / rowOf(k)[k];
    workspace.top = top;

    const { step, decrease } = position.advance(regularizer.value(target) - regularizer.value(w), 0, 1);
    hessian.review(decrease);
    const work = hessian.factoringWork + (exact ? 1 : 10) * cols ** 3;
    return { decrease, partial: step < 1 && decrease > 0, entries: 2 * matrix.entries + work / SLOW };
  }

  /** Both triangles of the block of w, with the ridge. */
  private curvatureOfWeights(full: SymmetricMatrix): DenseMatrix {
    const { workspace, columnNorms } = this.position.problem;
    const matrix = DenseMatrix.zeros(workspace, columnNorms.length, columnNorms.length);
    const { f64 } = workspace;
    for (let j = 0; j < columnNorms.length; j++) {
      for (let k = 0; k <= j; k++) f64[matrix.row(j) / 8 + k] = f64[matrix.row(k) / 8 + j] = f64[full.at(j, k) / 8];
      f64[matrix.row(j) / 8 + j] += RIDGE * this.hessian.total * (columnNorms[j] ** 2 || 1);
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
    const [image, start] = [workspace.vector(n), workspace.store(w)];
    const roots = w.map((_, j) => Math.sqrt(workspace.f64[matrix.row(j) / 8 + j] / n));
    reduced.clear();
    for (let j = 0; j < n; j++) workspace.simd.copy(reduced.at(j, 0), matrix.row(j), j + 1);
    if (!(yield* reduced.factor())) return undefined;
    matrix.multiply(start, image);
    workspace.view(image, n).set(plusScaled(gradient, -1, workspace.view(image, n)));
    reduced.solveLower(image);
    reduced.solveLowerRows(matrix.address, matrix.stride);

    const offset = workspace.read(image, n);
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
