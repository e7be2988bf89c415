import { largest, largestMagnitude, scaled } from "../../linalg/arrays.js";
import { offerPoint, type Search } from "../method.js";
import { lossesAt, madeFeasible, objectiveAt } from "../objective.js";
import { confinesWeights, type Point, type Problem } from "../problem.js";

/** An objective this many times the baseline's scale below 0 cannot be told from −∞. */
const BOTTOM = 1e14;

/** Where nothing confines w, one point can settle the solve: by falling without end, or by scaling up to a loss of 0. */
export function stretch(search: Search, point: Point): boolean {
  const { problem, bracket } = search;
  const { risk, terms } = problem.goal;
  const { homogeneous, floor } = risk.traits;
  if (confinesWeights(problem.goal) || risk.implicit || (floor > -Infinity && terms.length > 0)) return false;
  const feasible = madeFeasible(problem.goal, point);
  const losses = lossesAt(problem, feasible);
  if (floor > -Infinity) {
    const margin = -largest(losses);
    if (margin > 1e-9 * largestMagnitude(losses))
      for (let factor = 1 / margin; factor < 1e6 / margin && !bracket.verdict; factor *= 2)
        offerPoint(search, { w: scaled(feasible.w, factor), b: feasible.b * factor });
    return bracket.verdict !== undefined;
  }
  const fall = -objectiveAt(problem, feasible, losses);
  bracket.unbounded = homogeneous
    ? fall > 1e-11 * sizeOfTerms(problem, feasible)
    : fall > BOTTOM * bracket.baseline.scale;
  return bracket.unbounded;
}

const sizeOfTerms = ({ spreads }: Problem, { w, b }: Point) =>
  w.reduce((total, value, j) => total + Math.abs(value) * spreads[j], Math.abs(b));
