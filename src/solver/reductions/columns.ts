import type { Grouping } from "../../catalogue/norms/grouping.js";
import { hasClosedDual } from "../../certificate/closed-dual.js";
import { gather, positiveIndices, scatter } from "../../linalg/arrays.js";
import { placesOfColumns } from "../../linalg/multi-output.js";
import { upperQuantile } from "../../linalg/order.js";
import type { Steps } from "../../linalg/steps.js";
import { roughDual } from "../../problem/evaluate.js";
import type { Point } from "../../problem/problem.js";
import { isUnconstrained } from "../../problem/problem.js";
import type { Algorithm, Search, Start } from "../algorithm.js";
import { runPlan, without } from "../algorithm.js";

const FIRST_SIZE = 48;
/** The most columns taken for each one that is in use. */
const GROWTH = 2;
/** The accuracy of the smaller problems while columns are still coming in. */
const ROUGH = 1e-2;
/** Up to this many columns, one more round costs more than spare columns or the last digits of a solve. */
const CHEAP_SIZE = 400;

/**
 * For many columns under a sparse term such as `l1` or the group lasso, with any risk: solves on a few columns, and brings in those that the solution's
 * λ pulls hardest, until none is pulled harder than the term resists.
 */
export const columnWorkingSet: Algorithm = {
  name: "column working set",
  accepts: (problem) => isUnconstrained(problem) && problem.regularizer.isSparse,
  run: generateColumns,
};

function* generateColumns(search: Search): Steps {
  const { certificate } = search;
  const { problem } = certificate;
  const { workspace, matrix, regularizer, outputs } = problem;
  const width = matrix.cols / outputs;
  const plan = without(search.plan, columnWorkingSet.name);
  /** For each column, the largest of its outputs' values. */
  const byColumn = (values: Float64Array) => {
    const result = values.slice(0, width);
    for (let j = width; j < values.length; j++) result[j % width] = Math.max(result[j % width], values[j]);
    return result;
  };
  const strengthsAt = (dual: Float64Array) => byColumn(regularizer.strengths(certificate.correlations(dual)));
  let start: Start | undefined = search.start;
  let strengths = strengthsAt(start?.dual ?? roughDual(problem, certificate.nullModel.b));
  let [least, missing, tolerance] = [Math.min(FIRST_SIZE, Math.ceil(width / 4)), Infinity, start ? 0 : ROUGH];

  while (!certificate.verdict) {
    const used = start ? positiveIndices(byColumn(start.w.map(Math.abs))) : [];
    const wanted = Math.max(CHEAP_SIZE, 1.2 * used.length + 2 * missing);
    const size = Math.ceil(Math.max(least, Math.min(GROWTH * used.length, wanted)));
    // It grows whatever happens, so that the rounds come to an end.
    least = 1.15 * Math.max(least, Math.min(size, CHEAP_SIZE));
    if (size > width / 2 + 1) return;
    for (const j of used) strengths[j] = Number.MAX_VALUE;
    const columns = withWholeGroups(strongest(strengths, size), width, regularizer.grouping);
    const places = placesOfColumns(columns, width, outputs);
    const lifted = ({ w, b }: Point) => ({ w: scatter(w, places, matrix.cols), b });
    const { top } = workspace;
    const reduced = certificate.restrict(places, Math.max(tolerance, certificate.tolerance / 2));
    certificate.offerLatest = () => {
      reduced.offerLatest?.();
      if (reduced.point) certificate.offerPoint(lifted(reduced.point));
    };
    const guess = start?.w.some(Boolean) ? { ...start, w: gather(start.w, places) } : undefined;
    yield* runPlan({ certificate: reduced, start: guess, plan, trace: search.trace });
    workspace.top = top;
    reduced.lift();
    const { point, proof } = reduced;
    if (!reduced.verdict || !point || !proof || reduced.verdict === "unbounded") return;

    start = { ...lifted(point), dual: proof.dual };
    certificate.offerPoint(start);
    strengths = strengthsAt(start.dual as Float64Array);
    const threshold = regularizer.threshold(certificate.correlations(proof.dual), places);
    const outside = strengths.slice();
    for (const j of columns) outside[j] = 0;
    missing = outside.reduce((count, strength) => count + +(strength > threshold), 0);
    if (missing === 0 && tolerance === 0) return;
    // While the gap is mostly the missing columns', an exact solve without them is wasted.
    if (missing === 0) tolerance = 0;
    else if (hasClosedDual(problem) && size > CHEAP_SIZE) tolerance = Math.min(ROUGH, certificate.gap / 30);
    else if (missing < size / 4) tolerance = 0;
  }
}

/** The indices of the `count` largest values, in increasing order. */
function strongest(values: Float64Array, count: number): Int32Array {
  const cut = upperQuantile(values, undefined, count);
  let ties = count - values.reduce((above, value) => above + +(value > cut), 0);
  return positiveIndices(values.map((value) => +(value > cut || (value === cut && ties-- > 0))));
}

/** The columns, with all others that share a group with one of them. */
function withWholeGroups(columns: Int32Array, width: number, grouping?: Grouping): Int32Array {
  if (!grouping) return columns;
  const { groups, weights } = grouping;
  const taken = new Uint8Array(weights.length);
  for (const j of columns) taken[groups[j]] = 1;
  return positiveIndices(groups.subarray(0, width).map((g) => taken[g]));
}
