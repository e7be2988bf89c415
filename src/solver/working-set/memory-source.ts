import type { Folding } from "../../linalg/matrix.js";
import { scattered, upperQuantile } from "../../linalg/order.js";
import type { Address } from "../../linalg/workspace.js";
import { lossesAt, objectiveAt } from "../objective.js";
import type { Point, Problem } from "../problem.js";
import { classMasses } from "../sample.js";
import type { Folded, Reading, RowSource, Survey } from "./source.js";

/** The least share of a sample that goes to each class. */
const CLASS_SHARE = 0.2;
/** The rows that are looked at to choose the band's width. */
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
  private readonly bottom: Address;
  /** How little each row's loss moves with w. A long row is uncertain even far from a kink. */
  private readonly steadiness: Float64Array;
  private readonly meanLength: number = 0;

  constructor(private readonly problem: Problem) {
    const { workspace, matrix, spreads } = problem;
    this.rows = matrix.rows;
    this.cols = matrix.cols;
    // A sample of s rows leaves a band of about m/√s, and both are copies, so s grows like m^(2/3).
    this.sampleSize = Math.max(Math.min(this.rows / 3, 9 * this.rows ** (2 / 3)), 2 * this.cols + 20);
    this.bottom = workspace.top;
    const squares = workspace.allocate(8 * this.rows);
    matrix.rowSquares(workspace.store(spreads.map((spread) => (spread > 0 ? spread ** -2 : 0))), squares);
    this.steadiness = workspace.read(squares, this.rows);
    for (let i = 0; i < this.rows; i++) {
      const length = Math.sqrt(1 + this.steadiness[i]);
      this.steadiness[i] = 1 / length;
      this.meanLength += problem.p[i] * length;
    }
  }

  /** Long rows are drawn more often, since a few outliers can decide the solution. */
  sample(size: number) {
    const { y, p } = this.problem;
    const masses = classMasses(this.problem);
    const rates = masses.map((mass) => (size * Math.max(mass, CLASS_SHARE)) / mass);
    const groups = new Int32Array(this.rows).fill(-1);
    const [labels, weights] = [new Float64Array(this.rows), new Float64Array(this.rows)];
    const totals = new Float64Array(2);
    let count = 0;
    for (let i = 0; i < this.rows; i++) {
      const side = +(y[i] < 0);
      const chance = Math.min(1, (rates[side] * p[i]) / (this.steadiness[i] * this.meanLength));
      if (scattered(i + 1) >= chance && totals[side] > 0) continue;
      labels[count] = y[i];
      weights[count] = p[i] / chance;
      groups[i] = count++;
      totals[side] += p[i] / chance;
    }
    for (let k = 0; k < count; k++) weights[k] *= masses[+(labels[k] < 0)] / totals[+(labels[k] < 0)];
    const folding = { count, groups, shares: new Float64Array(this.rows).fill(1) };
    return atOnce(this.subproblem(folding, labels.subarray(0, count), weights.subarray(0, count)));
  }

  survey(point: Point): Reading<never, Survey<never>> {
    const losses = lossesAt(this.problem, point);
    return atOnce({
      point,
      objective: objectiveAt(this.problem, point, losses),
      fold: (size) => atOnce(this.fold(losses, size)),
    });
  }

  private fold(losses: Float64Array, size: number): Folded | undefined {
    const { rows, steadiness } = this;
    const { y, p, goal } = this.problem;
    const kinks = Float64Array.from(new Set(goal.risk.kinks?.(losses, p)));
    const closeness = (i: number) => -distanceToKinks(losses[i], kinks) * steadiness[i];
    const probes = Math.min(rows, Math.max(PROBES, (30 * rows) / size)) | 0;
    const probed = new Float64Array(probes);
    for (let k = 0; k < probes; k++) probed[k] = closeness(probes < rows ? Math.floor(scattered(k) * rows) : k);
    const edge = upperQuantile(probed, undefined, (probes * size) / rows);

    // Far rows are first given their stretch and class, as negative numbers.
    const groups = new Int32Array(rows);
    const farMasses = new Float64Array(2 * kinks.length + 2);
    let count = 0;
    for (let i = 0; i < rows; i++) {
      if (closeness(i) >= edge) {
        groups[i] = count++;
        continue;
      }
      let far = +(y[i] > 0);
      for (let k = 0; k < kinks.length; k++) far += 2 * +(losses[i] > kinks[k]);
      groups[i] = ~far;
      farMasses[far] += p[i];
    }
    if (count > rows / 2) return undefined;

    const farGroups = Array.from(farMasses, (mass) => (mass > 0 ? count++ : -1));
    const [labels, masses, shares] = [new Float64Array(count), new Float64Array(count), new Float64Array(rows)];
    for (let i = 0; i < rows; i++) {
      const near = groups[i] >= 0;
      const mass = near ? p[i] : farMasses[~groups[i]];
      const group = near ? groups[i] : farGroups[~groups[i]];
      groups[i] = group;
      shares[i] = p[i] / mass;
      labels[group] = y[i];
      masses[group] = mass;
    }
    return {
      problem: this.subproblem({ count, groups, shares }, labels, masses),
      unfold({ dual }) {
        const unfolded = new Float64Array(rows);
        for (let i = 0; i < rows; i++) unfolded[i] = dual[groups[i]] * shares[i];
        return { dual: unfolded };
      },
    };
  }

  private subproblem(folding: Folding, y: Float64Array, p: Float64Array): Problem {
    const { problem } = this;
    problem.workspace.top = this.bottom;
    return { ...problem, matrix: problem.matrix.fold(folding), y, p };
  }
}

function distanceToKinks(loss: number, kinks: Float64Array): number {
  let distance = Infinity;
  for (let k = 0; k < kinks.length; k++) distance = Math.min(distance, Math.abs(loss - kinks[k]));
  return distance;
}
