// A table in an engine, as a source of rows for the working set.
import { sqlDouble } from "../../formats/sql/syntax.js";
import { plusScaled } from "../../linalg/arrays.js";
import type { Address } from "../../linalg/workspace.js";
import { regularizerAt } from "../../solver/objective.js";
import type { Point, Problem } from "../../solver/problem.js";
import type { Folded, Reading, RowSource, Survey } from "../../solver/working-set/source.js";
import { KinkedSurveyor } from "./kinked.js";
import type { Found, Part, Passes } from "./passes.js";
import type { Posing, Sighting, Surveyor } from "./posing.js";
import { SmoothSurveyor } from "./smooth.js";
import { standIn } from "./stand-in.js";

export type Scan = Promise<unknown>;

/** The numbers that one scan may fetch. */
const MOST_CELLS = 4e7;

export const mostRows = ({ cols }: Passes) => MOST_CELLS / (cols + 20);

/** The rows for a sample, and the fewest for a later scan. Each scan then gains more than a digit of w. */
export function usualRows(passes: Passes): number {
  const { rows, cols, prepared } = passes;
  const { groups } = prepared.profile;
  // Each of the groups that are worst off needs its own picture of the curvature.
  const least = 250 * ((cols + 2) * Math.min(groups, 2) + groups);
  return Math.min(mostRows(passes), Math.max(1.5 * Math.sqrt(rows * cols), least));
}

/** Rows drawn by their importance, beside the sums of the others. A table that is hardly larger comes whole. */
export function drawSample(passes: Passes): Promise<Found[]> {
  const size = usualRows(passes);
  const whole = passes.rows <= Math.min(3 * size, mostRows(passes));
  return passes.run({ chance: whole ? "1e0" : `${sqlDouble(size / passes.rows)} * importance` });
}

/** Hands a promise to the driver, which resumes once it is fulfilled. */
export function* awaited<T>(promise: Promise<T>): Reading<Scan, T> {
  let result: T | undefined;
  yield promise.then((value) => {
    result = value;
  });
  return result as T;
}

export class SqlSource implements RowSource<Scan> {
  readonly rows: number;
  readonly cols: number;
  readonly sampleSize: number;
  /** How far b may move at each point that was surveyed. */
  readonly slacks = new WeakMap<Point, () => number>();
  private readonly standIn: readonly Part[];
  private readonly surveyor: Surveyor;
  private readonly bottom: Address;

  constructor(
    private readonly posing: Posing,
    drawn: readonly Found[],
  ) {
    ({ rows: this.rows, cols: this.cols } = posing.passes);
    this.sampleSize = usualRows(posing.passes);
    this.bottom = posing.workspace.top;
    this.standIn = standIn(drawn, ({ stratum }) => stratum);
    const kept = drawn.filter((part) => part.kept);
    this.surveyor = posing.loss.kinks
      ? new KinkedSurveyor(posing, kept, this.standIn)
      : new SmoothSurveyor(posing, this.standIn);
  }

  // biome-ignore lint/correctness/useYield: the sample is already here
  *sample(): Reading<Scan, Problem> {
    this.posing.workspace.top = this.bottom;
    return this.posing.pose(this.standIn);
  }

  *survey(point: Point, size: number): Reading<Scan, Survey<Scan>> {
    let unused: Sighting | undefined = yield* this.sight(point, size);
    if (unused.slack) this.slacks.set(point, unused.slack);
    return {
      point,
      objective: unused.risk + regularizerAt(this.posing.goal, point.w),
      fold: (larger) => {
        // The same scan serves the first fold. A further one means that it kept too few rows.
        const sighting = unused;
        unused = undefined;
        return this.fold(point, larger, sighting);
      },
    };
  }

  private sight(point: Point, size: number) {
    return awaited(
      this.surveyor.survey(point, Math.min(mostRows(this.posing.passes), Math.max(size, this.sampleSize))),
    );
  }

  private *fold(point: Point, size: number, given?: Sighting): Reading<Scan, Folded | undefined> {
    // Larger scans have stopped being possible, and several of the largest have not helped.
    if (size > 8 * mostRows(this.posing.passes)) return undefined;
    const sighting = given ?? (yield* this.sight(point, size));
    if (!Number.isFinite(sighting.risk)) return undefined;
    this.posing.workspace.top = this.bottom;
    return {
      ...sighting.pose(),
      // No multiplier comes back for each row: there are too many.
      unfold: () => ({ dual: new Float64Array(0) }),
      missed: ({ w, b }) => this.surveyor.missed?.({ w: plusScaled(w, -1, point.w), b: b - point.b }),
    };
  }
}
