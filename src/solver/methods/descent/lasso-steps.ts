import type { SparseMatrix } from "../../../linalg/sparse.js";
import { type Steps, WORK_PER_STEP } from "../../../linalg/steps.js";
import type { Address } from "../../../linalg/workspace.js";
import { type Split, splitTerms } from "../../closed-dual.js";
import { SLOW } from "../patience.js";
import type { Position } from "./position.js";
import type { Move, Stepper } from "./stepper.js";

const MOST_SWEEPS = 100;
/** A step ends once a sweep gains this share of what the first one did. */
const LAST_GAIN = 0.01;

/**
 * Proximal Newton steps under an `l1` penalty, with or without a ridge, on sparse data. The quadratic model is lowered
 * by coordinate descent on the columns that are in use or are pulled harder than the penalty resists.
 */
export class LassoSteps implements Stepper {
  private readonly columns: SparseMatrix;
  private readonly layout: Address;
  private readonly list: Address;
  private readonly vectors: Record<
    "slopes" | "diagonal" | "links" | "signs" | "target" | "forces" | "intercept",
    Address
  >;
  private readonly lasso: number;
  private readonly ridge: number;
  private sweeps = 0;

  constructor(private readonly position: Position) {
    const { workspace, matrix, goal } = position.problem;
    const { lasso, main } = splitTerms(goal) as Split;
    [this.lasso, this.ridge] = [lasso, main?.size ?? 0];
    this.columns = (matrix as SparseMatrix).transposed();
    this.layout = workspace.storeIntegers(this.columns.layout());
    this.list = workspace.allocate(4 * matrix.cols);
    const [slopes, diagonal, links, signs, target] = [0, 1, 2, 3, 4].map(() => workspace.vector(matrix.cols));
    if (goal.signs) workspace.f64.set(goal.signs, signs / 8);
    const [forces, intercept] = [workspace.vector(matrix.rows), workspace.vector(2)];
    this.vectors = { slopes, diagonal, links, signs, target, forces, intercept };
  }

  *step(): Steps<Move> {
    const { position, layout, list, lasso, ridge } = this;
    const { workspace, matrix, goal } = position.problem;
    const { simd } = workspace;
    const { slopes, diagonal, links, signs, target, forces, intercept } = this.vectors;
    const { curvature } = position;
    const { count, entries } = this.chooseColumns();
    const offset = this.prepareModel(count);
    simd.copy(target, position.x, matrix.cols);
    simd.clear(forces, matrix.rows);

    let sweeps = 0;
    for (let first = 0, gain = Infinity; gain > LAST_GAIN * first && sweeps < MOST_SWEEPS; first ||= gain) {
      simd.shuffle(list, count, this.sweeps++);
      // biome-ignore format: one call
      gain = simd.sweepPrimal(layout, list, count, slopes, diagonal, links, signs, curvature, forces, target, intercept, lasso, ridge);
      if (++sweeps % Math.ceil(WORK_PER_STEP / (2 * SLOW * entries)) === 0) yield;
    }

    const [w, next] = [workspace.view(position.x, matrix.cols), workspace.view(target, matrix.cols)];
    const direction = workspace.view(position.direction, position.size);
    let rise = 0;
    for (let j = 0; j < w.length; j++) {
      direction[j] = next[j] - w[j];
      rise += lasso * (Math.abs(next[j]) - Math.abs(w[j])) + (ridge * direction[j] * (next[j] + w[j])) / 2;
    }
    if (goal.intercept) direction[matrix.cols] = offset + workspace.f64[intercept / 8];
    const { step, promise } = position.advance(rise, 0, 1);
    return { promise, partial: step < 1 && promise > 0, entries: 2 * (matrix.entries + sweeps * entries) };
  }

  private chooseColumns(): { count: number; entries: number } {
    const { x, gradient, problem } = this.position;
    const { workspace, matrix } = problem;
    const [w, slopes] = [workspace.view(x, matrix.cols), workspace.view(gradient, matrix.cols)];
    const list = workspace.integers(this.list, matrix.cols);
    const { starts } = this.columns.arrays();
    let [count, entries] = [0, 0];
    for (let j = 0; j < w.length; j++) {
      if (w[j] === 0 && Math.abs(slopes[j]) <= this.lasso) continue;
      list[count++] = j;
      entries += starts[j + 1] - starts[j];
    }
    return { count, entries };
  }

  /** The model's slopes and diagonal, with b eliminated. Returns the change of b that goes with no change of w. */
  private prepareModel(count: number): number {
    const { gradient, curvature, offsets, problem } = this.position;
    const { workspace, matrix, spreads } = problem;
    const { simd, f64 } = workspace;
    const { slopes, diagonal, links, forces, intercept } = this.vectors;
    const [labels] = offsets;
    if (labels) simd.multiplyElements(forces, curvature, labels, matrix.rows);
    else workspace.view(forces, matrix.rows).fill(1);
    const total = simd.dot(forces, labels ?? curvature, matrix.rows) || 1;
    simd.listedMoments(this.layout, this.list, count, curvature, labels ? forces : 0, diagonal, links);
    const offset = labels ? -f64[gradient / 8 + matrix.cols] / total : 0;
    f64.set([0, 1 / total], intercept / 8);
    for (const j of workspace.integers(this.list, count)) {
      const link = f64[links / 8 + j];
      f64[slopes / 8 + j] = f64[gradient / 8 + j] + link * offset;
      // A column whose rows do not bend still gets a finite step.
      f64[diagonal / 8 + j] = Math.max(f64[diagonal / 8 + j] - (link * link) / total, 1e-6 * total * spreads[j] ** 2);
    }
    return offset;
  }
}
