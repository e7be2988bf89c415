// A preconditioner for a Hessian whose stiff rows are fewer than its columns. With those rows A, their curvatures C and a
// diagonal D for the rest, Woodbury's identity gives
//
//     (D + AᵀCA)⁻¹ = D⁻¹ − D⁻¹Aᵀ(C⁻¹ + A·D⁻¹Aᵀ)⁻¹A·D⁻¹

import { gather } from "../../../linalg/arrays.js";
import type { Matrix } from "../../../linalg/matrix.js";
import type { Steps } from "../../../linalg/steps.js";
import { SymmetricMatrix } from "../../../linalg/symmetric.js";
import { Vector } from "../../../linalg/vector.js";
import type { Position } from "./position.js";

/** For one output, and a matrix that has `addRowGram`. */
export class Woodbury {
  private readonly rows: Matrix;
  private readonly freeColumns: Vector[];
  private readonly gram: SymmetricMatrix;
  private readonly inverse: Vector;
  private readonly image: Vector;
  private readonly correction: Vector;

  /** `stiff` lists the rows in increasing order, and `inverse` is D⁻¹. Call `factor` next. */
  constructor(
    private readonly position: Position,
    private readonly stiff: Int32Array,
    inverse: Vector,
  ) {
    const { workspace, matrix } = position.problem;
    const groups = new Int32Array(matrix.rows).fill(-1);
    for (const [k, i] of stiff.entries()) groups[i] = k;
    this.rows = matrix.aggregate({ count: stiff.length, groups, shares: new Float64Array(matrix.rows).fill(1) });
    this.freeColumns = position.freeColumns.map((column) => Vector.of(workspace, gather(column.values, stiff)));
    this.gram = new SymmetricMatrix(workspace, stiff.length);
    this.image = Vector.zeros(workspace, stiff.length);
    [this.inverse, this.correction] = [inverse.copy(), inverse.copy()];
  }

  *factor(curvature: Vector): Steps<boolean> {
    const { gram, position, inverse, stiff } = this;
    gram.clear();
    yield* this.rows.addRowGram?.(inverse.address, gram) ?? [];
    for (const [k, i] of stiff.entries()) {
      const row = gram.rowVector(k);
      for (const [j, column] of this.freeColumns.entries())
        row.add(position.freePart(inverse).get(j) * column.get(k), column);
      row.increase(k, 1 / curvature.get(i));
    }
    return yield* gram.factor();
  }

  solve(x: Vector): void {
    const { position, rows, image, correction, inverse, freeColumns } = this;
    image.setProduct(rows, x.multiply(inverse));
    for (const [j, column] of freeColumns.entries()) image.add(position.freePart(x).get(j), column);
    this.gram.solve(image.address);
    correction.fill(0).addTransposedProduct(rows, image);
    for (const [j, column] of freeColumns.entries()) position.freePart(correction).set(j, column.dot(image));
    x.subtractProducts(1, x, inverse, correction);
  }
}
