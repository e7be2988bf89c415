import { DenseMatrix } from "../linalg/dense.js";
import type { Steps } from "../linalg/steps.js";
import { SymmetricMatrix } from "../linalg/symmetric.js";
import { Vector } from "../linalg/vector.js";
import type { Core } from "./core.js";
import type { Elimination } from "./elimination.js";

/** For tall data: factors B, and then the n × n matrix K + CᵀB⁻¹C. */
export class ColumnCore implements Core {
  private readonly normal: SymmetricMatrix;
  /** C, with its tied rows multiplied by the inverse of B's factor. Then CᵀB⁻¹C = borderᵀ·diag(weights)·border. */
  private readonly border: DenseMatrix;
  private readonly weights: Vector;
  private readonly scratch: Vector;

  constructor(
    private readonly system: Elimination,
    private readonly ridge?: number,
  ) {
    const { workspace, layout } = system.operator;
    this.normal = new SymmetricMatrix(workspace, layout.coreSize);
    this.border = new DenseMatrix(workspace, layout.scalarRows.length, layout.coreSize);
    this.weights = Vector.zeros(workspace, layout.scalarRows.length);
    this.scratch = Vector.zeros(workspace, layout.scalarRows.length);
  }

  *factor(): Steps<boolean> {
    const { system, normal, border } = this;
    const { couplings, lossCouplings, sharedCount, tied, operator } = system;
    const { layout, matrix } = operator;
    normal.clear();
    if (operator.usesImage) yield* matrix.addColumnGram(system.lossCurvature.address, normal);
    normal.addDiagonal(system.weightCurvature.address, matrix.cols);
    for (let k = 0; k < lossCouplings.length; k++) {
      const coupling = lossCouplings[k];
      if (coupling) couplings.rowVector(k).addTransposedProduct(matrix, coupling);
    }
    for (let k = 0, place = layout.sharedStart; k < sharedCount; k++, place++)
      normal.rowVector(place).assign(couplings.rowVector(k));

    if (border.rows > 0) {
      if (!(yield* tied.factor())) return false;
      border.rowVector(0, border.rows).assign(couplings.rowVector(sharedCount, border.rows));
      tied.solveLowerRows(border.address, border.stride);
      for (let k = 0; k < border.rows; k++) this.weights.set(k, k < tied.size ? 1 : system.scalarWeight(k));
      yield* border.addColumnGram(this.weights.address, normal);
    }
    return yield* normal.factor(0.5, this.ridge);
  }

  solve(dx: Vector, multipliers: Vector): undefined {
    const { border, weights, scratch } = this;
    const { right, scalarRight, tied, operator } = this.system;
    const { matrix, image } = operator;
    const core = dx.part(0, border.stride).assign(right.core);
    if (operator.usesImage) core.addTransposedProduct(matrix, right.loss);
    tied.solveLower(scalarRight.address);
    core.addTransposedProduct(border, scratch.multiply(weights, scalarRight));
    this.normal.solve(core.address);

    scratch.setProduct(border, core).combine(1, scalarRight, -1, scratch);
    tied.solveUpper(multipliers.multiply(weights, scratch).address);
    if (operator.usesImage) image.setProduct(matrix, core);
  }
}
