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
  private readonly meanLength: number = 0;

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
    this.inverseLengths = squares.read();
    for (let i = 0; i < this.rows; i++) {
      const length = Math.sqrt(1 + this.inverseLengths[i]);
      this.inverseLengths[i] = 1 / length;
      this.meanLength += problem.p[i] * length;
    }
  }

  /** Long rows are drawn more often, since a few outliers can decide the solution. */
  sample(size: number) {
    const { problem } = this;
    const { strata, p } = problem;
    const masses = stratumMasses(problem);
    const rates = masses.map((mass) => (size * Math.max(mass, STRATUM_SHARE)) / mass);
    const [kept, weights] = [new Int32Array(this.rows), new Float64Array(this.rows)];
    const totals = new Float64Array(masses.length);
    let count = 0;
    for (let i = 0; i < this.rows; i++) {
      const stratum = strata[i];
      const chance = Math.min(1, (rates[stratum] * p[i]) / (this.inverseLengths[i] * this.meanLength));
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
    const closeness = (i: number) => -distanceToKinks(losses[i], kinks) * inverseLengths[i];
    const probes = Math.min(rows, Math.max(PROBES, (30 * rows) / size)) | 0;
    const probed = new Float64Array(probes);
    for (let k = 0; k < probes; k++) probed[k] = closeness(probes < rows ? Math.floor(scattered(k) * rows) : k);
    const edge = upperQuantile(probed, undefined, (probes * size) / rows);

    // Far rows are first given their stratum and the kinks below them, as negative numbers.
    const groups = new Int32Array(rows);
    const farGroups: number[] = [];
    let count = 0;
    for (let i = 0; i < rows; i++) {
      if (closeness(i) >= edge) {
        groups[i] = count++;
        continue;
      }
      let far = strata[i] * (kinks.length + 1);
      for (let k = 0; k < kinks.length; k++) far += +(losses[i] > kinks[k]);
      groups[i] = ~far;
    }
    if (count > rows / 2) return undefined;
    for (let i = 0; i < rows; i++) if (groups[i] < 0) groups[i] = farGroups[~groups[i]] ??= count++;
    this.freeLast();
    const certificate = this.certificate.aggregate(groups, count, tolerance);
    return certificate && { certificate };
  }
}

function distanceToKinks(loss: number, kinks: Float64Array): number {
  let distance = Infinity;
  for (let k = 0; k < kinks.length; k++) distance = Math.min(distance, Math.abs(loss - kinks[k]));
  return distance;
}
