// Smooth risks. Some rows are fetched for their curvature, and the rest come back as the sum of their tangents.
import { maximum } from "../../catalogue/combinations.js";
import { sqlDouble } from "../../formats/sql/syntax.js";
import { dot, largestMagnitude, scaled, sum } from "../../linalg/arrays.js";
import type { Point, Problem } from "../../problem/problem.js";
import type { Found, Part } from "./passes.js";
import type { Posing, Scanner, ScanResult } from "./posing.js";
import { type TangentRisk, tangentRisk } from "./tangent-risk.js";

/** The share of the fetched rows that is chosen without regard to curvature. */
const EVEN_SHARE = 0.2;

export class SmoothScanner implements Scanner {
  /** The best c of each group at a point, by the best picture of the rows so far. */
  private shiftsAt: (point: Point) => number[];

  constructor(
    private readonly posing: Posing,
    private readonly sample: readonly Part[],
  ) {
    const { loss, oce } = posing;
    this.shiftsAt = (point) =>
      posing
        .byGroup(sample)
        .map(
          (own) => (oce && loss.bestShift?.(posing.lossesOf(own, point), Float64Array.from(own, posing.massOf))) || 0,
        );
  }

  async pass(point: Point, size: number): Promise<ScanResult> {
    const { posing } = this;
    const { loss, passes } = posing;
    const shifts = this.shiftsAt(point);
    const { slope, value, curvature } = loss.sql("z", sqlDouble);
    const usual = this.meanCurvature(point, shifts);
    const preference =
      usual > 0 ? `(${sqlDouble(EVEN_SHARE)} + ${sqlDouble((1 - EVEN_SHARE) / usual)} * ${curvature})` : "1e0";
    const found = await passes.run({
      steps: { z: posing.lossSql(point, shifts), slope },
      chance: `${sqlDouble(size / passes.rows)} * importance * ${preference}`,
      multiplier: "slope",
      totals: [`sum(weight * (${value}))`, "sum(weight * slope)", "sum(weight * slope * z)", "max(z)"],
    });
    const groups = posing.byGroup(found);
    const risk = Math.max(...groups.map((own, g) => this.riskOf(own, shifts[g])));
    return {
      risk,
      pose: () => {
        const estimate = this.pose(groups, true);
        if (posing.oce) this.shiftsAt = estimate.shiftsAt;
        return { problem: this.pose(groups, false).problem, estimate: estimate.problem };
      },
    };
  }

  private meanCurvature(point: Point, shifts: readonly number[]): number {
    const { posing, sample } = this;
    const step = 1e-6;
    const rises = posing.lossesOf(sample, point).map((loss, i) => {
      const z = loss - shifts[posing.groupOf(sample[i])];
      return (posing.loss.slope(z + step) - posing.loss.slope(z)) / step;
    });
    const mean = sum(rises) / rises.length;
    return Number.isFinite(mean) && mean > 1e-200 ? mean : 0;
  }

  /** The exact risk of a group. The best c follows from the mean slope at any other. */
  private riskOf(parts: readonly Found[], shift: number): number {
    const { loss, oce, massOf } = this.posing;

    const [value, slope] = [0, 1].map((k) =>
      sum(parts.map(({ stratum, totals }) => massOf({ stratum, weight: totals[k] }))),
    );
    if (parts.some(({ totals }) => totals[3] > loss.sql("z", sqlDouble).limit)) return Infinity;
    return oce ? shift + Number(loss.oceFrom?.(value, slope)) : value;
  }

  /**
   * The kept rows as they are, and the tangents of the others, which lie below their losses: a relaxation. For an estimate
   * the kept rows also stand for those that they were drawn from, less the tangent of that, so the gradient stays exact.
   */
  private pose(groups: readonly Found[][], estimate: boolean): { problem: Problem; shiftsAt(point: Point): number[] } {
    const { posing } = this;
    const [x, y, p]: [Float64Array[], number[], number[]] = [[], [], []];
    const zero = new Float64Array(posing.passes.cols);
    const risks = groups.map((parts): TangentRisk => {
      const first = x.length;
      const gradient = zero.slice();
      let [mass, balance, constant] = [0, 0, 0];
      for (const part of parts) {
        const [own, label] = [posing.massOf(part), posing.labelOf(part)];
        const [value, slope, moment] = part.totals.map((total) => total / part.weight);
        const standsFor = estimate ? own / part.chance : own;
        const share = part.kept ? own - standsFor : own;
        const factor = -label * share * (part.kept ? slope : 1);
        for (let j = 0; j < gradient.length; j++) gradient[j] += factor * part.x[j];
        mass += share * slope;
        balance += share * slope * label;
        constant += share * (value - moment);
        if (!part.kept) continue;
        x.push(part.x);
        y.push(label);
        p.push(standsFor);
      }
      const masses = Float64Array.from(p.slice(first));
      // The tangents are gradient·w + balance·b, and their slopes add up to mass. Three rows can say that.
      const size = largestMagnitude(gradient) || Math.abs(mass) || 1;
      x.push(scaled(gradient, -1 / size), zero, zero);
      y.push(1, 1, -1);
      p.push(...new Array(3).fill(sum(masses) / masses.length || 1e-9));
      const slopes = Float64Array.of(size, (mass + balance) / 2 - size, (mass - balance) / 2);
      return tangentRisk(posing, first, masses, slopes, constant);
    });
    const labelled = posing.withLabels(maximum(risks), Float64Array.from(y), Float64Array.from(p));
    const shiftsAt = (point: Point) => {
      const noise = posing.noiseAt(point);
      const losses = Float64Array.from(x, (row, i) => noise - y[i] * (dot(point.w, row) - point.b[0]));
      return risks.map((risk) => risk.shiftAt(losses));
    };
    return { problem: posing.withRows(labelled, x), shiftsAt };
  }
}
