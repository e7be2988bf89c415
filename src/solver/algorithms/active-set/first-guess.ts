import type { Term } from "../../../catalogue/types.js";
import { dot, largestMagnitude, scaled } from "../../../linalg/arrays.js";
import { argumentsAt, correlations, riskOf } from "../../../problem/evaluate.js";
import type { Point, Problem } from "../../../problem/problem.js";
import { balancedMasses } from "../../../problem/problem.js";

/** A classifier along the difference of the class means, with its boundary half way and a mean margin of 1. */
export function firstGuess(problem: Problem): Point | undefined {
  const { intercept, p, regularizer, columnNorms } = problem;
  const balanced = balancedMasses(problem);
  const correlation = correlations(problem, balanced);
  const top = largestMagnitude(correlation);
  if (top === 0) return undefined;

  const along = (direction: Float64Array) => {
    const w = scaled(direction, 1 / dot(direction, correlation));
    const b = new Float64Array(1);
    const z = argumentsAt(problem, { w, b });
    for (let i = 0; intercept && i < p.length; i++) b[0] -= balanced[i] * intercept[i] * z[i];
    return { w, b };
  };
  const { norm, radius } = regularizer.only as Term;
  // A corner of the norm's ball is already a vertex, but the method can leave a ball's face only once the risk is negative.
  if (norm.polyhedral) {
    const corner = along(
      correlation.map((value) => (norm.power === 1 && Math.abs(value) < top ? 0 : Math.sign(value))),
    );
    if (!radius || riskOf(problem, argumentsAt(problem, corner)) < 0) return corner;
  }
  return along(correlation.map((value, j) => (value === 0 ? 0 : value / columnNorms[j] ** 2)));
}
