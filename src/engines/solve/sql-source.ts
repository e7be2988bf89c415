// A table in an engine, as a source of rows for the working set.

import type { NullModel } from "../../certificate/bounds.js";
import { Bounds } from "../../certificate/bounds.js";
import { Certificate } from "../../certificate/certificate.js";
import { LinearCertificate } from "../../certificate/linear.js";
import { sqlDouble } from "../../formats/sql/syntax.js";
import { plusScaled, scaled } from "../../linalg/arrays.js";
import type { Address } from "../../linalg/workspace.js";
import { madeFeasible, objectiveAt } from "../../problem/evaluate.js";
import type { NullProblem, Point, Problem } from "../../problem/problem.js";
import { isHomogeneous } from "../../problem/problem.js";
import type { Aggregated, DataPass, Reading, RowSource } from "../../solver/reductions/rows/source.js";
import { calibratedByStratum } from "./calibrated-sample.js";
import { KinkedScanner } from "./kinked.js";
import type { Found, Part, Passes } from "./passes.js";
import type { ProblemBuilder } from "./problem-builder.js";
import type { Scanner, ScanResult } from "./scanner.js";
import { TangentScanner } from "./tangents.js";

export type Scan = Promise<unknown>;

/** The numbers that one scan may fetch. */
const MOST_CELLS = 4e7;

/** A share of the objective that a sample cannot tell from nothing. */
const LITTLE_GAIN = 1e-3;

export const mostRows = ({ design }: Passes) => MOST_CELLS / (design.width + 20);

/** The rows for a sample, and the fewest for a later scan. Each scan then gains more than a digit of w. */
export function usualRows(passes: Passes, outputs = 1): number {
  const { rows, cols, design, prepared } = passes;
  const { groups } = prepared.profile;
  // Each of the groups that are worst off needs its own estimate of the curvature.
  const least = design.rowsPerWeight * (cols + 2) * Math.min(groups, 2) * Math.sqrt(outputs) + 250 * groups;
  return Math.min(mostRows(passes), Math.max(1.5 * Math.sqrt(rows * cols), least));
}

/** Rows drawn by their importance, beside the sums of the others. A table that is hardly larger comes whole. */
export function drawSample(passes: Passes): Promise<Found[]> {
  const size = usualRows(passes);
  const whole = passes.rows <= Math.min(3 * size, mostRows(passes));
  const chance = whole ? "1e0" : `${sqlDouble(size / passes.rows)} * importance`;
  return passes.run({ chance, ...(!passes.design.halves && { multipliers: [] }) });
}

/** Hands a promise to the driver, which resumes once it is fulfilled. */
export function* awaited<T>(promise: Promise<T>): Reading<Scan, T> {
  let result: T | undefined;
  yield promise.then((value) => {
    result = value;
  });
  return result as T;
}

/** Its scans are the evaluation on all rows, so it keeps the bounds itself. */
export class SqlSource implements RowSource<Scan> {
  readonly rows: number;
  readonly cols: number;
  readonly sampleSize: number;
  readonly certificate: Certificate<Point>;
  readonly #bounds: Bounds<Point>;
  /** How far b may move at each point that was scanned. */
  private readonly slacks = new WeakMap<Point, () => number>();
  private readonly calibrated: readonly Part[];
  private readonly scanner: Scanner;
  private readonly bottom: Address;

  constructor(
    private readonly builder: ProblemBuilder,
    drawn: readonly Found[],
    private readonly nullProblem: NullProblem,
    nullModel: NullModel,
    tolerance: number,
  ) {
    this.#bounds = new Bounds<Point>(nullModel, tolerance);
    this.rows = builder.passes.rows;
    this.cols = builder.outputs * builder.passes.cols;
    this.#bounds.acceptPoint({ w: new Float64Array(this.cols), b: nullModel.b }, nullModel.value);
    this.certificate = new Certificate(this.#bounds);
    this.sampleSize = usualRows(builder.passes, builder.outputs);
    this.bottom = builder.workspace.top;
    this.calibrated = calibratedByStratum(drawn);
    const kept = drawn.filter((part) => part.kept);
    this.scanner =
      builder.separable.loss.kinks && !builder.objective.link && builder.passes.design.halves
        ? new KinkedScanner(builder, kept, this.calibrated)
        : new TangentScanner(builder, kept, this.calibrated);
  }

  // biome-ignore lint/correctness/useYield: the sample is already here
  *sample(): Reading<Scan, Problem> {
    this.builder.workspace.top = this.bottom;
    return this.builder.pose(this.calibrated);
  }

  *pass(guess: Point, size: number): Reading<Scan, DataPass<Scan>> {
    const { nullProblem: own } = this;
    const point = madeFeasible(own, guess);
    let unused: ScanResult | undefined = yield* this.scan(point, size);
    if (unused.slack) this.slacks.set(point, unused.slack);
    const objective = unused.risk + own.regularizer.value(point.w);
    // Where everything scales with w, one point that gains on w = 0 is a ray.
    if (isHomogeneous(own) && !own.regularizer.confines)
      this.#bounds.hasRay ||= objective < -1e-9 * this.#bounds.nullModel.scale;
    return {
      point,
      objective,
      settles: this.#bounds.acceptPoint(point, objective),
      aggregate: (larger, tolerance) => {
        // The same scan serves the first relaxation. A further one means that it kept too few rows.
        const scanned = unused;
        unused = undefined;
        return this.aggregate(point, larger, tolerance, scanned);
      },
    };
  }

  /** If the optimum seems to gain little on w = 0, a scan shows whether w = 0 is optimal too. It then takes its place. */
  *tryConstant(): Reading<Scan, void> {
    const { point, verdict } = this.certificate;
    if (!point || verdict !== "optimal") return;
    const constant = { w: point.w.map(() => 0), b: point.b };
    const sample = yield* this.sample();
    if (objectiveAt(sample, constant) - objectiveAt(sample, point) < LITTLE_GAIN * this.#bounds.nullModel.scale)
      yield* this.pass(constant, 0);
  }

  /** An optimal point with b in the middle of its interval. */
  centred(point: Point): Point {
    return { w: point.w, b: scaled(point.b, 1, this.slacks.get(point)?.() ?? 0) };
  }

  /** The proof for a table that has been fetched whole. All that it shows holds here. */
  whole(rows: readonly Found[]): LinearCertificate {
    const bounds = this.#bounds;
    this.builder.workspace.top = this.bottom;
    return new LinearCertificate(this.builder.pose(rows), bounds.nullModel, bounds.tolerance, {
      lift: (solved) => bounds.adopt(solved, (point) => point),
    });
  }

  private scan(point: Point, size: number) {
    return awaited(this.scanner.pass(point, Math.min(mostRows(this.builder.passes), Math.max(size, this.sampleSize))));
  }

  private *aggregate(
    point: Point,
    size: number,
    tolerance: number,
    given?: ScanResult,
  ): Reading<Scan, Aggregated | undefined> {
    // Larger scans have stopped being possible, and several of the largest have not helped.
    if (size > 8 * mostRows(this.builder.passes)) return undefined;
    const scanned = given ?? (yield* this.scan(point, size));
    if (!Number.isFinite(scanned.risk)) return undefined;
    this.builder.workspace.top = this.bottom;
    const { problem, estimate } = scanned.pose();
    const bounds = this.#bounds;
    // No multiplier comes back for each row: there are too many.
    const lift = ({ lower }: LinearCertificate) => bounds.acceptBound(lower, { dual: new Float64Array(0) });
    return {
      certificate: new LinearCertificate(problem, bounds.nullModel, tolerance, { rounding: bounds.rounding / 2, lift }),
      estimate,
      missed: ({ w, b }) => this.scanner.missed?.({ w: plusScaled(w, -1, point.w), b: plusScaled(b, -1, point.b) }),
    };
  }
}
