import { DenseMatrix } from "../linalg/dense.js";
import { luSolver } from "../linalg/lu.js";
import { RowSystem } from "../linalg/row-system.js";
import type { Steps } from "../linalg/steps.js";
import type { Address } from "../linalg/workspace.js";
import type { Core } from "./core.js";
import type { Elimination } from "./elimination.js";

/** A curvature of zero is raised to this share of what the other side contributes; refinement removes the bias. */
const LEAST_CURVATURE = 1e-13;

/**
 * For wide data: works with the m × m matrix N = D⁻¹ + M·E⁻¹·Mᵀ. Let γ be the shared variables and y, with couplings F_w
 * and F_L to the two sides. With t = D·dL + F_L·γ − r_L and P = D⁻¹F_L − M·E⁻¹F_w,
 *
 *     N·t = M·E⁻¹r_w − D⁻¹r_L + P·γ        dw = E⁻¹(r_w − F_w·γ − Mᵀt)
 *
 * and what remains for γ is small and dense.
 */
export class RowCore implements Core {
  private readonly rows: RowSystem;
  private readonly lossCouplings: DenseMatrix;
  /** Pᵀ and (N⁻¹P)ᵀ. */
  private readonly links: DenseMatrix;
  private readonly solvedLinks: DenseMatrix;
  private readonly vectors: Record<"t" | "loss" | "image" | "mismatch" | "core" | "small" | "step" | "zeros", Address>;
  private solveSmall: (right: Float64Array) => void = () => {};

  constructor(private readonly system: Elimination) {
    const { workspace, matrix, layout } = system.operator;
    const count = system.couplings.rows;
    this.rows = new RowSystem(workspace, matrix);
    [this.lossCouplings, this.links, this.solvedLinks] = [0, 1, 2].map(() =>
      DenseMatrix.zeros(workspace, count, matrix.rows),
    );
    const [t, loss, image, mismatch] = [0, 1, 2, 3].map(() => workspace.vector(matrix.rows));
    const [core, step] = [0, 1].map(() => workspace.vector(layout.coreSize));
    const zeros = workspace.vector(Math.max(layout.coreSize, matrix.rows));
    this.vectors = { t, loss, image, mismatch, core, step, zeros, small: workspace.vector(count) };
  }

  *factor(): Steps<boolean> {
    const { system, rows, lossCouplings, links, solvedLinks } = this;
    const { couplings, operator } = system;
    const { workspace, matrix } = operator;
    const { simd } = workspace;
    const { core, loss, small } = this.vectors;
    this.invertCurvatures();
    if (!(yield* rows.factor())) return false;

    for (const [k, coupling] of system.lossCouplings.entries())
      if (coupling) simd.copy(lossCouplings.row(k), coupling, matrix.rows);
    const schur = Array.from({ length: couplings.rows }, () => new Float64Array(couplings.rows));
    for (const [k, row] of schur.entries()) {
      for (let l = 0; l <= k; l++) row[l] = this.smallEntry(k, l);
      this.project(couplings.row(k), lossCouplings.row(k), links.row(k));
      simd.scale(links.row(k), -1, links.row(k), matrix.rows);
      yield* rows.solve(links.row(k), solvedLinks.row(k));
      for (const [factor, part, vector] of [
        [-1, couplings, core],
        [-1, lossCouplings, loss],
        [1, links, solvedLinks.row(k)],
      ] as const) {
        part.multiply(vector, small, 0, k + 1);
        for (let l = 0; l <= k; l++) row[l] += factor * workspace.f64[small / 8 + l];
      }
      for (let l = 0; l < k; l++) schur[l][k] = row[l];
    }
    this.solveSmall = luSolver(schur);
    return true;
  }

  *solve(dx: Address, multipliers: Address): Steps {
    const { right, scalarRight, operator, sharedCount } = this.system;
    const { workspace, matrix, layout } = operator;
    const { simd } = workspace;
    const { small, mismatch, image, step, zeros } = this.vectors;
    const scalarCount = layout.scalarRows.length;
    simd.clear(dx, this.system.couplings.stride);
    simd.clear(multipliers, scalarCount);
    simd.clear(mismatch, matrix.rows);
    simd.clear(image, matrix.rows);
    simd.copy(small, right.core + 8 * layout.sharedStart, sharedCount);
    simd.copy(small + 8 * sharedCount, scalarRight, scalarCount);

    // Dividing by a tiny E magnifies rounding in dw. A second round brings M·dw back to the image.
    for (const [rightCore, rightLoss] of [
      [right.core, right.loss],
      [zeros, zeros],
    ]) {
      yield* this.solveOnce(rightCore, rightLoss);
      simd.combine(dx, 1, dx, 1, step, layout.coreSize);
      simd.combine(multipliers, 1, multipliers, -1, small + 8 * sharedCount, scalarCount);
      simd.clear(small, sharedCount + scalarCount);
    }
    simd.copy(operator.image, image, matrix.rows);
  }

  /** Solves for `step` and `small`, with M·step + mismatch as the change of `image`. Leaves the new mismatch. */
  private *solveOnce(rightCore: Address, rightLoss: Address): Steps {
    const { rows, lossCouplings, links, solvedLinks } = this;
    const { couplings, operator, sharedCount } = this.system;
    const { workspace, matrix, layout } = operator;
    const { simd } = workspace;
    const { t, loss, core, small, step, mismatch, image } = this.vectors;
    const count = couplings.rows;

    this.project(rightCore, rightLoss, t);
    simd.combine(t, 1, t, 1, mismatch, matrix.rows);
    yield* rows.solve(t, t);
    workspace.scoped(() => {
      const product = workspace.vector(count);
      for (const [part, vector] of [
        [couplings, core],
        [lossCouplings, loss],
        [links, t],
      ] as const) {
        part.multiply(vector, product);
        simd.combine(small, 1, small, -1, product, count);
      }
    });
    this.solveSmall(workspace.view(small, count));
    solvedLinks.addTransposed(small, t);

    simd.scale(step, -1, rightCore, matrix.cols);
    couplings.addTransposed(small, step);
    matrix.addTransposed(t, step);
    simd.multiplyElements(step, step, rows.columnWeights, layout.sharedStart);
    simd.scale(step, -1, step, matrix.cols);
    simd.copy(step + 8 * layout.sharedStart, small, sharedCount);

    simd.combine(loss, -1, t, -1, rightLoss, matrix.rows);
    lossCouplings.addTransposed(small, loss);
    matrix.multiply(step, t);
    const { f64 } = workspace;
    for (let i = 0; i < matrix.rows; i++) {
      // A stiff row's change follows more accurately from its force, and a soft row's from dw.
      const compliance = f64[rows.diagonal / 8 + i];
      const direct = f64[t / 8 + i] + f64[mismatch / 8 + i];
      const change = compliance < f64[rows.gramDiagonal / 8 + i] ? -compliance * f64[loss / 8 + i] : direct;
      f64[image / 8 + i] += change;
      f64[mismatch / 8 + i] = direct - change;
    }
  }

  /** Sets `core` = E⁻¹·onWeights and `loss` = D⁻¹·onLosses, and then out = M·core − loss. */
  private project(onWeights: Address, onLosses: Address, out: Address): void {
    const { workspace, matrix } = this.system.operator;
    const { core, loss } = this.vectors;
    workspace.simd.multiplyElements(core, onWeights, this.rows.columnWeights, matrix.cols);
    workspace.simd.multiplyElements(loss, onLosses, this.rows.diagonal, matrix.rows);
    matrix.multiply(core, out);
    workspace.simd.combine(out, 1, out, -1, loss, matrix.rows);
  }

  /** Entry (k, l), l ≤ k, of the reduced system's block on γ. */
  private smallEntry(k: number, l: number): number {
    const { couplings, sharedCount, tied, operator } = this.system;
    const { f64 } = operator.workspace;
    if (l < sharedCount) return f64[couplings.row(k) / 8 + operator.layout.sharedStart + l];
    if (k - sharedCount < tied.size) return -f64[tied.at(k - sharedCount, l - sharedCount) / 8];
    return k === l ? -1 / this.system.scalarWeight(k - sharedCount) : 0;
  }

  private invertCurvatures(): void {
    const { lossCurvature, weightCurvature, operator } = this.system;
    const { workspace, matrix } = operator;
    const { f64, simd } = workspace;
    const { columnWeights, gramDiagonal, diagonal } = this.rows;
    let least = 0;
    if (workspace.view(weightCurvature, matrix.cols).includes(0)) {
      workspace.view(columnWeights, matrix.cols).fill(1 / matrix.cols);
      matrix.rowSquares(columnWeights, gramDiagonal);
      least = LEAST_CURVATURE * simd.dot(gramDiagonal, lossCurvature, matrix.rows) || LEAST_CURVATURE;
    }
    for (let j = 0; j < matrix.cols; j++) f64[columnWeights / 8 + j] = 1 / (f64[weightCurvature / 8 + j] || least);
    matrix.rowSquares(columnWeights, gramDiagonal);
    for (let i = 0; i < matrix.rows; i++) {
      const curvature = f64[lossCurvature / 8 + i];
      f64[diagonal / 8 + i] = curvature > 0 ? 1 / curvature : (f64[gramDiagonal / 8 + i] || 1) / LEAST_CURVATURE;
    }
  }
}
