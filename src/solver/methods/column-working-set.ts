import { gather, largest, positiveIndices, scatter } from "../../linalg/arrays.js";
import { upperQuantile } from "../../linalg/order.js";
import type { Steps } from "../../linalg/steps.js";
import { hasClosedDual, offerDual, pullOf, type Split, splitTerms } from "../closed-dual.js";
import { type Method, offerPoint, type Search, type Start } from "../method.js";
import type { Problem } from "../problem.js";
import { classMasses } from "../sample.js";
import { solveReduced } from "./reduced.js";

const FIRST_SIZE = 48;
/** The most columns taken for each one that is in use. */
const GROWTH = 2;
/** The accuracy of the smaller problems while columns are still coming in. */
const ROUGH = 1e-2;
/** Up to this many columns, one more round costs more than spare columns or the last digits of a solve. */
const CHEAP_SIZE = 400;

/**
 * For many columns under an `l1` term, with any risk: solves on a few columns, and brings in those that the solution's
 * λ pulls hardest, until none is pulled harder than the term resists.
 */
export const columnWorkingSet: Method = {
  name: "column working set",
  accepts({ goal }) {
    const split = splitTerms(goal);
    return split !== undefined && (split.lasso > 0 || split.main?.norm.power === 1);
  },
  suits: ({ matrix }) => matrix.cols > 5 * FIRST_SIZE,
  run: generateColumns,
};

function* generateColumns(search: Search): Steps {
  const { problem, bracket } = search;
  const { workspace, matrix, goal, y, p } = problem;
  const { lasso, main } = splitTerms(goal) as Split;
  const masses = classMasses(problem);
  const balanced = () => p.map((mass, i) => (goal.intercept ? mass / (2 * masses[+(y[i] < 0)]) : mass));
  let start: Start | undefined = search.start;
  let pulls = pullsOf(problem, start?.dual ?? balanced());
  let [least, missing, tolerance] = [Math.min(FIRST_SIZE, Math.ceil(matrix.cols / 4)), Infinity, start ? 0 : ROUGH];

  while (!bracket.verdict) {
    const used = start ? positiveIndices(start.w.map(Math.abs)) : [];
    const wanted = Math.max(CHEAP_SIZE, 1.2 * used.length + 2 * missing);
    const size = Math.ceil(Math.max(least, Math.min(GROWTH * used.length, wanted)));
    // It grows whatever happens, so that the rounds come to an end.
    least = 1.15 * Math.max(least, Math.min(size, CHEAP_SIZE));
    if (size > matrix.cols / 2 + 1) return;
    for (const j of used) pulls[j] = Number.MAX_VALUE;
    const columns = strongest(pulls, size);
    const { top } = workspace;
    const reduced = {
      ...problem,
      matrix: matrix.select(columns),
      spreads: gather(problem.spreads, columns),
      goal: { ...goal, signs: goal.signs && gather(goal.signs, columns) },
    };
    const guess = start?.w.some(Boolean) ? { ...start, w: gather(start.w, columns) } : undefined;
    const solved = yield* solveReduced(
      search,
      columnWorkingSet,
      reduced,
      Math.max(tolerance, bracket.tolerance / 2),
      guess,
    );
    workspace.top = top;
    const { point, proof } = solved;
    bracket.unbounded ||= solved.unbounded;
    if (!solved.verdict || !point || !proof) return;

    const { dual } = proof;
    start = { w: scatter(point.w, columns, matrix.cols), b: point.b, dual };
    offerPoint(search, start);
    pulls = pullsOf(problem, dual);
    const resisted = Math.max(lasso, main?.norm.power === 1 ? largest(gather(pulls, columns)) : 0);
    const outside = pulls.slice();
    for (const j of columns) outside[j] = 0;
    missing = outside.reduce((count, pull) => count + +(pull > resisted), 0);
    // If the term absorbs the pull on every other column, the smaller problem's proof holds as it stands.
    if (missing === 0) bracket.offerBound(solved.lower, proof);
    else if (hasClosedDual(goal)) offerDual(search, dual);
    if (missing === 0 && tolerance === 0) return;
    // While the gap is mostly the missing columns', an exact solve without them is wasted.
    if (missing === 0) tolerance = 0;
    else if (hasClosedDual(goal) && size > CHEAP_SIZE) tolerance = Math.min(ROUGH, bracket.gap / 30);
    else if (missing < size / 4) tolerance = 0;
  }
}

/** |Gλ|, or 0 where it pulls against a column's sign. */
function pullsOf(problem: Problem, dual: Float64Array): Float64Array {
  const { signs } = problem.goal;
  const pulls = pullOf(problem, dual);
  for (let j = 0; j < pulls.length; j++) pulls[j] = signs && signs[j] * pulls[j] < 0 ? 0 : Math.abs(pulls[j]);
  return pulls;
}

/** The indices of the `count` largest values, in increasing order. */
function strongest(values: Float64Array, count: number): Int32Array {
  const cut = upperQuantile(values, undefined, count);
  let ties = count - values.reduce((above, value) => above + +(value > cut), 0);
  return positiveIndices(values.map((value) => +(value > cut || (value === cut && ties-- > 0))));
}
