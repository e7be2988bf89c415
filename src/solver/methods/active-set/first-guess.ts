import { dot, largestMagnitude, scaled } from "../../../linalg/arrays.js";
import { pullOf } from "../../closed-dual.js";
import { lossesAt, valueOfRisk } from "../../objective.js";
import type { Point, Problem } from "../../problem.js";
import { classMasses } from "../../sample.js";

/** A classifier along the difference of the class means, with its boundary half way and a mean margin of 1. */
export function firstGuess(problem: Problem): Point | undefined {
  const { y, p, goal, spreads } = problem;
  const masses = classMasses(problem);
  const balanced = new Float64Array(p.length);
  for (let i = 0; i < p.length; i++) balanced[i] = p[i] / (2 * masses[y[i] > 0 ? 0 : 1]);
  const pull = pullOf(problem, balanced);
  const top = largestMagnitude(pull);
  if (top === 0) return undefined;

  const along = (direction: Float64Array) => {
    const w = scaled(direction, 1 / dot(direction, pull));
    const losses = lossesAt(problem, { w, b: 0 });
    let b = 0;
    for (let i = 0; goal.intercept && i < p.length; i++) b -= balanced[i] * y[i] * losses[i];
    return { w, b };
  };
  const [{ norm, kind }] = goal.terms;
  // A corner of the norm's ball is already a vertex, but the walk can leave a ball's face only once the risk is negative.
  if (norm.polyhedral) {
    const corner = along(pull.map((value) => (norm.power === 1 && Math.abs(value) < top ? 0 : Math.sign(value))));
    if (kind !== "ball" || valueOfRisk(goal.risk, lossesAt(problem, corner), p) < 0) return corner;
  }
  return along(pull.map((value, j) => (value === 0 ? 0 : value / spreads[j] ** 2)));
}
