import type { ElasticNet } from "../../../catalogue/regularizer.js";
import { gather } from "../../../linalg/arrays.js";
import { SparseMatrix } from "../../../linalg/sparse.js";
import { type Steps, WORK_PER_STEP } from "../../../linalg/steps.js";
import { SLOW } from "../patience.js";
import type { Position } from "./position.js";
import type { Move, Stepper } from "./stepper.js";

const MOST_SWEEPS = 200;
/** A step ends once a sweep gains this share of what its first did. The share falls as the model gets better. */
const LAST_GAIN = { first: 0.1, least: 1e-8 };

/**
 * Proximal Newton steps under an `l1` penalty, with or without a ridge, on sparse data. The quadratic model is lowered
 * by coordinate descent on the columns that are in use or whose correlation exceeds the penalty.
 */
export class LassoSteps implements Stepper {
  private readonly columns: SparseMatrix;
  private readonly net: ElasticNet;
  private seed = 0;
  private firstDecrease = 0;
  private lastGain = LAST_GAIN.first;

  constructor(private readonly position: Position) {
    const { matrix, regularizer } = position.problem;
    this.net = regularizer.elasticNet as ElasticNet;
    this.columns = (matrix as SparseMatrix).transposed();
  }

  *step(needed: number): Steps<Move> {
    const { position } = this;
    const { lasso, ridge } = this.net;
    const { workspace, matrix } = position.problem;
    const { simd, top } = workspace;
    const { chosen, entries } = this.chooseColumns();
    const count = chosen.length;
    const { starts, indices, values, slopes, diagonal, links, intercept, offset } = this.formModel(chosen, entries);
    const w = gather(position.x.values, chosen);
    const signs = this.net.signs ? workspace.store(gather(this.net.signs, chosen)) : workspace.vector(count);
    const [target, image, order] = [workspace.store(w), workspace.vector(matrix.rows), workspace.allocate(4 * count)];

    // The gap falls with the root of the gain.
    const lastGain = Math.min(LAST_GAIN.first, Math.max(this.lastGain, needed ** 2 / 4));
    let sweeps = 0;
    for (let first = 0, gain = Infinity; gain > lastGain * first && sweeps < MOST_SWEEPS; first ||= gain) {
      // biome-ignore format: one call
      gain = simd.sweepPrimal(starts, indices, values, count, order, this.seed++, slopes, diagonal, links, signs, image, target, intercept, lasso, ridge);
      if (++sweeps % Math.ceil(WORK_PER_STEP / (2 * SLOW * entries)) === 0) yield;
    }

    const next = workspace.view(target, count);
    const direction = position.direction.fill(0).values;
    let rise = 0;
    for (let k = 0; k < count; k++) {
      direction[chosen[k]] = next[k] - w[k];
      rise += lasso * (Math.abs(next[k]) - Math.abs(w[k])) + (ridge * (next[k] - w[k]) * (next[k] + w[k])) / 2;
    }
    if (position.problem.intercept) direction[matrix.cols] = offset + workspace.f64[intercept / 8];
    workspace.top = top;
    const { step, decrease } = position.advance(rise, 0, 1);
    this.firstDecrease ||= decrease;
    this.lastGain = Math.max(LAST_GAIN.least, Math.min(LAST_GAIN.first, decrease / this.firstDecrease || 0));
    return { decrease, partial: step < 1 && decrease > 0, entries: 2 * (matrix.entries + sweeps * entries) };
  }

  /** Shuffled, since a sweep visits runs of neighbours, and neighbouring columns are often alike. */
  private chooseColumns(): { chosen: Int32Array; entries: number } {
    const { x, gradient, problem } = this.position;
    const { matrix } = problem;
    const [w, slopes] = [this.position.weightsOf(x).values, gradient.values];
    const chosen = new Int32Array(matrix.cols);
    const { starts } = this.columns.arrays();
    let count = 0;
    let entries = 0;
    for (let j = 0; j < w.length; j++) {
      if (w[j] === 0 && Math.abs(slopes[j]) <= this.net.lasso) continue;
      const turns = count * count * Math.SQRT2;
      const place = Math.floor((turns - Math.floor(turns)) * (count + 1));
      chosen[count++] = chosen[place];
      chosen[place] = j;
      entries += starts[j + 1] - starts[j];
    }
    return { chosen: chosen.subarray(0, count), entries };
  }

  /** The chosen columns times the roots of the rows' curvatures. b is eliminated: it changes by `offset` if w does not. */
  private formModel(chosen: Int32Array, entries: number) {
    const { gradient, problem } = this.position;
    const { curvature } = this.position.losses;
    const { workspace, matrix, columnNorms } = problem;
    const { simd } = workspace;
    const count = chosen.length;
    const scaled = new SparseMatrix(workspace, count, matrix.rows, entries);
    const [slopes, diagonal, links] = [0, 1, 2].map(() => workspace.vector(count));
    const [roots, intercept, list] = [
      workspace.vector(matrix.rows),
      workspace.vector(2),
      workspace.storeIntegers(chosen),
    ];
    const { f64 } = workspace;
    for (let i = 0; i < matrix.rows; i++) f64[roots / 8 + i] = Math.sqrt(curvature.get(i));
    const total = simd.dot(roots, roots, matrix.rows) || 1;
    const { starts, indices, values } = scaled;
    simd.copyScaledRows(starts, indices, values, diagonal, ...this.columns.layout(), list, count, roots);
    if (problem.intercept) {
      simd.multiplyElements(roots, roots, this.position.freeColumns[0].address, matrix.rows);
      scaled.multiply(roots, links);
    }
    const offset = problem.intercept ? -gradient.get(matrix.cols) / total : 0;
    f64[intercept / 8 + 1] = 1 / total;
    for (let k = 0; k < count; k++) {
      const link = f64[links / 8 + k];
      f64[slopes / 8 + k] = gradient.get(chosen[k]) + link * offset;
      // A column whose rows have no curvature still gets a finite step.
      const least = 1e-6 * total * columnNorms[chosen[k]] ** 2;
      f64[diagonal / 8 + k] = Math.max(f64[diagonal / 8 + k] - (link * link) / total, least);
    }
    return { starts, indices, values, slopes, diagonal, links, intercept, offset };
  }
}
