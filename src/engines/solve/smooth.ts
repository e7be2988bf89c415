// Smooth risks. Some rows are fetched for their curvature, and the rest come back as the sum of their tangents.
import { maximum } from "../../catalogue/combinations.js";
import type { LossShape } from "../../catalogue/types.js";
import { sqlDouble } from "../../formats/sql/syntax.js";
import { dot, largest, largestMagnitude, scaled, sum } from "../../linalg/arrays.js";
import type { Point, Problem } from "../../solver/problem.js";
import type { Found, Part } from "./passes.js";
import type { Posing, Sighting, Surveyor } from "./posing.js";
import { type TangentRisk, tangentRisk } from "./tangent-risk.js";

/** An exponent past this would overflow in a sum. */
const LARGEST_EXPONENT = 300;
/** The share of the fetched rows that is chosen without regard to curvature. */
const EVEN_SHARE = 0.2;

/** v, v′ and v″ at z, in SQL, where the last two may use `slope`. */
function lossSql(shape: LossShape, [low]: readonly number[]) {
  if (shape.family === "quadratic") {
    const [shift, stiffness, centre] = [shape.shift, shape.stiffness, shape.centre].map(sqlDouble);
    const free = `${centre} + (z + ${shift}) / ${stiffness}`;
    return {
      slope: low > -Infinity ? `greatest(${sqlDouble(low)}, ${free})` : free,
      value: `slope * (z + ${shift}) - 5e-1 * ${stiffness} * (slope - ${centre}) * (slope - ${centre})`,
      curvature: `${low > -Infinity ? `CASE WHEN slope > ${sqlDouble(low)} THEN 1e0 ELSE 0e0 END` : "1e0"} / ${stiffness}`,
    };
  }
  const rate = sqlDouble(shape.rate);
  const exp = (power: string) => `exp(least(${sqlDouble(LARGEST_EXPONENT)}, ${power}))`;
  if (shape.family === "exponential")
    return {
      slope: exp(`${rate} * z`),
      value: `(slope - ${sqlDouble(shape.offset)}) / ${rate}`,
      curvature: `${rate} * slope`,
    };
  return {
    slope: `${rate} / (1 + ${exp(`-${rate} * z`)})`,
    value: `greatest(${rate} * z, 0e0) + ln(1 + exp(-abs(${rate} * z)))`,
    curvature: `slope * (${rate} - slope)`,
  };
}

export class SmoothSurveyor implements Surveyor {
  /** The best c of each group at a point, by the best picture of the rows so far. */
  private shiftsAt: (point: Point) => number[];

  constructor(
    private readonly posing: Posing,
    private readonly sample: readonly Part[],
  ) {
    const { loss, shifted } = posing;
    this.shiftsAt = (point) =>
      posing
        .byGroup(sample)
        .map(
          (own) =>
            (shifted && loss.bestShift?.(posing.lossesOf(own, point), Float64Array.from(own, posing.massOf))) || 0,
        );
  }

  async survey(point: Point, size: number): Promise<Sighting> {
    const { posing } = this;
    const { loss, passes } = posing;
    const shifts = this.shiftsAt(point);
    const { slope, value, curvature } = lossSql(loss.shape, loss.slopes);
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
        if (posing.shifted) this.shiftsAt = estimate.shiftsAt;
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
    const { loss, shifted, massOf } = this.posing;
    const { shape } = loss;
    const [value, slope] = [0, 1].map((k) =>
      sum(parts.map(({ stratum, totals }) => massOf({ stratum, weight: totals[k] }))),
    );
    if (
      shape.family === "exponential" &&
      shape.rate * largest(Float64Array.from(parts, ({ totals }) => totals[3])) > LARGEST_EXPONENT
    )
      return Infinity;
    if (!shifted) return value;
    return shape.family === "quadratic"
      ? shift + value - (shape.stiffness * (slope - 1) ** 2) / 2
      : shift + Math.log(slope) / shape.rate;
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
        const pull = -label * share * (part.kept ? slope : 1);
        for (let j = 0; j < gradient.length; j++) gradient[j] += pull * part.x[j];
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
    const goal = { ...posing.goal, risk: maximum(risks) };
    const { workspace, passes } = posing;
    const labelled = {
      workspace,
      goal,
      spreads: passes.spreads,
      y: Float64Array.from(y),
      p: scaled(Float64Array.from(p), 1 / sum(p)),
    };
    const shiftsAt = (point: Point) => {
      const noise = posing.noiseAt(point);
      const losses = Float64Array.from(x, (row, i) => noise - y[i] * (dot(point.w, row) - point.b));
      return risks.map((risk) => risk.shiftAt(losses));
    };
    return { problem: posing.withRows(labelled, x), shiftsAt };
  }
}
