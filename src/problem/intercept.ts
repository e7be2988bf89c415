import type { Evaluate } from "../catalogue/types.js";
import { largestMagnitude, plusScaled } from "../linalg/arrays.js";
import { riskOf } from "./evaluate.js";
import type { NullProblem } from "./problem.js";
import { isPolyhedral, separableOf } from "./problem.js";

/** An interval of b narrower than this share of the largest loss is taken for a point. */
const NARROWEST = 1e-6;

/** Whether the objective can be level along b. Under constraints b stays where they hold. */
export function mayBeLevel(problem: NullProblem): boolean {
  const { intercept, outputs, constraints, link, risk } = problem;
  if (!intercept || outputs > 1 || constraints.length > 0 || separableOf(problem)?.loss.strictlyConvex) return false;
  return isPolyhedral(problem) || !(risk.implicit || link);
}

/**
 * How far b must move to the middle of the interval on which the risk is level, or to that interval's finite end.
 * It is 0 if there is no such interval around the arguments z, where the risk is `level`.
 */
export function interceptSlack(
  problem: NullProblem,
  z: Float64Array,
  level: number,
  w?: Float64Array,
  evaluate?: Evaluate,
): number {
  if (!mayBeLevel(problem)) return 0;
  const { risk, intercept } = problem;
  const width = largestMagnitude(z) || 1;
  const valueAt = (shift: number) => riskOf(problem, plusScaled(z, shift, intercept as Float64Array), w, evaluate);
  const slope = Math.max(1, ...risk.traits.mass.filter(Number.isFinite));
  const noise = risk.implicit ? 1e-10 * (Math.abs(level) + width) : 1e-14 * (Math.abs(level) + slope * width);
  const [below, above] = [-1, 1].map((side) =>
    levelExtent(
      (distance) => valueAt(side * distance) - level,
      noise,
      (risk.implicit ? 100 : 1) * NARROWEST * width,
      1e4 * width,
    ),
  );
  if (below + above === 0 || Math.min(below, above) === Infinity) return 0;
  return above === Infinity ? -below : below === Infinity ? above : (above - below) / 2;
}

/** How far a convex function with rise(0) = 0 stays within `noise` of 0. */
function levelExtent(rise: (distance: number) => number, noise: number, least: number, most: number): number {
  let near = least;
  let nearRise = rise(near);
  if (Math.abs(nearRise) > noise) return 0;
  while (nearRise <= noise * Math.max(1, (1e4 * near) / most)) {
    if (near > most) return Infinity;
    near *= 16;
    nearRise = rise(near);
  }
  // By convexity a secant through two points outside meets the level outside too, and exactly on the first linear piece.
  let [far, farRise] = [2 * near, rise(2 * near)];
  for (let round = 0; round < 60 && nearRise > noise && farRise > nearRise; round++) {
    const next = Math.max(0, near - (nearRise * (far - near)) / (farRise - nearRise));
    [far, farRise, near, nearRise] = [near, nearRise, next, rise(next)];
  }
  return near;
}
