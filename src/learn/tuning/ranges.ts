// The values of C and ν that are worth trying on given data.
import type { NormSpec } from "../../catalogue/spec.js";
import { dot, sum } from "../../linalg/arrays.js";
import { usefulNu } from "../../solver/useful-nu.js";
import { columnMoments } from "../explanation/summary.js";
import { targetsOf } from "../labels.js";
import { type FitOptions, presetOf } from "../options.js";
import { applyPreparation } from "../preparation/apply.js";
import { specFor } from "../spec-for.js";
import { dataFor, fitPreparation, type Task } from "../task.js";

export const rounded = (value: number, digits: number) => Number(value.toPrecision(digits));

export const geometric = (from: number, to: number, count: number) =>
  Array.from({ length: count }, (_, k) => from * (to / from) ** (k / Math.max(1, count - 1)));

/** The slope of each preset's loss at a margin of 0, against the logistic's: a steeper one needs less C. */
const STEEPNESS: Record<string, number> = { "squared-svm": 4, "c-svm": 2, "ls-svm": 2 };

export class Ranges {
  readonly rows: number;
  readonly cols: number;
  private readonly preparation;
  private readonly x;
  private readonly moments;
  private readonly nuRanges = new Map<string, { min: number; max: number }>();

  constructor(private readonly task: Task) {
    this.preparation = fitPreparation(task);
    this.x = applyPreparation(this.preparation, task.table);
    this.moments = columnMoments(this.x, task.weights);
    ({ rows: this.rows, cols: this.cols } = this.x);
  }

  /** From a C that barely lets w leave 0, to one that barely holds it back. */
  c(options: FitOptions, count: number): number[] {
    const preset = presetOf(options);
    const { weights } = this.task;
    const meanWeight = weights ? sum(weights) / weights.filter((weight) => weight > 0).length : 1;
    // A kernel's rows have a length of about 1, whatever the columns.
    const hasKernel = "kernel" in options && options.kernel !== undefined;
    const variance = hasKernel ? 1 : dot(this.moments.deviations, this.moments.deviations) || 1;
    const norm: NormSpec = options.norm ?? { type: "l2" };
    const unit = 1 / (STEEPNESS[preset] ?? 1);
    let [from, to] = [(0.03 * unit) / (meanWeight * variance), (1000 * unit) / (meanWeight * variance)];
    if (preset === "adaboost") [from, to] = [1 / Math.sqrt(variance), 300 / Math.sqrt(variance)];
    else if (norm.type !== "l2" && !hasKernel) {
      from = (2.5 * unit) / this.steepestSlope(options);
      to = Math.max(100 * from, (30 * unit) / (meanWeight * Math.sqrt(variance)));
    }
    return geometric(from, to, count).map((c) => rounded(c, 2));
  }

  /** Evenly spaced inside the useful range that all classes share, from its most regularised end. */
  nu(options: FitOptions, count: number): number[] {
    const key = JSON.stringify([presetOf(options), options.classWeights]);
    const { min, max } = this.nuRanges.get(key) ?? this.usefulRange(options);
    this.nuRanges.set(key, { min, max });
    const step = (max - min) / (count + 0.5);
    const digits = Math.max(2, Math.ceil(Math.log10(max / Math.abs(step || 1))) + 1);
    return Array.from({ length: count }, (_, k) => rounded(max - (k + 1) * step, Math.min(15, digits)));
  }

  private usefulRange(options: FitOptions) {
    const own = { ...this.task, options: { ...this.task.options, ...options, nu: 0.5 } };
    const ranges = targetsOf(own.labelling).map((target) => {
      const data = dataFor(own, this.x, target);
      return usefulNu(data, specFor(own, this.preparation, data), { tolerance: 1e-3 });
    });
    const max = Math.min(...ranges.map((range) => range.max));
    return { min: Math.min(max, Math.max(...ranges.map((range) => range.min))), max };
  }

  /** The largest slope of the summed logistic loss in a coefficient at w = 0, for the class where that is least. */
  private steepestSlope(options: FitOptions): number {
    const own = { ...this.task, options: { ...this.task.options, ...options } };
    const slopes = targetsOf(own.labelling).map((target) => {
      const { y, weights } = dataFor(own, this.x, target);
      const [up, down] = [1, -1].map((side) => y.map((label, i) => (label === side ? (weights?.[i] ?? 1) : 0)));
      const [positives, negatives] = [up, down].map((side) => columnMoments(this.x, side).means);
      const widest = positives.reduce((most, mean, j) => Math.max(most, Math.abs(mean - negatives[j])), 0);
      return widest / (1 / sum(up) + 1 / sum(down));
    });
    return Math.min(...slopes) || 1;
  }
}
