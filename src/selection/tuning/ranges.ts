// The values of C and ν that are worth trying on given data.

import type { NormSpec } from "../../catalogue/spec.js";
import { applyInSteps } from "../../encoders/apply.js";
import type { Preparation } from "../../encoders/preparation.js";
import { dot, largestMagnitude, plusScaled, sum } from "../../linalg/arrays.js";
import { rounded } from "../../linalg/rounding.js";
import type { DenseRows, SparseRows } from "../../linalg/rows.js";
import type { Steps } from "../../linalg/steps.js";
import { readSample } from "../../problem/sample.js";
import { largestNu, type NuRange, usefulNuInSteps } from "../../solver/useful-nu.js";
import { columnMoments } from "../../tasks/column-moments.js";
import { rangeOf } from "../../tasks/default-nu.js";
import { kernelOf } from "../../tasks/kernel-options.js";
import { type FitOptions, presetOf } from "../../tasks/options.js";
import { prepareInSteps } from "../../tasks/prepare.js";
import { PRESETS, takes } from "../../tasks/presets.js";
import { problemFor } from "../../tasks/problem.js";
import { taskOf } from "../../tasks/task-of.js";
import { type TrainingSet, withOptions } from "../../tasks/training-set.js";

export const geometric = (from: number, to: number, count: number) =>
  Array.from({ length: count }, (_, k) => from * (to / from) ** (k / Math.max(1, count - 1)));

/** The slope of each preset's loss at a margin of 0, against the logistic's: a steeper one needs less C. */
const STEEPNESS: Record<string, number> = { "squared-svm": 4, "c-svm": 2, "ls-svm": 2, ridge: 4, huber: 4, poisson: 4 };

/** The share of a time limit that the search for the useful ν may take. */
const RANGE_SHARE = 0.2;

export class Ranges {
  readonly rows: number;
  readonly cols: number;
  /** The sum of the columns' variances, which is half the mean squared distance between two rows. */
  readonly variance: number;
  private readonly nuRanges = new Map<string, NuRange>();

  static *of(set: TrainingSet): Steps<Ranges> {
    const { preparation } = yield* prepareInSteps(set);
    return new Ranges(set, preparation, yield* applyInSteps(preparation, set.table));
  }

  private constructor(
    private readonly set: TrainingSet,
    private readonly preparation: Preparation,
    private readonly x: DenseRows | SparseRows,
  ) {
    const { deviations } = columnMoments(x, set.weights);
    this.variance = dot(deviations, deviations) || 1;
    ({ rows: this.rows, cols: this.cols } = x);
  }

  /** Values of the preset's own parameter, from the most regularised model to the least. */
  *values(options: FitOptions, count: number): Steps<number[]> {
    return PRESETS[presetOf({ ...this.set.options, ...options })].parameter === "c"
      ? this.c(options, count)
      : yield* this.nu(options, count);
  }

  /** From a C that barely lets w leave 0, to one that barely holds it back. */
  private c(options: FitOptions, count: number): number[] {
    const preset = presetOf(options);
    const { weights } = this.set;
    const meanWeight = weights ? sum(weights) / weights.filter((weight) => weight > 0).length : 1;
    // A kernel's rows have a length of about 1, whatever the columns.
    const hasKernel = options.kernels || (kernelOf(options)?.type ?? "linear") !== "linear";
    const variance = hasKernel ? 1 : this.variance;
    const norm: NormSpec = options.norm ?? { type: "l2" };
    const own = withOptions(this.set, { ...options, c: undefined, ...(takes(preset, "delta") && { delta: 1 }) });
    // The default C follows the units of an amount.
    const { c = 1 } = problemFor(own, this.preparation, taskOf(own).dataFor(own, this.x, 0), 0).parameters;
    const steepness = STEEPNESS[preset] ?? 1;
    const unit = c / steepness;
    let [from, to] = [(0.03 * unit) / (meanWeight * variance), (1000 * unit) / (meanWeight * variance)];
    if (preset === "adaboost") [from, to] = [1 / Math.sqrt(variance), 300 / Math.sqrt(variance)];
    else if (norm.type !== "l2" && !hasKernel) {
      from = 2.5 / (PRESETS[preset].task === "regression" ? 1 : steepness) / this.steepestSlope(own);
      to = Math.max(100 * from, (30 * unit) / (meanWeight * Math.sqrt(variance)));
    }
    return geometric(from, to, count).map((c) => rounded(c, 2));
  }

  /** Inside the useful range that all classes share, from its most regularised end. */
  private *nu(options: FitOptions, count: number): Steps<number[]> {
    // For anomalies ν is a share of alarms.
    if (this.set.options.task === "anomaly") return geometric(0.3, 0.01, count).map((nu) => rounded(nu, 2));
    const { min, max } = yield* this.usefulNu(options);
    // The best ν tends to lie just above the low end, but a fold's own low end may lie a little higher than this one.
    const shareAt = (k: number) => 0.06 + 0.9 * (k / count) ** 2;
    const finest = (max - min) * Math.min(shareAt(0), shareAt(1) - shareAt(0));
    const digits = Math.min(15, Math.max(2, Math.ceil(Math.log10(max / (finest || 1)) + 0.5)));
    return Array.from({ length: count }, (_, k) => rounded(min + (max - min) * shareAt(count - 1 - k), digits));
  }

  /** The ν that all classes can use. */
  *usefulNu(options: FitOptions): Steps<NuRange> {
    const key = JSON.stringify([presetOf(options), options.classWeights]);
    const range = this.nuRanges.get(key) ?? (yield* this.usefulRange(options));
    this.nuRanges.set(key, range);
    return range;
  }

  private *usefulRange(options: FitOptions): Steps<NuRange> {
    const own = withOptions(this.set, { ...options, nu: 0.5 });
    const ranges: NuRange[] = [];
    const problems = taskOf(own).problems(own);
    const milliseconds = (1000 * RANGE_SHARE * (own.options.timeLimit ?? Infinity)) / problems.length;
    for (const k of problems.keys()) {
      const data = taskOf(own).dataFor(own, this.x, k);
      const { spec } = problemFor(own, this.preparation, data, k);
      if (spec.loss) {
        ranges.push(yield* rangeOf(data, spec, milliseconds / 1000));
        continue;
      }
      // With more dimensions than rows the classes part, and proving that would cost more than the search.
      if (this.cols >= this.rows || spec.kernels || (spec.kernel && spec.kernel.type !== "linear"))
        ranges.push({ min: 0, max: largestNu(readSample(data), { intercept: spec.intercept ?? true }) });
      else ranges.push(yield* usefulNuInSteps(data, spec, { tolerance: 1e-2, deadline: Date.now() + milliseconds }));
    }
    const max = Math.min(...ranges.map((range) => range.max));
    return { min: Math.min(max, Math.max(...ranges.map((range) => range.min))), max };
  }

  /** The largest slope of the summed loss in a coefficient at w = 0, for the problem where that is least. */
  private steepestSlope(set: TrainingSet): number {
    const task = taskOf(set);
    const steepest = (slopes: Float64Array) => {
      const [up, down] = [1, -1].map((side) => slopes.map((slope) => Math.max(0, side * slope)));
      const [above, below] = [up, down].map((side) => columnMoments(this.x, side).means);
      return sum(up) * largestMagnitude(plusScaled(above, -1, below)) || 0;
    };
    const slopes = task
      .problems(set)
      .map((_, k) => task.nullSlopes?.(set, task.dataFor(set, this.x, k)).map(steepest) ?? []);
    return Math.min(...slopes.map((own) => Math.max(0, ...own))) || 1;
  }
}
