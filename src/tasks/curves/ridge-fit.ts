// Minimises Σ loss + ½·Σ λⱼ·wⱼ² by Newton's method with conjugate gradients. It serves the search for terms and
// strengths, whose fits need only be rough and change all the time. It proves nothing: `solve` does that afterwards.
import { sum } from "../../linalg/arrays.js";
import type { BinnedMatrix } from "../../linalg/binned/matrix.js";
import { conjugateGradients } from "../../linalg/conjugate-gradients.js";
import type { Steps } from "../../linalg/steps.js";
import { type Address, padded, type Workspace } from "../../linalg/workspace.js";
import { LIKELIHOODS, type Targets } from "./likelihood.js";
import { Preconditioner } from "./preconditioner.js";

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
  /** How far apart the outputs lie in a vector of rows, and in a vector of columns. */
  readonly stride: number;
  readonly width: number;
  /** Column 0 is the intercept, which is free. */
  readonly ridges: Float64Array;
  readonly w: Address;
  readonly residuals: Address;
  readonly variances: Address;
  private readonly scores: Address;
  private readonly means: Address;
  private readonly image: Address;
  private loss = 0;

  /** `start` holds the first weights of each output. */
  constructor(
    readonly matrix: BinnedMatrix,
    readonly targets: Targets,
    start: readonly Float64Array[],
  ) {
    const { workspace } = matrix;
    this.workspace = workspace;
    this.outputs = targets.outputs;
    this.count = targets.y.length;
    this.stride = padded(matrix.rows, 2);
    this.width = padded(matrix.cols + 1, 2);
    this.ridges = new Float64Array(matrix.cols);
    this.w = workspace.vector(this.outputs * this.width);
    const rows = () => workspace.vector(this.outputs * this.stride);
    [this.residuals, this.variances, this.scores, this.image] = [rows(), rows(), rows(), rows()];
    this.means = this.outputs > 1 ? rows() : this.image;
    for (const [k, own] of start.entries()) workspace.f64.set(own, this.w / 8 + k * this.width);
    this.multiply(this.w, this.scores);
    const scores = workspace.view(this.scores, this.count);
    targets.offset?.forEach((offset, i) => {
      scores[i] += offset;
    });
    this.evaluate();
  }

  /** A copy of each output's weights. */
  weights(): Float64Array[] {
    return Array.from({ length: this.outputs }, (_, k) =>
      this.workspace.read(this.w + 8 * k * this.width, this.matrix.cols),
    );
  }

  /** The scores of the rows that are held out, without any offset. */
  heldScores(): Float64Array[] {
    const { matrix, count, image, workspace } = this;
    return Array.from({ length: this.outputs }, (_, k) => {
      matrix.multiply(this.w + 8 * k * this.width, image, count, matrix.rows - count);
      return workspace.read(image + 8 * count, matrix.rows - count);
    });
  }

  /** Pearson's estimate of the dispersion, after `used` parameters. That of classes is 1. */
  dispersion(used: number): number {
    const { likelihood, weights } = this.targets;
    if (likelihood === "binomial" || likelihood === "multinomial") return 1;
    const [residuals, variances] = [this.residuals, this.variances].map((at) => this.workspace.view(at, this.count));
    const total = sum(weights);
    return sum(residuals.map((residual, i) => residual ** 2 / (variances[i] || 1))) / Math.max(total - used, total / 4);
  }

  /** One damped Newton step. Gives the products that it took. */
  *step(
    preconditioner: Preconditioner,
    { reduction, rounds } = ROUGH as { reduction: number; rounds: number },
  ): Steps<number> {
    const { workspace, w, scores, image, outputs } = this;
    const { simd, top } = workspace;
    const direction = this.descent();
    const products = yield* this.solve(preconditioner, direction, reduction, rounds);
    this.multiply(direction, image);
    const before = this.objective();
    for (let length = 1, taken = 0; length > 1e-4; taken = length, length /= 2) {
      simd.combine(w, 1, w, length - taken, direction, outputs * this.width);
      simd.combine(scores, 1, scores, length - taken, image, outputs * this.stride);
      this.evaluate();
      if (this.objective() <= before * (1 + 1e-12)) break;
    }
    workspace.top = top;
    yield;
    return products;
  }

  /** Takes rough steps, until one gains less than `least` or a small share of the objective. */
  *approach(steps: number, least: number): Steps {
    const { top } = this.workspace;
    const preconditioner = yield* Preconditioner.of(this, ROUGH.effort);
    for (let step = 0, gain = Infinity; step < steps && gain > least + SMALL_GAIN * this.objective(); step++) {
      const before = this.objective();
      yield* this.step(preconditioner);
      gain = before - this.objective();
    }
    this.workspace.top = top;
  }

  /** Steps until the gap is at most this share of the objective. A slow step buys a better preconditioner. */
  *converge(tolerance: number): Steps {
    const { workspace } = this;
    const { top } = workspace;
    let effort = 2 * ROUGH.effort;
    let preconditioner: Preconditioner | undefined;
    for (let steps = 0, gap = this.gap(); steps < MOST_NEWTON_STEPS && gap > tolerance; steps++, gap = this.gap()) {
      preconditioner ??= yield* Preconditioner.of(this, effort);
      // Far from the optimum the quadratic model is not worth solving well.
      const reduction = Math.max(steps > 0 ? 0.01 : 0.1, Math.min(ROUGH.reduction, Math.sqrt(tolerance / gap) / 2));
      const rounds = 5 * effort;
      const products = yield* this.step(preconditioner, { reduction, rounds });
      if (products < rounds) continue;
      effort *= 30;
      preconditioner = undefined;
      workspace.top = top;
    }
    workspace.top = top;
  }

  /** v ← H⁻¹v, roughly. Gives the products that it took. */
  *solve(preconditioner: Preconditioner, v: Address, reduction: number, rounds: number): Steps<number> {
    let products = 0;
    const operator = {
      size: this.outputs * this.width,
      work: this.outputs * this.matrix.entries,
      precondition: (u: Address, out: Address) => preconditioner.apply(u, out),
      apply: (u: Address, out: Address) => {
        products++;
        this.multiply(u, this.image);
        this.weighImage();
        this.pullBack(this.image, u, 1, out);
      },
    };
    yield* conjugateGradients(this.workspace, operator, v, v, reduction, rounds);
    return products;
  }

  /** Adding one number to the scores of all classes changes nothing, so at the optimum their weights add up to 0. */
  centreOutputs(v: Address): void {
    const { outputs, width, workspace } = this;
    if (outputs === 1) return;
    workspace.scoped(() => {
      const { simd } = workspace;
      const mean = workspace.vector(width);
      for (let k = 0; k < outputs; k++) simd.combine(mean, 1, mean, 1 / outputs, v + 8 * k * width, width);
      for (let k = 0; k < outputs; k++) simd.combine(v + 8 * k * width, 1, v + 8 * k * width, -1, mean, width);
    });
  }

  private evaluate(): void {
    const { workspace, outputs, stride, targets } = this;
    const [scores, means, residuals, variances] = [this.scores, this.means, this.residuals, this.variances].map((at) =>
      workspace.view(at, outputs * stride),
    );
    this.loss = LIKELIHOODS[targets.likelihood](targets, { stride, scores, means, residuals, variances }, this.count);
  }

  /** Σ factor(λⱼ)·vⱼ², without the intercept. */
  private squares(v: Address, power: 1 | -1): number {
    const { ridges, width } = this;
    const { f64 } = this.workspace;
    let total = 0;
    for (let at = v / 8, k = 0; k < this.outputs; k++, at += width)
      for (let j = 1; j < ridges.length; j++) total += f64[at + j] ** 2 * (power > 0 ? ridges[j] : 1 / ridges[j]);
    return total;
  }

  private objective(): number {
    return this.loss + this.squares(this.w, 1) / 2;
  }

  /** At the dual point that the residuals give, the gap is ½·Σ gradientⱼ²/λⱼ. */
  private gap(): number {
    return this.workspace.scoped(() => this.squares(this.descent(), -1) / 2 / this.objective());
  }

  /** Minus the gradient, newly allocated. */
  private descent(): Address {
    const out = this.workspace.vector(this.outputs * this.width);
    this.pullBack(this.residuals, this.w, -1, out);
    return out;
  }

  /** The outputs of many classes add up to 0, before a product and after it, so the last follows from the others. */
  private eachOutput(out: Address, length: number, compute: (k: number) => void): void {
    const { outputs } = this;
    const { simd } = this.workspace;
    const last = out + 8 * (outputs - 1) * length;
    simd.clear(out, outputs * length);
    for (let k = 0; k < Math.max(1, outputs - 1); k++) {
      compute(k);
      if (outputs > 1) simd.combine(last, 1, last, -1, out + 8 * k * length, length);
    }
  }

  private multiply(v: Address, out: Address): void {
    const { matrix, width, stride, count } = this;
    this.eachOutput(out, stride, (k) => matrix.multiply(v + 8 * k * width, out + 8 * k * stride, 0, count));
  }

  /** out = Aᵀ·u + sign·Λ·v */
  private pullBack(u: Address, v: Address, sign: number, out: Address): void {
    const { matrix, ridges, width, stride, count } = this;
    this.eachOutput(out, width, (k) => {
      const { f64 } = this.workspace;
      const [from, to] = [v / 8 + k * width, out / 8 + k * width];
      for (let j = 0; j < ridges.length; j++) f64[to + j] = sign * ridges[j] * f64[from + j];
      matrix.addTransposed(u + 8 * k * stride, 8 * to, 0, count);
    });
  }

  /** Multiplies each row of `image` by the Hessian of its loss, which for many classes is diag(π) − ππᵀ. */
  private weighImage(): void {
    const { workspace, outputs, stride, count, image, means } = this;
    const { simd } = workspace;
    if (outputs === 1) {
      simd.multiplyElements(image, image, this.variances, count);
      return;
    }
    workspace.scoped(() => {
      const [mean, weights] = [workspace.vector(count), workspace.store(this.targets.weights)];
      for (let at = 0; at < 8 * outputs * stride; at += 8 * stride)
        simd.addProducts(mean, image + at, means + at, count);
      for (let at = 0; at < 8 * outputs * stride; at += 8 * stride) {
        simd.combine(image + at, 1, image + at, -1, mean, count);
        simd.multiplyElements(image + at, image + at, means + at, count);
        simd.multiplyElements(image + at, image + at, weights, count);
      }
    });
  }
}
