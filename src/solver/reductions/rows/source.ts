import type { Certificate } from "../../../certificate/certificate.js";
import type { LinearCertificate } from "../../../certificate/linear.js";
import type { Point, Problem } from "../../../problem/problem.js";

/** Work of a source. It yields nothing if the rows are in memory, and otherwise whatever its driver must wait for. */
export type Reading<Wait, T> = Generator<Wait | undefined, T, void>;

/**
 * A relaxation in memory. The rows near the risk's kinks stand as they are, and the others are merged into one weighted
 * mean row for each stratum and each stretch between kinks. By Jensen's inequality its optimum bounds the true one.
 */
export interface Aggregated {
  /** Its `lift` passes its bound on. */
  readonly certificate: LinearCertificate;
  /** From a source whose passes are dear: an approximation of all rows. It bounds nothing, but gives a better next point. */
  readonly estimate?: Problem;
  /** Hears the relaxation's optimum, if that did not end the solve. */
  missed?(point: Point): void;
}

/** What one pass over all rows, at one point, has found. */
export interface DataPass<Wait> {
  readonly point: Point;
  /** The exact objective at the point, or +∞ if the pass could not settle it. */
  readonly objective: number;
  /** The point closed the gap. */
  readonly settles: boolean;
  /** The relaxation around the point that keeps about `size` rows, unless ties at a kink would make it far larger. */
  aggregate(size: number, tolerance: number): Reading<Wait, Aggregated | undefined>;
}

/** Rows, wherever they live. All its problems and points share one set of coordinates. */
export interface RowSource<Wait> {
  /** The proof for all rows. It hears of every pass. */
  readonly certificate: Certificate<Point>;
  readonly rows: number;
  readonly cols: number;
  /** A pass over all rows costs less than solving a large working set closely. */
  readonly cheapPasses?: boolean;
  /** The number of rows worth sampling for a first guess. */
  readonly sampleSize: number;
  /** About `size` rows, weighted so that each stratum keeps its mass. */
  sample(size: number): Reading<Wait, Problem>;
  /** The point is feasible. `size` is the most that `aggregate` is likely to be asked for. */
  pass(point: Point, size: number): Reading<Wait, DataPass<Wait>>;
}
