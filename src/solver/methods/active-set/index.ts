// A small piecewise-linear problem is solved exactly by pivoting, in a few steps from a start near its optimum. One step
// of the interior point method takes twenty times the work of a pivot.
import type { Risk } from "../../../catalogue/types.js";
import { dot, largest, largestMagnitude, scaled } from "../../../linalg/arrays.js";
import { DenseMatrix } from "../../../linalg/dense.js";
import { upperQuantile } from "../../../linalg/order.js";
import { hasClosedDual, offerDual, pullOf } from "../../closed-dual.js";
import { type Method, offerPoint, type Start } from "../../method.js";
import { lossesAt, valueOfRisk } from "../../objective.js";
import type { Point, Problem } from "../../problem.js";
import { firstGuess } from "./first-guess.js";
import { type Kinks, kinksOf } from "./kinks.js";
import { type NormKinks, normKinks } from "./norm-kinks.js";
import { Walk } from "./walk.js";

const MOST_COLUMNS = 200;
const MOST_ENTRIES = 1.5e5;
const MOST_GUIDED_ENTRIES = 5e4;
const MOST_COLD_ENTRIES = 2e4;
/** A multiplier within this share of its range from the low end is taken to be there. */
const UNUSED = 1e-3;

function accepts({ goal, matrix }: Problem): boolean {
  const { loss } = goal.risk.separable ?? {};
  if (!(matrix instanceof DenseMatrix && matrix.cols > 0 && matrix.cols <= MOST_COLUMNS)) return false;
  if (!loss?.kinks || !(loss.slopes[0] < loss.slopes[1]) || goal.signs || !hasClosedDual(goal)) return false;
  const [{ kind, norm }] = goal.terms;
  // Under a homogeneous risk, a ball has the classifier of the squared norm, up to scale.
  if (norm.power === 2) return kind === "squared" || (kind === "ball" && goal.risk.traits.homogeneous);
  return kind !== "squared" && normKinks(norm, matrix.cols) !== undefined;
}

/** About how many rows must cross the kink, judged by how far the start's multipliers are from this problem's bounds. */
function rowsToMove({ goal, p }: Problem, dual: Float64Array): number {
  const { loss, shifted } = goal.risk.separable as NonNullable<Risk["separable"]>;
  const [low, high] = loss.slopes;
  let total = 0;
  for (let i = 0; i < p.length; i++) {
    const share = (dual[i] / p[i] - low) / (high - low);
    if (share > UNUSED) total += Math.abs(1 - share);
  }
  // Without a shift the multipliers have no fixed sum, so most of them simply move with their bound.
  return shifted ? total : total / 3;
}

const scaledPoint = ({ w, b }: Point, factor: number): Point => ({ w: scaled(w, factor), b: b * factor });

/** The start, at the scale that the term gives it. Scaling keeps a homogeneous risk's rows on their kink. */
function toScale(problem: Problem, start: Start, polyhedral: boolean): Point {
  const { risk, terms } = problem.goal;
  const [{ kind, norm, size }] = terms;
  if (kind !== "ball") return start;
  if (polyhedral) return scaledPoint(start, size / norm.value(start.w));
  const value = valueOfRisk(risk, lossesAt(problem, start), problem.p);
  return scaledPoint(start, Math.abs(value) / dot(start.w, start.w));
}

function variablesAt(problem: Problem, kinks: Kinks, norm: NormKinks | undefined, point: Point, dual?: Float64Array) {
  const z = new Float64Array(kinks.matrix.cols);
  z.set(point.w);
  if (kinks.b >= 0) z[kinks.b] = point.b;
  if (norm && kinks.t >= 0) z[kinks.t] = upperQuantile(point.w.map(Math.abs), undefined, norm.count);
  if (kinks.c < 0) return z;
  // The shift of the start's own problem, where its rows sit on the kink: the least loss that has a multiplier.
  const losses = lossesAt(problem, point);
  let least = Infinity;
  for (let i = 0; dual && i < losses.length; i++)
    if (dual[i] - kinks.low[i] > UNUSED * (kinks.high[i] - kinks.low[i]) && losses[i] < least) least = losses[i];
  z[kinks.c] =
    least < Infinity ? least + kinks.offset : Number(problem.goal.risk.separable?.loss.bestShift?.(losses, problem.p));
  return z;
}

/** With curvature the metric is the Hessian, and else it measures a step by what it does to the losses. */
function geometryOf({ spreads }: Problem, { matrix, curvature, t }: Kinks) {
  const widest = largest(spreads) || 1;
  const units = new Float64Array(matrix.cols).fill(1);
  if (curvature > 0) {
    const metric = units.map((_, j) => (j < spreads.length ? curvature : (1e-10 * curvature) / widest ** 2));
    return { metric, units: units.fill(1 / widest, 0, spreads.length) };
  }
  for (let j = 0; j < spreads.length; j++) units[j] = 1 / (spreads[j] || widest);
  if (t >= 0) units[t] = 1 / widest;
  return { metric: units.map((unit) => 1 / unit ** 2), units };
}

export const activeSet: Method = {
  name: "active set",
  accepts,
  suits(problem, start) {
    const { entries, cols } = problem.matrix;
    if (start?.dual) return entries <= MOST_ENTRIES && rowsToMove(problem, start.dual) <= 40 + cols / 2;
    // From afar the walk takes a few steps for each column, and many more along the curved faces of l2.
    if (!problem.goal.terms[0].norm.polyhedral) return entries <= MOST_COLD_ENTRIES && cols <= 10;
    return start ? entries <= MOST_GUIDED_ENTRIES && cols <= 60 : entries <= MOST_COLD_ENTRIES && cols <= 36;
  },
  *run(search) {
    const { problem } = search;
    const start: Start | undefined = search.start ?? firstGuess(problem);
    if (!start) return;
    const { workspace, matrix, goal } = problem;
    const [term] = goal.terms;
    const norm = term.norm.power === 2 ? undefined : normKinks(term.norm, matrix.cols);
    const kinks = kinksOf(problem, norm);
    const z = variablesAt(problem, kinks, norm, toScale(problem, start, norm !== undefined), start.dual);
    const pull = start.dual && kinks.t >= 0 ? pullOf(problem, start.dual) : undefined;
    const walk = new Walk(workspace, kinks, z, geometryOf(problem, kinks));
    // At t = 0 an unused weight sits on the kinks of both signs. The one that the dual pulls towards is the active one.
    const opposesPull = (kink: number) => {
      const [j, sign] = kinks.watched[kink - matrix.rows] ?? [-1];
      return j >= 0 && z[j] === 0 && sign * (pull?.[j] ?? 0) < 0;
    };
    if (!walk.begin(opposesPull)) return;

    let state = walk.step();
    for (let steps = 0; state === "moved" && steps < 40 + 10 * z.length; steps++) {
      if (steps % 32 === 31) yield;
      state = walk.step();
    }
    if (state !== "optimal") return;
    const found = z.slice(0, matrix.cols);
    const noise = norm ? 1e-12 * largestMagnitude(found) : 0;
    const point = { w: found.map((value) => (Math.abs(value) > noise ? value : 0)), b: kinks.b < 0 ? 0 : z[kinks.b] };
    const length = term.norm.value(point.w);
    if (length > 0) offerPoint(search, term.kind === "ball" ? scaledPoint(point, term.size / length) : point);
    offerDual(search, walk.dual());
  },
};
