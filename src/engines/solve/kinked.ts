// Piecewise-linear risks. Rows near the kink are fetched, farther ones ever more rarely, and the rest come back as means.

import { sqlDouble } from "../../formats/sql/syntax.js";
import { dot, scaled, sum } from "../../linalg/arrays.js";
import { valueOfRisk } from "../../problem/evaluate.js";
import { interceptSlack } from "../../problem/intercept.js";
import type { Point } from "../../problem/problem.js";
import { bandFor } from "./band.js";
import type { Found, Part } from "./passes.js";
import type { Posing, Scanner, ScanResult } from "./posing.js";
import { standIn } from "./stand-in.js";

/** Each shell is twice as far from the kink as the last, so moving its rows to their mean takes none across. */
const SHELLS = 48;
/** The share of the typical distance from the kink that counts as a tie. */
const TIED = 1e-3;
/** Tied rows are cut into this many slices along each of the last few directions that a relaxation exploited. */
const [SLICES, DIRECTIONS] = [12, 2];

export class KinkedScanner implements Scanner {
  private directions: Point[] = [];
  /** The best picture so far of the rows near the kink. */
  private latest: readonly Part[];

  constructor(
    private readonly posing: Posing,
    private readonly sample: readonly Found[],
    first: readonly Part[],
  ) {
    this.latest = first;
  }

  missed(direction: Point): void {
    this.directions = [direction, ...this.directions].slice(0, DIRECTIONS);
  }

  async pass(point: Point, size: number): Promise<ScanResult> {
    const { posing, sample } = this;
    const kinks = posing.byGroup(this.latest).map((own) => {
      const found = posing.objective.risk.kinks?.(posing.lossesOf(own, point), Float64Array.from(own, posing.massOf));
      return found?.[0] ?? 0;
    });
    const distances = posing
      .lossesOf(sample, point)
      .map((loss, i) => Math.abs(loss - kinks[posing.groupOf(sample[i])]));
    const band = bandFor(sample, distances, kinks[0], size);
    const { typical, edge } = band;
    const tied = sample.filter((_, i) => distances[i] < TIED * typical);
    const crowded = tied.length > 3 * posing.passes.cols + 0.01 * sample.length && edge < TIED * typical;

    const nearest = sqlDouble(band.nearest);
    const family = "2 * shell + CASE WHEN z > 0 THEN 1 ELSE 0 END";
    const { images, offset } = posing.argumentSql(point);
    const noise = posing.noiseAt(point);
    const found = await posing.passes.run({
      steps: [
        { z: `${images[0]} + ${offset} + ${posing.byStratum((part) => noise - kinks[posing.groupOf(part)])}` },
        { distance: `greatest(abs(z), ${nearest})` },
        { shell: `least(${SHELLS - 1}e0, ceil(log2(distance / ${nearest})))` },
      ],
      chance: `${sqlDouble(edge)} * importance / distance`,
      cell: crowded
        ? `${family} + CASE WHEN abs(z) < ${sqlDouble(TIED * typical)} THEN ${2 * SHELLS} * (${this.slice(tied)}) ELSE 0 END`
        : family,
      totals: ["min(z)", "max(z)", "sum(weight * z)"],
    });
    const estimate = standIn(found, ({ stratum, cell }) => stratum * 2 * SHELLS + (cell % (2 * SHELLS)));
    this.latest = estimate;

    // Each cell's losses are spread to its two ends, which by convexity is exact unless the kink lies between them.
    const ends = found.flatMap(({ stratum, weight, totals: [low, high, total] }) => {
      const kink = kinks[posing.groupOf({ stratum })];
      const upper = high > low ? Math.max(0, Math.min(weight, (total - weight * low) / (high - low))) : 0;
      return [
        { stratum, weight: weight - upper, loss: low + kink },
        { stratum, weight: upper, loss: high + kink },
      ].filter((end) => end.weight > 0);
    });
    const [labelled, losses] = [posing.labelled(ends), Float64Array.from(ends, ({ loss }) => loss)];
    const risk = valueOfRisk(labelled.risk, losses, labelled.p, posing.workspace);
    return {
      risk,
      pose: () => ({ problem: posing.pose(found), estimate: posing.pose(estimate) }),
      slack: () => interceptSlack(labelled, losses, risk),
    };
  }

  /**
   * When distinct rows tie at the kink, too many to fetch, their one mean would leave the dual no room to move. So they are
   * cut along the directions that relaxations exploited, and along one feature that each row picks for itself.
   */
  private slice(tied: readonly Found[]): string {
    const { halves = [], score } = this.posing.passes.design;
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
