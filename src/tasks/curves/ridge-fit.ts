// Minimises Σ loss + ½·Σ λⱼ·wⱼ² by Newton's method with conjugate gradients. It serves the search for terms and
// strengths, whose fits need only be rough and change all the time. It proves nothing: `solve` does that afterwards.
import type { SmoothLink } from "../../catalogue/smooth/types.js";
import { sum } from "../../linalg/arrays.js";
import type { BinnedMatrix } from "../../linalg/binned/matrix.js";
import { conjugateGradients } from "../../linalg/conjugate-gradients.js";
import type { Steps } from "../../linalg/steps.js";
import { Vector } from "../../linalg/vector.js";
import { type Address, padded, type Workspace } from "../../linalg/workspace.js";
import { lossOf, type Targets } from "./likelihood.js";
import { Preconditioner, reciprocalsOf } from "./preconditioner.js";

/** In a round of the search: the cost of the preconditioner and the most products, and how far the residual must fall. */
export const ROUGH = {
  effort: 4,
  rounds: 12,
  reduction: 0.2,
};
/** After a step that gains this share of the objective, the next gains too little for held-out rows to show. */
const SMALL_GAIN = 0.01;
const MOST_NEWTON_STEPS = 30;

export class RidgeFit {
  readonly workspace: Workspace;
  readonly outputs: number;
  /** The rows that are fitted. The matrix may go on with rows that are held out. */
  readonly count: number;
  /** How far apart the outputs lie in a vector of columns. In a vector of rows, each row's outputs lie together. */
  readonly width: number;
  /** For every output. Column 0 is the intercept, which is free. */
  readonly ridges: Vector;
  readonly w: Vector;
  /** The first and second derivatives of the summed loss in each score. */
  readonly slopes: Vector;
  readonly variances: Vector;
  private readonly link: SmoothLink;
  private readonly rowWeights: Vector;
  private readonly zeros: Vector;
  private readonly scores: Vector;
  private readonly image: Vector;
  /** Σ loss + ½·Σ λ·w² */
  private objective = 0;

  /** `start` holds the first weights of each output. */
  constructor(
    readonly matrix: BinnedMatrix,
    readonly targets: Targets,
    start: readonly Float64Array[],
  ) {
    const { workspace } = matrix;
    const { link, offset } = lossOf(targets);
    this.workspace = workspace;
    this.outputs = targets.outputs;
    this.count = targets.y.length;
    this.width = padded(matrix.cols + 1, 2);
    this.link = link({ workspace, p: targets.weights, width: 1 });
    this.rowWeights = Vector.of(workspace, targets.weights);
    this.zeros = Vector.zeros(workspace, this.count);
    [this.ridges, this.w] = Vector.several(workspace, 2, this.outputs * this.width);
    [this.slopes, this.variances, this.scores, this.image] = Vector.several(workspace, 4, this.outputs * this.count);
    for (const [k, own] of start.entries()) this.columnsOf(this.w, k).assign(own);
    this.multiply(this.w, this.scores);
    if (offset) this.scores.add(1, this.image.assign(offset));
    this.evaluate();
  }

  /** Output k of a vector of columns. */
  columnsOf(v: Vector, k: number): Vector {
    return v.part(k * this.width, this.width);
  }

  /** Output k of a vector of rows. It may be newly allocated. */
  rowsOf(u: Vector, k: number): Vector {
    return this.outputs > 1 ? Vector.zeros(this.workspace, this.count).assignStrided(u.part(k), this.outputs) : u;
  }

  /** A vector of columns added up over the outputs, newly allocated. */
  overOutputs(v: Vector): Vector {
    const total = Vector.zeros(this.workspace, this.width);
    for (let k = 0; k < this.outputs; k++) total.add(1, this.columnsOf(v, k));
    return total;
  }

  setRidges(ridges: Float64Array): void {
    const before = this.penalty();
    for (let k = 0; k < this.outputs; k++) this.columnsOf(this.ridges, k).assign(ridges);
    this.objective += this.penalty() - before;
  }

  /** A copy of each output's weights. */
  weights(): Float64Array[] {
    return Array.from({ length: this.outputs }, (_, k) => this.w.part(k * this.width, this.matrix.cols).read());
  }

  /** The scores of the rows that are held out, without any offset. */
  heldScores(): Float64Array[] {
    const { matrix, count, workspace } = this;
    return Array.from({ length: this.outputs }, (_, k) =>
      workspace.scoped(() =>
        Vector.zeros(workspace, matrix.rows)
          .setProduct(matrix, this.columnsOf(this.w, k), count, matrix.rows - count)
          .part(count)
          .read(),
      ),
    );
  }

  /** Pearson's estimate of the dispersion, after `used` parameters. That of classes is 1. */
  dispersion(used: number): number {
    const { likelihood, weights } = this.targets;
    if (likelihood === "binomial" || likelihood === "multinomial") return 1;
    const total = sum(weights);
    return this.squaresOver(this.slopes, this.variances) / Math.max(total - used, total / 4);
  }

  /** The dispersion that the residuals themselves show. */
  residualDispersion(): number {
    return this.workspace.scoped(() => {
      let squares = 0;
      for (let k = 0; k < this.outputs; k++) squares += this.squaresOver(this.rowsOf(this.slopes, k), this.rowWeights);
      return squares / this.variances.sumOfMagnitudes();
    });
  }

  /** One damped Newton step. Gives the products that it took. */
  *step(
    preconditioner: Preconditioner,
    { reduction, rounds } = ROUGH as { reduction: number; rounds: number },
    gradient?: Vector,
  ): Steps<number> {
    const { workspace, w, scores, image, objective } = this;
    const { top } = workspace;
    const direction = gradient ?? this.gradient();
    const products = yield* this.solve(preconditioner, direction, reduction, rounds);
    this.multiply(direction, image);
    for (let length = 1, taken = 0; length > 1e-4; taken = length, length /= 2) {
      w.add(taken - length, direction);
      scores.add(taken - length, image);
      this.evaluate();
      if (this.objective <= objective * (1 + 1e-12)) break;
    }
    workspace.top = top;
    yield;
    return products;
  }

  /** Takes rough steps, until one gains less than `least` or a small share of the objective. */
  *approach(steps: number, least: number): Steps {
    const { top } = this.workspace;
    const preconditioner = yield* Preconditioner.of(this, ROUGH.effort);
    for (let step = 0, gain = Infinity; step < steps && gain > least + SMALL_GAIN * this.objective; step++) {
      const before = this.objective;
      yield* this.step(preconditioner);
      gain = before - this.objective;
    }
    this.workspace.top = top;
  }

  /** Steps until the gap is at most this share of the objective. A slow step buys a better preconditioner. */
  *converge(tolerance: number): Steps {
    const { workspace } = this;
    const { top } = workspace;
    let effort = 2 * ROUGH.effort;
    const gradient = this.gradient();
    const { top: above } = workspace;
    let preconditioner: Preconditioner | undefined;
    for (let steps = 0; steps < MOST_NEWTON_STEPS; steps++) {
      // At the dual point that the slopes give, the gap is ½·Σ gradientⱼ²/λⱼ.
      const gap = this.squaresOver(steps > 0 ? this.gradient(gradient) : gradient, this.ridges) / 2 / this.objective;
      if (!(gap > tolerance)) break;
      preconditioner ??= yield* Preconditioner.of(this, effort);
      // Far from the optimum the quadratic model is not worth solving well.
      const reduction = Math.max(steps > 0 ? 0.01 : 0.1, Math.min(ROUGH.reduction, Math.sqrt(tolerance / gap) / 2));
      const rounds = 5 * effort;
      const products = yield* this.step(preconditioner, { reduction, rounds }, gradient);
      if (products < rounds) continue;
      effort *= 30;
      preconditioner = undefined;
      workspace.top = above;
    }
    workspace.top = top;
  }

  /** v ← H⁻¹v, roughly. Gives the products that it took. */
  *solve(preconditioner: Preconditioner, v: Vector, reduction: number, rounds: number): Steps<number> {
    const { workspace, image } = this;
    const { top } = workspace;
    const weighed = Vector.zeros(workspace, image.length);
    const at = (address: Address) => new Vector(workspace, address, v.length);
    let products = 0;
    const operator = {
      size: v.length,
      work: this.outputs * this.matrix.entries,
      precondition: (u: Address, out: Address) => preconditioner.apply(at(u), at(out)),
      apply: (u: Address, out: Address) => {
        products++;
        this.multiply(at(u), image);
        this.link.hessianProduct(this.rowWeights, this.zeros, image, weighed);
        this.multiplyTransposed(weighed, at(out)).addProducts(this.ridges, at(u));
      },
    };
    yield* conjugateGradients(workspace, operator, v.address, v.address, reduction, rounds);
    workspace.top = top;
    return products;
  }

  /** Adding one number to the scores of all classes changes nothing, so at the optimum their weights add up to 0. */
  centreOutputs(v: Vector): void {
    const { outputs, workspace } = this;
    if (outputs === 1) return;
    const total = this.overOutputs(v);
    for (let k = 0; k < outputs; k++) this.columnsOf(v, k).add(-1 / outputs, total);
    workspace.top = total.address;
  }

  private evaluate(): void {
    const { link, rowWeights } = this;
    link.evaluate(this.scores);
    link.backward({ gradient: rowWeights, curvature: this.zeros }, this.slopes, this.variances);
    this.objective = rowWeights.dot(link.losses) + this.penalty();
  }

  private penalty(): number {
    return this.workspace.scoped(() => this.w.copy().multiply(this.ridges).dot(this.w) / 2);
  }

  /** Σ v²/divisors, where those are positive. */
  private squaresOver(v: Vector, divisors: Vector): number {
    return this.workspace.scoped(() => reciprocalsOf(divisors).multiply(v).dot(v));
  }

  private gradient(out = Vector.zeros(this.workspace, this.w.length)): Vector {
    return this.multiplyTransposed(this.slopes, out).addProducts(this.ridges, this.w);
  }

  /** The outputs of many classes add up to 0, before a product and after it, so the last follows from the others. */
  private multiply(v: Vector, out: Vector): void {
    const { matrix, outputs, count, workspace } = this;
    if (outputs === 1) {
      out.setProduct(matrix, v, 0, count);
      return;
    }
    const [own, last] = [Vector.zeros(workspace, count), Vector.zeros(workspace, count)];
    for (let k = 0; k < outputs; k++) {
      if (k < outputs - 1) last.add(-1, own.setProduct(matrix, this.columnsOf(v, k), 0, count));
      workspace.simd.copyStrided(out.addressOf(k), outputs, (k < outputs - 1 ? own : last).address, 1, count);
    }
    workspace.top = own.address;
  }

  private multiplyTransposed(u: Vector, out: Vector): Vector {
    const { matrix, outputs, count, workspace } = this;
    const { top } = workspace;
    const last = this.columnsOf(out.fill(0), outputs - 1);
    for (let k = 0; k < Math.max(1, outputs - 1); k++) {
      const own = this.columnsOf(out, k).addTransposedProduct(matrix, this.rowsOf(u, k), 0, count);
      if (outputs > 1) last.add(-1, own);
      workspace.top = top;
    }
    return out;
  }
}
