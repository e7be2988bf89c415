import { DenseMatrix } from "../linalg/dense.js";
import type { Steps } from "../linalg/steps.js";
import { SymmetricMatrix } from "../linalg/symmetric.js";
import type { Address } from "../linalg/workspace.js";
import type { Core } from "./core.js";
import type { Elimination } from "./elimination.js";

/** For tall data: factors B, and then the n × n matrix K + CᵀB⁻¹C. */
export class ColumnCore implements Core {
  private readonly normal: SymmetricMatrix;
  /** C, with its tied rows multiplied by the inverse of B's factor. Then CᵀB⁻¹C = borderᵀ·diag(weights)·border. */
  private readonly border: DenseMatrix;
  private readonly weights: Address;
  private readonly scratch: Address;

  constructor(
    private readonly system: Elimination,
    private readonly ridge?: number,
  ) {
    const { workspace, layout } = system.operator;
    this.normal = new SymmetricMatrix(workspace, layout.coreSize);
    this.border = new DenseMatrix(workspace, layout.scalarRows.length, layout.coreSize);
    this.weights = workspace.vector(layout.scalarRows.length);
    this.scratch = workspace.vector(layout.scalarRows.length);
  }

  *factor(): Steps<boolean> {
    const { system, normal, border } = this;
    const { couplings, lossCouplings, sharedCount, tied, operator } = system;
    const { workspace, layout, matrix } = operator;
    const { simd } = workspace;
    normal.clear();
    if (operator.usesImage) yield* matrix.addColumnGram(system.lossCurvature, normal);
    normal.addDiagonal(system.weightCurvature, matrix.cols);
    for (let k = 0; k < lossCouplings.length; k++) {
      const coupling = lossCouplings[k];
      if (coupling) matrix.addTransposed(coupling, couplings.row(k));
    }
    for (let k = 0, place = layout.sharedStart; k < sharedCount; k++, place++)
      simd.copy(normal.at(place, 0), couplings.row(k), place + 1);

    if (border.rows > 0) {
      if (!(yield* tied.factor())) return false;
      simd.copy(border.address, couplings.row(sharedCount), border.rows * border.stride);
      tied.solveLowerRows(border.address, border.stride);
      for (let k = 0; k < border.rows; k++)
        workspace.f64[this.weights / 8 + k] = k < tied.size ? 1 : system.scalarWeight(k);
      yield* border.addColumnGram(this.weights, normal);
    }
    return yield* normal.factor(0.5, this.ridge);
  }

  solve(dx: Address, multipliers: Address): undefined {
    const { border, weights, scratch } = this;
    const { right, scalarRight, tied, operator } = this.system;
    const { workspace, matrix } = operator;
    const { simd } = workspace;
    simd.copy(dx, right.core, border.stride);
    if (operator.usesImage) matrix.addTransposed(right.loss, dx);
    tied.solveLower(scalarRight);
    simd.multiplyElements(scratch, weights, scalarRight, border.rows);
    border.addTransposed(scratch, dx);
    this.normal.solve(dx);

    border.multiply(dx, scratch);
    simd.combine(scratch, 1, scalarRight, -1, scratch, border.rows);
    simd.multiplyElements(multipliers, weights, scratch, border.rows);
    tied.solveUpper(multipliers);
    if (operator.usesImage) matrix.multiply(dx, operator.image);
  }
}
