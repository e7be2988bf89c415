import type { LinearCertificate } from "../certificate/linear.js";
import type { Matrix } from "../linalg/matrix.js";
import type { Point, Problem } from "../problem/problem.js";
import { isPolyhedral } from "../problem/problem.js";
import type { Start } from "./algorithm.js";
import type { WarmStart } from "./types.js";

/** Over a longer step in the logarithm of the penalty, the path bends too much to be extrapolated. */
const LONGEST_STEP = 0.35;

/** The Gram matrix of a matrix and its free columns, with a weight for each row. */
export interface KeptHessian {
  readonly matrix: Matrix;
  readonly weights: Float64Array;
  /** The block of w, row by row, once the free columns are eliminated, and the rows that eliminated them. */
  readonly reduced: Float64Array;
  readonly pivots: readonly Float64Array[];
  /** The multiplications in the steps that a fresher one might have saved. */
  waste: number;
}

/** The weight of a lasso or group lasso along which the solutions lie on a smooth path, and else NaN. */
const lassoOf = (problem: Problem) => (isPolyhedral(problem) ? Number.NaN : Number(problem.regularizer.lassoWeight));

/** What the solves on one loaded matrix hand on to each other. It affects only their speed. */
export class PathMemory {
  hessian?: KeptHessian;
  /** The last two solutions, the latest first. */
  private solutions: { readonly start: Start; readonly lasso: number }[] = [];
  /** The latest one's w, as the caller got it. */
  private given?: Float64Array;

  record(certificate: LinearCertificate, point: Point, given: Float64Array): void {
    const { problem, proof, upper, verdict, argumentsOfPoint } = certificate;
    const { dual, correlations } = proof ?? {};
    const start = { ...point, z: verdict === "optimal" ? argumentsOfPoint : undefined };
    const lasso = lassoOf(problem);
    this.given = given;
    this.solutions = [
      { start: { ...start, dual, correlations, objective: upper }, lasso },
      ...this.solutions.slice(0, 1),
    ];
  }

  /** Whether a warm start is the result of the last solve. */
  leadsFrom(warmStart?: WarmStart): boolean {
    return this.solutions.length > 0 && warmStart?.w === this.given;
  }

  /** Begins anew, since the next solve does not follow the last. */
  forget(): void {
    this.solutions = [];
  }

  /** The start for the solve that follows the last. Along a lasso path it is moved on by the secant. */
  startFor(problem: Problem): Start | undefined {
    const [last, before] = this.solutions;
    // Extrapolation overwrites the earlier solution, so it is used only once.
    this.solutions = [last];
    const lasso = lassoOf(problem);
    const step = Math.log(last.lasso / lasso);
    const share = step / Math.log(before?.lasso / last.lasso);
    if (Math.abs(step) < LONGEST_STEP && share > 0 && share < 2)
      return { ...extrapolated(last.start, before.start, share, problem), memory: this };
    if (!(lasso || last.start.w.some(Boolean))) return undefined;
    return { ...last.start, correlations: undefined, objective: undefined, memory: this };
  }
}

/** It overwrites the earlier solution's z and correlations, since fresh memory is slow. Its w belongs to the caller. */
function extrapolated(last: Start, before: Start, share: number, { regularizer }: Problem): Start {
  const ahead = (from: Float64Array, to: Float64Array) => {
    for (let k = 0; k < to.length; k++) from[k] = to[k] + share * (to[k] - from[k]);
    return from;
  };
  const w = new Float64Array(last.w.length);
  const isGrouped = regularizer.grouping !== undefined;
  let isLinear = true;
  for (let j = 0, from = before.w, to = last.w; j < w.length; j++) {
    if (from[j] === 0 && to[j] === 0) continue;
    const next = to[j] + share * (to[j] - from[j]);
    // A weight stops at 0, unless it is in a group that is in use.
    if (next * to[j] > 0 || (isGrouped && to[j] !== 0)) w[j] = next;
    else isLinear = false;
  }
  return {
    ...last,
    w,
    b: ahead(before.b.slice(), last.b),
    z: isLinear && before.z && last.z ? ahead(before.z, last.z) : undefined,
    correlations: before.correlations && last.correlations && ahead(before.correlations, last.correlations),
  };
}
