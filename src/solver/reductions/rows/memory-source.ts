import type { LinearCertificate } from "../../../certificate/linear.js";
import { scattered, upperQuantile } from "../../../linalg/order.js";
import { Vector } from "../../../linalg/vector.js";
import { lossesOf } from "../../../problem/evaluate.js";
import type { Point, Problem } from "../../../problem/problem.js";
import { sampled, stratumMasses } from "../../../problem/problem.js";
import type { Aggregated, DataPass, Reading, RowSource } from "./source.js";

/** The least share of a sample that goes to each stratum. */
const STRATUM_SHARE = 0.2;
/** The rows that are looked at to choose how far the working set reaches. */
const PROBES = 2048;

/** A result that needs no waiting. */
// biome-ignore lint/correctness/useYield: the interface is made of generators
function* atOnce<T>(result: T): Reading<never, T> {
  return result;
}

/** A problem's own rows. It holds one sample or relaxation at a time: making the next frees the last. */
export class MemorySource implements RowSource<never> {
  readonly rows: number;
  readonly cols: number;
  readonly sampleSize: number;
  readonly cheapPasses = true;
  private readonly problem: Problem;
  private readonly freeLast: () => void;
  /** How little each row's loss moves with w. A long row is uncertain even far from a kink. */
  private readonly inverseLengths: Float64Array;
  private readonly meanLength: number;
  private readonly masses: Float64Array;

  constructor(readonly certificate: LinearCertificate) {
    const { problem } = certificate;
    this.problem = problem;
    const { workspace, matrix, columnNorms } = problem;
    this.rows = matrix.rows;
    this.cols = matrix.cols;
    // A sample of s rows leaves a working set of about m/√s, and both are copies, so s grows like m^(2/3).
    this.sampleSize = Math.max(Math.min(this.rows / 3, 9 * this.rows ** (2 / 3)), 2 * this.cols + 20);
    this.freeLast = workspace.mark();
    const squares = Vector.zeros(workspace, this.rows);
    const weights = Vector.of(
      workspace,
      columnNorms.map((norm) => (norm > 0 ? norm ** -2 : 0)),
    );
    matrix.rowSquares(weights.address, squares.address);
    const [inverseLengths, { p }] = [squares.read(), problem];
    let meanLength = 0;
    for (let i = 0; i < p.length; i++) {
      const length = Math.sqrt(1 + inverseLengths[i]);
      inverseLengths[i] = 1 / length;
      meanLength += p[i] * length;
    }
    [this.inverseLengths, this.meanLength, this.masses] = [inverseLengths, meanLength, stratumMasses(problem)];
  }

  /** Long rows are drawn more often, since a few outliers can decide the solution. */
  sample(size: number) {
    const { problem, masses, inverseLengths, meanLength } = this;
    const { strata, p } = problem;
    const rates = masses.map((mass) => (size * Math.max(mass, STRATUM_SHARE)) / mass);
    const [kept, weights] = [new Int32Array(this.rows), new Float64Array(this.rows)];
    const totals = new Float64Array(masses.length);
    let count = 0;
    for (let i = 0; i < this.rows; i++) {
      const stratum = strata[i];
      const chance = Math.min(1, (rates[stratum] * p[i]) / (inverseLengths[i] * meanLength));
      if (scattered(i + 1) >= chance && totals[stratum] > 0) continue;
      weights[count] = p[i] / chance;
      kept[count++] = i;
      totals[stratum] += p[i] / chance;
    }
    for (let k = 0; k < count; k++) weights[k] *= masses[strata[kept[k]]] / totals[strata[kept[k]]];
    this.freeLast();
    return atOnce(sampled(problem, kept.subarray(0, count), weights.subarray(0, count)));
  }

  pass(guess: Point): Reading<never, DataPass<never>> {
    const { z, ...evaluation } = this.certificate.offerPoint(guess);
    const losses = lossesOf(this.problem, z, evaluation.point.w);
    return atOnce({ ...evaluation, aggregate: (size, tolerance) => atOnce(this.aggregate(losses, size, tolerance)) });
  }

  private aggregate(losses: Float64Array, size: number, tolerance: number): Aggregated | undefined {
    const { rows, inverseLengths } = this;
    const { strata, p, risk } = this.problem;
    const kinks = Float64Array.from(new Set(risk.kinks?.(losses, p)));
    const { closeness, stretches } = placesAmong(kinks, losses, inverseLengths);
    const probes = Math.min(rows, Math.max(PROBES, (30 * rows) / size)) | 0;
    const probed = new Float64Array(probes);
    for (let k = 0; k < probes; k++) probed[k] = closeness[probes < rows ? Math.floor(scattered(k) * rows) : k];
    const edge = upperQuantile(probed, undefined, (probes * size) / rows);

    // The far rows of each stratum and stretch make one group, which is numbered when the first of them is met.
    const groups = stretches;
    const farGroups = new Int32Array(this.masses.length * (kinks.length + 1)).fill(-1);
    let count = 0;
    for (let i = 0; i < rows; i++) {
      const far = strata[i] * (kinks.length + 1) + stretches[i];
      const isNear = +(closeness[i] >= edge);
      if (farGroups[far] < 0 && !isNear) farGroups[far] = count++;
      // A branch on nearness could not be predicted.
      groups[i] = isNear * count + (1 - isNear) * farGroups[far];
      count += isNear;
    }
    if (count > rows / 2 + farGroups.length) return undefined;
    this.freeLast();
    const certificate = this.certificate.aggregate(groups, count, tolerance);
    return certificate && { certificate };
  }
}

/** For each row: minus its distance to the nearest kink, for its length, and the number of kinks below it. */
function placesAmong(kinks: Float64Array, losses: Float64Array, inverseLengths: Float64Array) {
  const [closeness, stretches] = [new Float64Array(losses.length).fill(-Infinity), new Int32Array(losses.length)];
  for (const kink of kinks)
    for (let i = 0; i < losses.length; i++) {
      const own = -Math.abs(losses[i] - kink) * inverseLengths[i];
      if (own > closeness[i]) closeness[i] = own;
      stretches[i] += +(losses[i] > kink);
    }
  return { closeness, stretches };
}
