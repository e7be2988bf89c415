import { DenseMatrix } from "../linalg/dense.js";
import { luSolver } from "../linalg/lu.js";
import { RowSystem } from "../linalg/row-system.js";
import type { Steps } from "../linalg/steps.js";
import { Vector } from "../linalg/vector.js";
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
  private readonly vectors: Record<"t" | "loss" | "image" | "mismatch" | "core" | "small" | "step" | "zeros", Vector>;
  private solveSmall: (right: Float64Array) => void = () => {};

  constructor(private readonly system: Elimination) {
    const { workspace, matrix, layout } = system.operator;
    const count = system.couplings.rows;
    this.rows = new RowSystem(workspace, matrix);
    [this.lossCouplings, this.links, this.solvedLinks] = [0, 1, 2].map(() =>
      DenseMatrix.zeros(workspace, count, matrix.rows),
    );
    const [t, loss, image, mismatch] = Vector.several(workspace, 4, matrix.rows);
    const [core, step] = Vector.several(workspace, 2, layout.coreSize);
    const zeros = Vector.zeros(workspace, Math.max(layout.coreSize, matrix.rows));
    this.vectors = { t, loss, image, mismatch, core, step, zeros, small: Vector.zeros(workspace, count) };
  }

  *factor(): Steps<boolean> {
    const { system, rows, lossCouplings, links, solvedLinks } = this;
    const { couplings } = system;
    const { core, loss, small } = this.vectors;
    const rowOf = (matrix: DenseMatrix, k: number) => matrix.rowVector(k).part(0, matrix.cols);
    this.invertCurvatures();
    if (!(yield* rows.factor())) return false;

    for (const [k, coupling] of system.lossCouplings.entries()) if (coupling) rowOf(lossCouplings, k).assign(coupling);
    const schur = Array.from({ length: couplings.rows }, () => new Float64Array(couplings.rows));
    for (const [k, row] of schur.entries()) {
      for (let l = 0; l <= k; l++) row[l] = this.smallEntry(k, l);
      const [link, solvedLink] = [rowOf(links, k), rowOf(solvedLinks, k)];
      this.project(rowOf(couplings, k), rowOf(lossCouplings, k), link);
      yield* rows.solve(link.scale(-1), solvedLink);
      for (const [factor, part, vector] of [
        [-1, couplings, core],
        [-1, lossCouplings, loss],
        [1, links, solvedLink],
      ] as const) {
        small.setProduct(part, vector, 0, k + 1);
        for (let l = 0; l <= k; l++) row[l] += factor * small.get(l);
      }
      for (let l = 0; l < k; l++) schur[l][k] = row[l];
    }
    this.solveSmall = luSolver(schur);
    return true;
  }

  *solve(dx: Vector, multipliers: Vector): Steps {
    const { right, scalarRight, operator, sharedCount, couplings } = this.system;
    const { sharedStart, coreSize } = operator.layout;
    const { small, mismatch, image, step, zeros } = this.vectors;
    const scalars = small.part(sharedCount);
    for (const sum of [dx.part(0, couplings.stride), multipliers, mismatch, image]) sum.fill(0);
    small.part(0, sharedCount).assign(right.core.part(sharedStart));
    scalars.assign(scalarRight);

    // Dividing by a tiny E magnifies rounding in dw. A second round brings M·dw back to the image.
    for (const [rightCore, rightLoss] of [
      [right.core, right.loss],
      [zeros, zeros],
    ]) {
      yield* this.solveOnce(rightCore, rightLoss);
      dx.part(0, coreSize).add(1, step);
      multipliers.add(-1, scalars);
      small.fill(0);
    }
    operator.image.assign(image);
  }

  /** Solves for `step` and `small`, with M·step + mismatch as the change of `image`. Leaves the new mismatch. */
  private *solveOnce(rightCore: Vector, rightLoss: Vector): Steps {
    const { rows, lossCouplings, links, solvedLinks } = this;
    const { couplings, operator } = this.system;
    const { workspace, matrix, layout } = operator;
    const { t, loss, core, small, step, mismatch, image } = this.vectors;

    this.project(rightCore, rightLoss, t);
    yield* rows.solve(t.add(1, mismatch), t);
    workspace.scoped(() => {
      const product = Vector.zeros(workspace, small.length);
      small.add(-1, product.setProduct(couplings, core));
      small.add(-1, product.setProduct(lossCouplings, loss));
      small.add(-1, product.setProduct(links, t));
    });
    this.solveSmall(small.values);
    t.addTransposedProduct(solvedLinks, small);

    const dw = step.part(0, matrix.cols).scale(-1, rightCore);
    step.addTransposedProduct(couplings, small).addTransposedProduct(matrix, t);
    step.part(0, layout.sharedStart).multiply(rows.columnWeights);
    dw.scale(-1);
    step.part(layout.sharedStart).assign(small);

    loss.combine(-1, t, -1, rightLoss).addTransposedProduct(lossCouplings, small);
    t.setProduct(matrix, step);
    for (let i = 0; i < matrix.rows; i++) {
      // Where the curvature D is large, a row's change follows more accurately from its multiplier than from dw.
      const inverseCurvature = rows.diagonal.get(i);
      const direct = t.get(i) + mismatch.get(i);
      const change = inverseCurvature < rows.gramDiagonal.get(i) ? -inverseCurvature * loss.get(i) : direct;
      image.increase(i, change);
      mismatch.set(i, direct - change);
    }
  }

  /** Sets `core` = E⁻¹·onWeights and `loss` = D⁻¹·onLosses, and then out = M·core − loss. */
  private project(onWeights: Vector, onLosses: Vector, out: Vector): void {
    const { matrix } = this.system.operator;
    const { core, loss } = this.vectors;
    core.part(0, matrix.cols).multiply(onWeights, this.rows.columnWeights);
    out.setProduct(matrix, core).add(-1, loss.multiply(onLosses, this.rows.diagonal));
  }

  /** Entry (k, l), l ≤ k, of the reduced system's block on γ. */
  private smallEntry(k: number, l: number): number {
    const { couplings, sharedCount, tied, operator } = this.system;
    if (l < sharedCount) return couplings.rowVector(k).get(operator.layout.sharedStart + l);
    if (k - sharedCount < tied.size) return -tied.rowVector(k - sharedCount).get(l - sharedCount);
    return k === l ? -1 / this.system.scalarWeight(k - sharedCount) : 0;
  }

  private invertCurvatures(): void {
    const { lossCurvature, weightCurvature, operator } = this.system;
    const { matrix } = operator;
    const { columnWeights, gramDiagonal, diagonal } = this.rows;
    let least = 0;
    if (weightCurvature.values.includes(0)) {
      matrix.rowSquares(columnWeights.fill(1 / matrix.cols).address, gramDiagonal.address);
      least = LEAST_CURVATURE * gramDiagonal.dot(lossCurvature) || LEAST_CURVATURE;
    }
    for (let j = 0; j < matrix.cols; j++) columnWeights.set(j, 1 / (weightCurvature.get(j) || least));
    matrix.rowSquares(columnWeights.address, gramDiagonal.address);
    for (let i = 0; i < matrix.rows; i++) {
      const curvature = lossCurvature.get(i);
      diagonal.set(i, curvature > 0 ? 1 / curvature : (gramDiagonal.get(i) || 1) / LEAST_CURVATURE);
    }
  }
}
