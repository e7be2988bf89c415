// Piecewise-linear risks. Rows near the kink are fetched, farther ones ever more rarely, and the rest come back as means.

import { sqlDouble } from "../../formats/sql/syntax.js";
import { dot, scaled, sum } from "../../linalg/arrays.js";
import { valueOfRisk } from "../../problem/evaluate.js";
import { interceptSlack } from "../../problem/intercept.js";
import type { Point } from "../../problem/problem.js";
import { calibratedSample } from "./calibrated-sample.js";
import { samplingNearKink } from "./kink-sampling.js";
import type { Found, Part } from "./passes.js";
import type { ProblemBuilder } from "./problem-builder.js";
import type { Scanner, ScanResult } from "./scanner.js";

/** Each shell is twice as far from the kink as the last, so moving its rows to their mean takes none across. */
const SHELLS = 48;
/** The share of the typical distance from the kink that counts as a tie. */
const TIED = 1e-3;
/** Tied rows are cut into this many slices along each of the last few directions that a relaxation exploited. */
const [SLICES, DIRECTIONS] = [12, 2];

export class KinkedScanner implements Scanner {
  private directions: Point[] = [];
  /** The best estimate so far of the rows near the kink. */
  private latest: readonly Part[];

  constructor(
    private readonly builder: ProblemBuilder,
    private readonly sample: readonly Found[],
    first: readonly Part[],
  ) {
    this.latest = first;
  }

  missed(direction: Point): void {
    this.directions = [direction, ...this.directions].slice(0, DIRECTIONS);
  }

  async pass(point: Point, size: number): Promise<ScanResult> {
    const { builder, sample } = this;
    const kinks = builder.byGroup(this.latest).map((own) => {
      const found = builder.objective.risk.kinks?.(
        builder.lossesOf(own, point),
        Float64Array.from(own, builder.massOf),
      );
      return found?.[0] ?? 0;
    });
    const distances = builder
      .lossesOf(sample, point)
      .map((loss, i) => Math.abs(loss - kinks[builder.groupOf(sample[i])]));
    const sampling = samplingNearKink(sample, distances, kinks[0], size);
    const { typical, radius } = sampling;
    const tied = sample.filter((_, i) => distances[i] < TIED * typical);
    const crowded = tied.length > 3 * builder.passes.cols + 0.01 * sample.length && radius < TIED * typical;

    const nearest = sqlDouble(sampling.nearest);
    const shellAndSide = "2 * shell + CASE WHEN z > 0 THEN 1 ELSE 0 END";
    const { images, offset } = builder.argumentSql(point);
    const noise = builder.noiseAt(point);
    const found = await builder.passes.run({
      steps: [
        { z: `${images[0]} + ${offset} + ${builder.byStratum((part) => noise - kinks[builder.groupOf(part)])}` },
        { distance: `greatest(abs(z), ${nearest})` },
        { shell: `least(${SHELLS - 1}e0, ceil(log2(distance / ${nearest})))` },
      ],
      chance: `${sqlDouble(radius)} * importance / distance`,
      cell: crowded
        ? `${shellAndSide} + CASE WHEN abs(z) < ${sqlDouble(TIED * typical)} THEN ${2 * SHELLS} * (${this.slice(tied)}) ELSE 0 END`
        : shellAndSide,
      totals: ["min(z)", "max(z)", "sum(weight * z)"],
    });
    const estimate = calibratedSample(found, ({ stratum, cell }) => stratum * 2 * SHELLS + (cell % (2 * SHELLS)));
    this.latest = estimate;

    // Each cell's losses are spread to its two ends, which by convexity is exact unless the kink lies between them.
    const ends = found.flatMap(({ stratum, weight, totals: [low, high, total] }) => {
      const kink = kinks[builder.groupOf({ stratum })];
      const upper = high > low ? Math.max(0, Math.min(weight, (total - weight * low) / (high - low))) : 0;
      return [
        { stratum, weight: weight - upper, loss: low + kink },
        { stratum, weight: upper, loss: high + kink },
      ].filter((end) => end.weight > 0);
    });
    const [labelled, losses] = [builder.labelled(ends), Float64Array.from(ends, ({ loss }) => loss)];
    const risk = valueOfRisk(labelled.risk, losses, labelled.p, builder.workspace);
    return {
      risk,
      pose: () => ({ problem: builder.pose(found), estimate: builder.pose(estimate) }),
      slack: () => interceptSlack(labelled, losses, risk),
    };
  }

  /**
   * When distinct rows tie at the kink, too many to fetch, their one mean would leave the dual no room to move. So they are
   * cut along the directions that relaxations exploited, and along one feature that each row picks for itself.
   */
  private slice(tied: readonly Found[]): string {
    const { halves = [], score } = this.builder.passes.design;
    const pick = `id % ${halves.length}`;
    const along = this.directions.map(({ w }, k) => {
      const scores = Float64Array.from(tied, ({ x }) => dot(w, x));
      const mean = sum(scores) / scores.length;
      const width = Math.sqrt(sum(scores.map((score) => (score - mean) ** 2)) / scores.length) * (5 / SLICES) || 1;
      const place = score(scaled(w, 1 / width), mean / width - SLICES / 2);
      return `${SLICES ** k} * greatest(0e0, least(${SLICES - 1}e0, floor(${place})))`;
    });
    const half = `CASE ${pick} ${halves.map((sql, f) => `WHEN ${f} THEN ${sql}`).join(" ")} END`;
    return [...along, `${SLICES ** DIRECTIONS}e0 * (${pick} + ${halves.length} * ${half})`].join(" + ");
  }
}
