import type { Steps } from "../../../linalg/steps.js";
import { WORK_PER_STEP } from "../../../linalg/steps.js";
import { SymmetricMatrix } from "../../../linalg/symmetric.js";
import { Vector } from "../../../linalg/vector.js";
import { SLOW } from "../patience.js";
import type { Hessian } from "./hessian.js";

/** The most entries in the Cholesky factors of a preconditioner. */
export const MOST_FACTORED = 2e7;

const sizeOf = ({ base, position }: Hessian) => base.cols + position.freeColumns.length;

/** What a factor for each output costs, in multiplications. */
export function separateWork(hessian: Hessian): number {
  const { outputs } = hessian.position.problem;
  return outputs * sizeOf(hessian) ** 2 > MOST_FACTORED ? Infinity : outputs * hessian.factoringWork;
}

/** What one factor for all outputs costs. It is for rows that tie a few classes together, which separate ones miss. */
export function jointWork(hessian: Hessian): number {
  const [{ outputs }, size] = [hessian.position.problem, sizeOf(hessian)];
  if (outputs === 1 || hessian.layout === undefined || (outputs * size) ** 2 > MOST_FACTORED) return Infinity;
  const blocks = hessian.activeRows * (1 + hessian.activeRows / hessian.base.rows / 2);
  return SLOW * blocks * size * (size + 20) + (outputs * size) ** 3 / 6;
}

/** A preconditioner from the diagonal part of the curvature: Cholesky factors in each output's w, b and c. */
export class ColumnFactors {
  private readonly factors: SymmetricMatrix[];
  /** x with each output's entries together. */
  private readonly ordered: Vector;
  private readonly size: number;

  /** Call `factor` next. */
  constructor(
    private readonly hessian: Hessian,
    readonly isJoint: boolean,
  ) {
    const { workspace, outputs } = hessian.position.problem;
    this.size = sizeOf(hessian);
    const length = isJoint ? 1 : outputs;
    this.factors = Array.from({ length }, () => new SymmetricMatrix(workspace, (outputs * this.size) / length));
    this.ordered = Vector.zeros(workspace, outputs * this.size);
  }

  /** The weights at which `mask` is 0 are held still. */
  *factor(mask?: Vector): Steps<boolean> {
    const { hessian, size, isJoint } = this;
    const { ridge, total, base } = hessian;
    const { columnNorms } = hessian.position.problem;
    for (const [first, factor] of this.factors.entries()) {
      yield* isJoint ? this.formJoint(factor) : hessian.form(factor, first);
      for (let at = 0; at < factor.size; at++) {
        const [k, j] = [first + Math.floor(at / size), at % size];
        // A sample may miss a column's rows, so the diagonal keeps a little of what they would give.
        const own = j < base.cols ? ridge + (isJoint ? 0 : 1e-6) * total * columnNorms[j] ** 2 || 1 : hessian.damping;
        factor.rowVector(at).increase(at, j < base.cols && mask?.get(k * base.cols + j) === 0 ? 1e30 * total : own);
      }
      if (!(yield* factor.factor())) return false;
    }
    return true;
  }

  solve(x: Vector): void {
    const { ordered, size, hessian } = this;
    const [{ outputs }, { cols }] = [hessian.position.problem, hessian.base];
    // With several outputs, the only free column is the intercept.
    const pairs = Array.from({ length: outputs }, (_, k) => [
      [ordered.part(k * size, cols), x.part(k * cols, cols)],
      [ordered.part(k * size + cols, size - cols), x.part(outputs * cols + k, size - cols)],
    ]).flat();
    for (const [own, given] of pairs) own.assign(given);
    for (const [k, factor] of this.factors.entries()) factor.solve(ordered.addressOf(k * size));
    for (const [own, given] of pairs) given.assign(own);
  }

  /**
   * A row's block of curvatures has sums of 0, so it is taken for the Laplacian with its diagonal d: among m classes, k and l
   * are tied by d_k·d_l/Σd·m/(m − 1). That is exact for two classes, and for any number that tie evenly.
   */
  private *formJoint(out: SymmetricMatrix): Steps {
    const { hessian, size } = this;
    const { base, position, curvature, layout = 0 } = hessian;
    const { workspace, outputs } = position.problem;
    const { simd } = workspace;
    const [row, tied] = [this.ordered.part(0, size), new Int32Array(outputs)];
    const addBlock = (k: number, l: number, weight: number) =>
      simd.addScaledSquare(out.at(k * size, l * size), out.stride, weight, row.address, size);
    out.clear();
    for (let i = 0, work = 0; i < base.rows; i++) {
      const at = (k: number) => curvature.get(i * outputs + k);
      let [count, total] = [0, 0];
      for (let k = 0; k < outputs; k++)
        if (at(k) > 0) {
          tied[count++] = k;
          total += at(k);
        }
      if (count < 2) continue;
      simd.addRow(row.fill(0).address, 1, layout, i);
      for (const column of position.freeColumns) row.set(base.cols, column.get(i));
      const rate = count / (count - 1) / total;
      for (const k of tied.subarray(0, count)) {
        addBlock(k, k, rate * at(k) * (total - at(k)));
        for (let l = 0; tied[l] < k; l++) addBlock(k, tied[l], -rate * at(k) * at(tied[l]));
      }
      work += (SLOW * (count * size) ** 2) / 2;
      if (work < WORK_PER_STEP) continue;
      work = 0;
      yield;
    }
  }
}
