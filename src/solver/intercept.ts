import type { Risk } from "../catalogue/types.js";
import { largestMagnitude, plusScaled } from "../linalg/arrays.js";
import { valueOfRisk } from "./objective.js";
import type { Problem } from "./problem.js";

/** An interval of b narrower than this share of the largest loss is taken for a point. */
const NARROWEST = 1e-6;

/** Whether the risk is strictly convex along b, so that the best b is unique. */
function isStrict({ separable }: Risk): boolean {
  if (!separable) return false;
  const { shape, slopes } = separable.loss;
  return shape.family !== "quadratic" || slopes[0] === -Infinity;
}

/**
 * How far b must move to the middle of the interval on which the risk is level, or to that interval's finite end, and
 * the risk there. Undefined if there is no such interval around the given losses.
 */
export function centreIntercept(
  { goal: { risk }, y, p, workspace }: Pick<Problem, "goal" | "y" | "p" | "workspace">,
  losses: Float64Array,
  level: number,
): { shift: number; value: number } | undefined {
  if (isStrict(risk) || (risk.implicit && !risk.traits.polyhedral)) return undefined;
  const width = largestMagnitude(losses) || 1;
  const valueAt = (shift: number) => valueOfRisk(risk, plusScaled(losses, shift, y), p, workspace);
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
  if (below + above === 0 || Math.min(below, above) === Infinity) return undefined;
  const shift = above === Infinity ? -below : below === Infinity ? above : (above - below) / 2;
  return { shift, value: valueAt(shift) };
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
