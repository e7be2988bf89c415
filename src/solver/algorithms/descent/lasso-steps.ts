import type { ElasticNet } from "../../../catalogue/regularizer.js";
import { gather } from "../../../linalg/arrays.js";
import { SparseMatrix } from "../../../linalg/sparse.js";
import { type Steps, WORK_PER_STEP } from "../../../linalg/steps.js";
import { Vector } from "../../../linalg/vector.js";
import { NEAR_PENALTY } from "../../../problem/evaluate.js";
import type { PathMemory } from "../../path.js";
import { SLOW } from "../patience.js";
import type { Position } from "./position.js";
import { type Move, proofOfModel, type Stepper } from "./stepper.js";

const MOST_SWEEPS = 200;
/** A step ends once a sweep gains this share of what its first did. The share falls as the model gets better. */
const LAST_GAIN = { first: 0.1, least: 1e-8 };

/**
 * Proximal Newton steps under an `l1` penalty, with or without a ridge, on sparse data, as in glmnet (Friedman, Hastie
 * and Tibshirani, 2010). The quadratic model is lowered by coordinate descent on the columns that are in use or whose
 * correlation exceeds the penalty.
 */
export class LassoSteps implements Stepper {
  private readonly columns: SparseMatrix;
  private readonly net: ElasticNet;
  private seed = 0;
  private firstDecrease = 0;
  private lastGain = LAST_GAIN.first;

  /** Along a path, where one step is meant to be enough: room for λ and the curvature from before it. */
  private readonly before?: Vector[];

  constructor(
    private readonly position: Position,
    memory?: PathMemory,
  ) {
    const { workspace, matrix, regularizer } = position.problem;
    this.before = memory && Vector.several(workspace, 2, matrix.rows);
    this.net = regularizer.elasticNet as ElasticNet;
    const sparse = matrix as SparseMatrix;
    this.columns = sparse.byColumns?.transposed ?? sparse.transposed();
  }

  *step(needed: number): Steps<Move> {
    const { position, before } = this;
    const { workspace, matrix } = position.problem;
    // The gap falls with the root of the gain.
    const lastGain = Math.min(LAST_GAIN.first, Math.max(before && needed > 0 ? 0 : this.lastGain, needed ** 2 / 4));
    const { rise, entries } = yield* workspace.scopedSteps(this.findDirection(lastGain));
    before?.[0].assign(position.losses.dual);
    before?.[1].assign(position.losses.curvature);
    const { step, decrease } = position.advance(rise, 0, 1, !!before);
    this.firstDecrease ||= decrease;
    this.lastGain = Math.max(LAST_GAIN.least, Math.min(LAST_GAIN.first, decrease / this.firstDecrease || 0));
    return {
      decrease,
      partial: step < 1 && decrease > 0,
      entries: 2 * (matrix.entries + entries),
      proof: before && step === 1 ? proofOfModel(position, before[0], before[1]) : undefined,
    };
  }

  /** Sets the position's direction. Returns the regularizer's rise along it, and the entries that the sweeps read. */
  private *findDirection(lastGain: number): Steps<{ rise: number; entries: number }> {
    const { position } = this;
    const { lasso, ridge } = this.net;
    const { workspace, matrix } = position.problem;
    const { chosen, entries } = this.chooseColumns();
    const count = chosen.length;
    const { offset, ...model } = this.formModel(chosen, entries);
    const w = gather(position.x.values, chosen);
    const signs = Vector.of(workspace, this.net.signs ? gather(this.net.signs, chosen) : new Float64Array(count));
    const [target, image, order] = [
      Vector.of(workspace, w),
      Vector.zeros(workspace, matrix.rows),
      workspace.storeIntegers(chosen),
    ];
    const record = workspace.record("PrimalSweep", { ...model, order, signs, image, target, lasso, ridge });

    let sweeps = 0;
    for (let first = 0, gain = Infinity; gain > lastGain * first && sweeps < MOST_SWEEPS; first ||= gain) {
      gain = workspace.simd.sweepPrimal(record, count, this.seed++);
      if (++sweeps % Math.ceil(WORK_PER_STEP / (2 * SLOW * entries)) === 0) yield;
    }

    const [next, direction] = [target.values, position.direction.fill(0).values];
    let rise = 0;
    for (let k = 0; k < count; k++) {
      direction[chosen[k]] = next[k] - w[k];
      rise += lasso * (Math.abs(next[k]) - Math.abs(w[k])) + (ridge * (next[k] - w[k]) * (next[k] + w[k])) / 2;
    }
    if (position.problem.intercept) direction[matrix.cols] = offset + model.intercept.get(0);
    return { rise, entries: sweeps * entries };
  }

  /** Shuffled, since a sweep visits runs of neighbours, and neighbouring columns are often alike. */
  private chooseColumns(): { chosen: Int32Array; entries: number } {
    const { x, gradient } = this.position;
    const [w, slopes] = [this.position.weightsOf(x).values, gradient.values];
    const chosen: number[] = [];
    const { starts } = this.columns.arrays();
    const threshold = (this.before ? NEAR_PENALTY : 1) * this.net.lasso;
    let count = 0;
    let entries = 0;
    for (let j = 0; j < w.length; j++) {
      if (w[j] === 0 && Math.abs(slopes[j]) <= threshold) continue;
      const turns = count * count * Math.SQRT2;
      const place = Math.floor((turns - Math.floor(turns)) * (count + 1));
      chosen[count++] = chosen[place] ?? j;
      chosen[place] = j;
      entries += starts[j + 1] - starts[j];
    }
    return { chosen: Int32Array.from(chosen), entries };
  }

  /** The chosen columns times the roots of the rows' curvatures. b is eliminated: it changes by `offset` if w does not. */
  private formModel(chosen: Int32Array, entries: number) {
    const { gradient, problem } = this.position;
    const { curvature } = this.position.losses;
    const { workspace, matrix, columnNorms } = problem;
    const { simd } = workspace;
    const count = chosen.length;
    const scaled = new SparseMatrix(workspace, count, matrix.rows, entries);
    const [slopes, diagonal, links] = Vector.several(workspace, 3, count);
    const [roots, intercept] = [Vector.zeros(workspace, matrix.rows), Vector.zeros(workspace, 2)];
    simd.roots(roots.address, curvature.address, matrix.rows);
    const total = roots.dot(roots) || 1;
    const { starts, indices, values } = scaled;
    const [copy, source, list] = [scaled.layout(), this.columns.layout(), chosen].map((words) =>
      workspace.storeIntegers(words),
    );
    simd.copyScaledRows(copy, diagonal.address, source, list, count, roots.address);
    if (problem.intercept) links.setProduct(scaled, roots.multiply(this.position.freeColumns[0]));
    const offset = problem.intercept ? -gradient.get(matrix.cols) / total : 0;
    intercept.set(1, 1 / total);
    for (let k = 0; k < count; k++) {
      const link = links.get(k);
      slopes.set(k, gradient.get(chosen[k]) + link * offset);
      // A column whose rows have no curvature still gets a finite step.
      diagonal.set(k, Math.max(diagonal.get(k) - (link * link) / total, 1e-6 * total * columnNorms[chosen[k]] ** 2));
    }
    return { starts, indices, values, slopes, diagonal, links, intercept, offset };
  }
}
