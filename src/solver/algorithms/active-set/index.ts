// A primal active-set method for a sum of kinks (kinks.ts), with steepest-edge pricing. Without curvature it is the
// simplex method, whose line search passes through many kinks in one pivot, as in Barrodale and Roberts (1973).
// It ends at the exact optimum, in a few pivots from a start near it.

import type { Norm, Separable, Term } from "../../../catalogue/types.js";
import { dot, largest, largestMagnitude } from "../../../linalg/arrays.js";
import { DenseMatrix } from "../../../linalg/dense.js";
import { upperQuantile } from "../../../linalg/order.js";
import { argumentsAt, correlations, lossesAt, riskOf } from "../../../problem/evaluate.js";
import type { Point, Problem } from "../../../problem/problem.js";
import { isHomogeneous, scaledPoint, separableOf } from "../../../problem/problem.js";
import type { Algorithm, Start } from "../../algorithm.js";
import { isDescendable } from "../descent/row-losses.js";
import { firstGuess } from "./first-guess.js";
import type { Sums } from "./kinks.js";
import { type Kinks, kinksOf } from "./kinks.js";
import { Pivoting } from "./pivoting.js";

/** A multiplier within this share of its range from the low end is taken to be there. */
const UNUSED = 1e-3;

function accepts(problem: Problem): boolean {
  const { matrix, regularizer } = problem;
  const [{ loss } = { loss: undefined }, term] = [separableOf(problem), regularizer.only];
  if (!(matrix instanceof DenseMatrix && matrix.cols > 0)) return false;
  if (!loss?.kinks || !term || !isDescendable(problem)) return false;
  // In a homogeneous problem, a ball has the solution of the squared norm, up to scale.
  if (regularizer.euclidean) return !term.radius || isHomogeneous(problem);
  return regularizer.polyhedral && term.norm.sums !== undefined;
}

/** The norm's kinks on so many weights. Where all of them count among the largest, it is `l1`. */
function sumsOf({ sums }: Norm, length: number): Sums | undefined {
  return sums && sums.count >= length ? { all: sums.all + sums.top, top: 0, count: 0 } : sums;
}

/** About how many rows must cross the kink, judged by how far the start's multipliers are from this problem's bounds. */
export function rowsToMove({ risk, p }: Problem, dual: Float64Array): number {
  const { loss, oce } = risk.separable as Separable;
  const [low, high] = loss.slopes;
  let total = 0;
  for (let i = 0; i < p.length; i++) {
    const share = (dual[i] / p[i] - low) / (high - low);
    if (share > UNUSED) total += Math.abs(1 - share);
  }
  // Without a shift the multipliers have no fixed sum, so most of them simply move with their bound.
  return oce ? total : total / 3;
}

/** The start, at the scale that the term gives it. Scaling keeps a homogeneous risk's rows on their kink. */
function toScale(problem: Problem, start: Start, polyhedral: boolean): Point {
  const { norm, radius } = problem.regularizer.only as Term;
  if (!radius) return start;
  if (polyhedral) return scaledPoint(start, radius / norm.value(start.w));
  const value = riskOf(problem, argumentsAt(problem, start));
  return scaledPoint(start, Math.abs(value) / dot(start.w, start.w));
}

function variablesAt(problem: Problem, kinks: Kinks, norm: Sums | undefined, point: Point, dual?: Float64Array) {
  const z = new Float64Array(kinks.matrix.cols);
  z.set(point.w);
  if (kinks.b >= 0) z[kinks.b] = point.b[0];
  if (norm && kinks.t >= 0) z[kinks.t] = upperQuantile(point.w.map(Math.abs), undefined, norm.count);
  if (kinks.c < 0) return z;
  // The shift of the start's own problem, where its rows sit on the kink: the least loss that has a multiplier.
  const losses = lossesAt(problem, point);
  let least = Infinity;
  for (let i = 0; dual && i < losses.length; i++)
    if (dual[i] - kinks.low[i] > UNUSED * (kinks.high[i] - kinks.low[i]) && losses[i] < least) least = losses[i];
  const { loss } = separableOf(problem) as Separable;
  z[kinks.c] = least < Infinity ? least - Number(loss.kinks?.[0]) : Number(loss.bestShift?.(losses, problem.p));
  return z;
}

/** With curvature the metric is the Hessian, and else it measures a step by what it does to the losses. */
function geometryOf({ columnNorms }: Problem, { matrix, curvature, t }: Kinks) {
  const widest = largest(columnNorms) || 1;
  const units = new Float64Array(matrix.cols).fill(1);
  if (curvature > 0) {
    const metric = units.map((_, j) => (j < columnNorms.length ? curvature : (1e-10 * curvature) / widest ** 2));
    return { metric, units: units.fill(1 / widest, 0, columnNorms.length) };
  }
  for (let j = 0; j < columnNorms.length; j++) units[j] = 1 / (columnNorms[j] || widest);
  if (t >= 0) units[t] = 1 / widest;
  return { metric: units.map((unit) => 1 / unit ** 2), units };
}

export const activeSet: Algorithm = {
  name: "active set",
  accepts,
  *run(search) {
    const { certificate } = search;
    const { problem } = certificate;
    const start: Start | undefined = search.start ?? firstGuess(problem);
    if (!start) return;
    const { workspace, matrix, regularizer } = problem;
    const term = regularizer.only as Term;
    const norm = sumsOf(term.norm, matrix.cols);
    const kinks = kinksOf(problem, norm);
    const z = variablesAt(problem, kinks, norm, toScale(problem, start, norm !== undefined), start.dual);
    const correlation = start.dual && kinks.t >= 0 ? correlations(problem, start.dual) : undefined;
    const pivoting = new Pivoting(workspace, kinks, z, geometryOf(problem, kinks));
    // At t = 0 an unused weight sits on the kinks of both signs. The one with its correlation's sign is the active one.
    const hasWrongSign = (kink: number) => {
      const [j, sign] = kinks.watched[kink - matrix.rows] ?? [-1];
      return j >= 0 && z[j] === 0 && sign * (correlation?.[j] ?? 0) < 0;
    };
    if (!pivoting.begin(hasWrongSign)) return;

    let state = pivoting.step();
    for (let steps = 0; state === "moved" && steps < 40 + 10 * z.length; steps++) {
      if (steps % 32 === 31) yield;
      state = pivoting.step();
    }
    if (state !== "optimal") return;
    const found = z.slice(0, matrix.cols);
    const noise = norm ? 1e-12 * largestMagnitude(found) : 0;
    const point = {
      w: found.map((value) => (Math.abs(value) > noise ? value : 0)),
      b: Float64Array.of(z[kinks.b] ?? 0),
    };
    const length = term.norm.value(point.w);
    certificate.offerDual(pivoting.dual());
    if (length > 0) certificate.offerPoint(term.radius ? scaledPoint(point, term.radius / length) : point);
  },
};
