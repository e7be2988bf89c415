import { append, DoubleDoubles, noEntries, type SparseEntries } from "../linalg/double-double.js";
import { QuasiDefiniteFactors } from "../linalg/quasi-definite.js";
import type { Steps } from "../linalg/steps.js";
import { Vector } from "../linalg/vector.js";
import type { Operator } from "./operator.js";
import type { Scaling } from "./scaling.js";
import type { Solution, StepSolver } from "./step-solver.js";

/** About the multiplications of one factorisation. Handling a row at all costs as much as 50 entries do. */
export const extendedWork = ({ matrix, layout: { coreSize } }: Operator) =>
  matrix.rows * (coreSize + 50) ** 2 + coreSize ** 3;

/**
 * Solves a step's system in double-double arithmetic, for programs on which AᵀHA has a condition beyond 1e16. With
 * H = WᵀW and B = W·A it factors
 *
 *     [ −I   B     ] [ u  ]   [ 0       ]
 *     [ Bᵀ   ridge ] [ dx ] = [ Aᵀh − f ]        dz = h − Wᵀu
 *
 * Only the results are rounded to doubles, so Aᵀdz = f holds to the last digits of dz, whatever the condition.
 */
export class ExtendedSystem implements StepSolver {
  /** The unknown of each row and of each variable, numbered in the order of their elimination. */
  private readonly rowUnknowns: Int32Array;
  private readonly variableUnknowns: Int32Array;
  private readonly size: number;
  /** The rows of A, indexed by the variables' unknowns. */
  private readonly rows: SparseEntries[];
  /** The rows of W. */
  private roots: SparseEntries[] = [];
  private readonly factors: QuasiDefiniteFactors;

  constructor(
    operator: Operator,
    private readonly scaling: Scaling,
    private readonly ridge = 1e-29,
  ) {
    const { rowCount, variableCount, coreSize, scalarStart, tiedRows } = operator.layout;
    // A row that sums over locals goes after them, or it would tie each to every other. The core goes last.
    const [plainRows, locals] = [rowCount - tiedRows, variableCount - coreSize];
    this.rowUnknowns = new Int32Array(rowCount).map((_, i) => {
      if (i < scalarStart) return i;
      return i < scalarStart + tiedRows ? plainRows + locals + i - scalarStart : i - tiedRows;
    });
    this.variableUnknowns = new Int32Array(variableCount).map((_, j) =>
      j < coreSize ? rowCount + locals + j : plainRows + j - coreSize,
    );
    this.size = rowCount + variableCount;
    this.rows = rowsOf(operator, this.variableUnknowns);
    this.factors = new QuasiDefiniteFactors(this.size);
  }

  *factor(): Steps<boolean> {
    const { size, rows, rowUnknowns } = this;
    this.roots = this.scaling.roots();
    const [diagonal, lower] = [new Float64Array(size), Array.from({ length: size }, noEntries)];
    const scratch = new DoubleDoubles(size);
    for (const [i, root] of this.roots.entries()) {
      const parts = root.indices.map((k) => rows[k]);
      for (const [k, part] of parts.entries()) scratch.add(root.high[k], 0, part);
      const { indices, high, low } = scratch.take(parts);
      const own = rowUnknowns[i];
      diagonal[own] = -1;
      for (const [k, j] of indices.entries()) {
        append(lower[Math.min(own, j)], Math.max(own, j), high[k], low[k]);
        diagonal[j] += this.ridge * high[k] ** 2;
      }
    }
    // A variable that no row holds stays where it is.
    for (const j of this.variableUnknowns) diagonal[j] ||= 1;
    return yield* this.factors.factor(diagonal, lower);
  }

  *solve(f: Vector, h: Vector, { x, z, s }: Solution): Steps {
    const { rows, rowUnknowns, variableUnknowns } = this;
    const unknowns = new DoubleDoubles(this.size);
    const [dz, minusDs] = [new DoubleDoubles(rows.length), new DoubleDoubles(rows.length)];
    dz.high.set(h.values);
    for (const [j, own] of variableUnknowns.entries()) unknowns.set(own, -f.get(j));
    for (const [i, row] of rows.entries()) unknowns.add(dz.high[i], 0, row);
    this.factors.solve(unknowns);
    yield;
    for (const [i, own] of rowUnknowns.entries()) {
      dz.add(-unknowns.high[own], -unknowns.low[own], this.roots[i]);
      minusDs.subtractDot(i, rows[i], unknowns);
    }
    x.assign(Float64Array.from(variableUnknowns, (own) => unknowns.high[own]));
    z.assign(dz.high);
    s.assign(minusDs.high).scale(-1);
  }
}

/** A as a sparse matrix, with each variable's column at the given index. */
function rowsOf(operator: Operator, indexOf: Int32Array): SparseEntries[] {
  const { workspace, layout } = operator;
  const rows = Array.from({ length: layout.rowCount }, noEntries);
  for (const { expression, offset } of layout.rows)
    for (const [variable, coefficient] of expression.terms)
      for (let i = 0; variable.kind === "local" && i < variable.block.size; i++) {
        const value = typeof coefficient === "number" ? coefficient : coefficient[i];
        append(rows[expression.block ? offset + i : offset], indexOf[layout.placeOf(variable) + i], value);
      }
  workspace.scoped(() => {
    const [unit, column] = [Vector.zeros(workspace, layout.variableCount), Vector.zeros(workspace, layout.rowCount)];
    for (let j = 0; j < layout.coreSize; j++) {
      unit.fill(0).set(j, 1);
      operator.apply(unit, column);
      for (const [i, value] of column.values.entries()) if (value !== 0) append(rows[i], indexOf[j], value);
    }
  });
  return rows;
}
