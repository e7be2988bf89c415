// Smooth risks, and any risk of a link. Some rows are fetched for their curvature, and the rest come back as the sum of
// their tangents.

import { maximum } from "../../catalogue/combinations.js";
import type { Link } from "../../catalogue/types.js";
import { balanced, sqlDouble } from "../../formats/sql/syntax.js";
import { largestMagnitude, scaled, sum } from "../../linalg/arrays.js";
import { lossesOf } from "../../problem/evaluate.js";
import type { Point } from "../../problem/problem.js";
import { samplingNearKink } from "./kink-sampling.js";
import type { Found, Part } from "./passes.js";
import type { ProblemBuilder } from "./problem-builder.js";
import type { Scanner, ScanResult } from "./scanner.js";
import { type TangentRisk, tangentRisk, withLinearRows } from "./tangent-risk.js";

/** The share of the fetched rows that is chosen without regard to curvature. */
const EVEN_SHARE = 0.2;

/** The places of a part's totals. The slopes in each argument follow them. */
const [VALUE, SLOPE, MOMENT, OVERFLOW, GRADIENT] = [0, 1, 2, 3, 4];

/** Each row's second derivatives, added up over its arguments. A piecewise-linear link counts as evenly curved. */
function curvaturesOf(link: Link, z: Float64Array, outputs: number): Float64Array {
  const step = 1e-4;
  const middle = link.values(z);
  const traces = middle.map(() => +link.polyhedral);
  for (let k = 0; k < outputs && !link.polyhedral; k++) {
    const [below, above] = [-step, step].map((move) =>
      link.values(z.map((own, at) => (at % outputs === k ? own + move : own))),
    );
    for (let i = 0; i < traces.length; i++) traces[i] += (below[i] - 2 * middle[i] + above[i]) / step ** 2;
  }
  return traces;
}

export class TangentScanner implements Scanner {
  /** The best c of each group at a point, by the best estimate of the rows so far. */
  private shiftsAt: (point: Point) => number[];

  /** `drawn` are the rows that were kept in a first pass, and `sample` is those calibrated to all rows. */
  constructor(
    private readonly builder: ProblemBuilder,
    private readonly drawn: readonly Found[],
    private readonly sample: readonly Part[],
  ) {
    const { loss, oce } = builder.separable;
    this.shiftsAt = (point) =>
      builder
        .byGroup(sample)
        .map(
          (own) => (oce && loss.bestShift?.(builder.lossesOf(own, point), Float64Array.from(own, builder.massOf))) || 0,
        );
  }

  async pass(point: Point, size: number): Promise<ScanResult> {
    const { builder } = this;
    const shifts = this.shiftsAt(point);
    const { images, offset } = builder.argumentSql(point);
    const z = images.map((_, k) => `z${k}`);
    const link = builder.objective.link?.sql(z, "label_", sqlDouble);
    const outer = builder.separable.loss.sql("excess", sqlDouble, "slope");
    const noise = builder.noiseAt(point);
    const slopes = link?.slopes.map((own) => `slope * (${own})`) ?? ["slope"];
    const steps = [
      { ...Object.fromEntries(images.map((sql, k) => [`image${k}`, sql])), label_: builder.labelSql },
      Object.fromEntries(z.map((name, k) => [name, `image${k} + ${offset}`])),
      ...(link?.steps ?? []),
      { excess: `${link?.value ?? "z0"} + ${builder.byStratum((part) => noise - shifts[builder.groupOf(part)])}` },
      { slope: outer.slope },
      Object.fromEntries(slopes.map((sql, k) => [`g${k}`, sql])),
    ];
    const curvature = `(${outer.curvature}${link ? ` + slope * (${link.curvature})` : ""})`;
    const overflows = [
      ...(outer.limit < Infinity ? [`excess > ${sqlDouble(outer.limit)}`] : []),
      ...(link && link.limit < Infinity ? [`z0 > ${sqlDouble(link.limit)}`] : []),
    ];
    const found = await builder.passes.run({
      steps,
      chance: this.chanceSql(point, shifts, size, curvature),
      multipliers: z.map((_, k) => `g${k}`),
      totals: [
        `sum(weight * (${outer.value}))`,
        "sum(weight * slope)",
        `sum(weight * ${balanced(z.map((_, k) => `g${k} * image${k}`))})`,
        `count(CASE WHEN ${overflows.join(" OR ") || "false"} THEN 1 END)`,
        ...z.map((_, k) => `sum(weight * g${k})`),
      ],
    });
    const groups = builder.byGroup(found);
    return {
      risk: Math.max(...groups.map((own, g) => this.riskOf(own, shifts[g]))),
      pose: () => {
        const moved = shifts.map((shift) => shift - noise);
        const estimate = this.pose(groups, moved, true);
        if (builder.separable.oce) this.shiftsAt = estimate.shiftsAt;
        return { problem: this.pose(groups, moved, false).problem, estimate: estimate.problem };
      },
    };
  }

  /** Rows are kept for their curvature. If the risk has a kink, half of them are kept for being near it. */
  private chanceSql(point: Point, shifts: readonly number[], size: number, curvature: string): string {
    const { builder, drawn } = this;
    const { loss } = builder.separable;
    const excessOf = (parts: readonly Part[]) =>
      builder.lossesOf(parts, point).map((own, i) => own - shifts[builder.groupOf(parts[i])]);
    const usual = this.meanCurvature(point, excessOf(this.sample));
    const preference =
      usual > 0 ? `(${sqlDouble(EVEN_SHARE)} + ${sqlDouble((1 - EVEN_SHARE) / usual)} * ${curvature})` : "1e0";
    const kink = loss.slopes[0] < loss.slopes[1] ? loss.kinks?.[0] : undefined;
    if (kink === undefined) return `${sqlDouble(size / builder.passes.rows)} * importance * ${preference}`;
    const distances = excessOf(drawn).map((excess) => Math.abs(excess - kink));
    const { radius, nearest } = samplingNearKink(drawn, distances, shifts[0] + kink, size / 2);
    const nearness = `${sqlDouble(radius)} / greatest(abs(excess - ${sqlDouble(kink)}), ${sqlDouble(nearest)})`;
    return `importance * (${sqlDouble(size / 2 / builder.passes.rows)} * ${preference} + ${nearness})`;
  }

  private meanCurvature(point: Point, excesses: Float64Array): number {
    const { builder, sample } = this;
    const { loss } = builder.separable;
    const link = builder.linkOn(sample);
    const inner = link && curvaturesOf(link, builder.argumentsOf(sample, point), builder.outputs);
    const step = 1e-6;
    const curvatures = excesses.map((z, i) => {
      const outer = loss.kinks ? 0 : (loss.slope(z + step) - loss.slope(z)) / step;
      return outer + loss.slope(z) * (inner?.[i] ?? 0);
    });
    const mean = sum(curvatures) / curvatures.length;
    return Number.isFinite(mean) && mean > 1e-200 ? mean : 0;
  }

  /** The risk of a group. Where the best c does not follow from the mean slope at another, this bounds it from above. */
  private riskOf(parts: readonly Found[], shift: number): number {
    const { separable, massOf } = this.builder;
    const [value, slope] = [VALUE, SLOPE].map((k) =>
      sum(parts.map(({ stratum, totals }) => massOf({ stratum, weight: totals[k] }))),
    );
    if (parts.some(({ totals }) => totals[OVERFLOW] > 0)) return Infinity;
    return separable.oce ? shift + (separable.loss.oceFrom?.(value, slope) ?? value) : value;
  }

  /**
   * The tangents of the rows that were not kept, which lie below their losses. For an estimate the kept rows also stand
   * for those that they were drawn from, less the tangent of that, so the gradient stays exact. Together they are
   * Σ_k (gradients_k·w_k − balances_k·b_k) + mass·(noise − c) + constant.
   */
  private tangentsOf(parts: readonly Found[], shift: number, estimate: boolean) {
    const { builder } = this;
    const { cols, design } = builder.passes;
    const shareOf = (part: Found) => builder.massOf(part) * (!part.kept ? 1 : estimate ? 1 - 1 / part.chance : 0);
    const signed = (part: Found) => shareOf(part) * builder.factorOf(part);
    const total = (of: (part: Found) => number, k: number) =>
      sum(parts.map((part) => (of(part) * part.totals[k]) / part.weight));
    const drawn = parts.filter((part) => part.kept && shareOf(part) !== 0);
    const gradients = Array.from({ length: builder.outputs }, (_, k) => {
      const factors = Float64Array.from(drawn, (part) => (signed(part) * part.totals[GRADIENT + k]) / part.weight);
      const gradient = design.weightedSum(drawn, factors);
      for (const part of parts)
        if (!part.kept) for (let j = 0, own = signed(part); j < cols; j++) gradient[j] += own * part.x[k * cols + j];
      return gradient;
    });
    const balances = gradients.map((_, k) => total(signed, GRADIENT + k));
    const mass = total(shareOf, SLOPE);
    return { gradients, balances, mass, constant: total(shareOf, VALUE) - total(shareOf, MOMENT) + shift * mass };
  }

  /** A relaxation or an estimate. Three rows for each output, whose loss is their argument, can carry the tangents. */
  private pose(groups: readonly Found[][], shifts: readonly number[], estimate: boolean) {
    const { builder } = this;
    const zero = new Float64Array(builder.passes.cols);
    const rows: { part: Part; factor: number; offset: number; mass: number; output: number }[] = [];
    const risks = groups.map((parts, g): TangentRisk => {
      const first = rows.length;
      for (const part of parts.filter(({ kept }) => kept)) {
        const mass = builder.massOf(part) / (estimate ? part.chance : 1);
        rows.push({ part, factor: builder.factorOf(part), offset: builder.offsetOf(part), mass, output: -1 });
      }
      const masses = Float64Array.from(rows.slice(first), ({ mass }) => mass);
      const typical = sum(masses) / masses.length || 1e-9;
      const { gradients, balances, mass, constant } = this.tangentsOf(parts, shifts[g], estimate);
      const slopes = gradients.flatMap((gradient, output) => {
        const size = largestMagnitude(gradient) || Math.abs(mass) || 1;
        for (const [k, x] of [scaled(gradient, 1 / size), zero, zero].entries())
          rows.push({ part: { stratum: 0, weight: 0, x }, factor: k < 2 ? 1 : -1, offset: 0, mass: typical, output });
        const own = mass / gradients.length;
        return [size, (own + balances[output]) / 2 - size, (own - balances[output]) / 2];
      });
      return tangentRisk(builder.separable, first, masses, Float64Array.from(slopes), constant);
    });
    const column = (field: "factor" | "offset" | "mass" | "output") => Float64Array.from(rows, (row) => row[field]);
    const parts = rows.map(({ part }) => part);
    const own = builder.linkOn(parts);
    const link = own && withLinearRows(own, Int32Array.from(column("output")), builder.outputs);
    const factors = column("factor");
    const lossRows = { factors, offsets: column("offset"), strata: Int32Array.from(factors, (one) => +(one > 0)) };
    const problem = builder.pose(parts, builder.onRows({ risk: maximum(risks), link }, lossRows, column("mass")));
    // The problem's matrix is given up before the next pass, so this works from the rows themselves.
    const shiftsAt = (point: Point) => {
      const z = builder.argumentsOf(parts, point, lossRows);
      const losses = lossesOf(problem, z, point.w);
      return risks.map((risk) => risk.shiftAt(losses));
    };
    return { problem, shiftsAt };
  }
}
