import type { Grouping } from "../../catalogue/norms/grouping.js";
import { hasClosedDual } from "../../certificate/closed-dual.js";
import { gather, scatter } from "../../linalg/arrays.js";
import { placesOfColumns } from "../../linalg/multi-output.js";
import { upperQuantile } from "../../linalg/order.js";
import type { Steps } from "../../linalg/steps.js";
import { NEAR_PENALTY, roughDual } from "../../problem/evaluate.js";
import type { Point } from "../../problem/problem.js";
import { isPolyhedral, isUnconstrained } from "../../problem/problem.js";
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
 * Column generation, for many columns under a sparse term such as `l1` or the group lasso, with any risk. It solves on a
 * working set of columns, and brings in those that most violate the KKT conditions, until none does.
 */
export const columnWorkingSet: Algorithm = {
  name: "column working set",
  accepts: (problem) => isUnconstrained(problem) && problem.regularizer.isSparse,
  run: (search) => generateColumns(search, Infinity),
};

/** The same, but it gives up once the working set would have more columns than this. */
export const columnWorkingSetUpTo = (most: number): Algorithm => ({
  ...columnWorkingSet,
  run: (search) => generateColumns(search, most),
});

function* generateColumns(search: Search, most: number): Steps {
  const { certificate } = search;
  const { problem } = certificate;
  const { workspace, matrix, regularizer, outputs } = problem;
  const width = matrix.cols / outputs;
  const plan = without(search.plan, columnWorkingSet.name);
  /** For each column, the largest of its outputs' values. */
  const byColumn = (values: Float64Array) => {
    if (outputs === 1) return values;
    const result = values.slice(0, width);
    for (let j = width; j < values.length; j++) result[j % width] = Math.max(result[j % width], values[j]);
    return result;
  };
  let start: Start | undefined = search.start;
  let correlations =
    start?.correlations ?? certificate.correlations(start?.dual ?? roughDual(problem, certificate.nullModel.b));
  let strengths = byColumn(regularizer.strengths(correlations));
  const lasso = start?.memory && !isPolyhedral(problem) ? regularizer.lassoWeight : undefined;
  let [least, missing, tolerance] = [Math.min(FIRST_SIZE, Math.ceil(width / 4)), Infinity, start ? 0 : ROUGH];
  let columns: Int32Array = new Int32Array(0);

  while (!certificate.verdict) {
    const used = start ? usedColumns(start.w, width) : [];
    const wanted = Math.max(CHEAP_SIZE, 1.2 * used.length + 2 * missing);
    const size = Math.ceil(Math.max(least, Math.min(GROWTH * used.length, wanted)));
    // It grows whatever happens, so that the rounds come to an end.
    least = 1.15 * Math.max(least, Math.min(size, CHEAP_SIZE));
    for (const j of used) strengths[j] = Number.MAX_VALUE;
    // Along a path, the correlations are known well enough to tell which columns will enter.
    const near = lasso && indicesAbove(strengths, NEAR_PENALTY * lasso);
    const isPredicted = near && near.length > columns.length && near.length <= size;
    if ((isPredicted ? near.length : size) > Math.min(most, width / 2 + 1)) return;
    columns = withWholeGroups(isPredicted ? near : strongest(strengths, size), width, regularizer.grouping);
    const places = placesOfColumns(columns, width, outputs);
    const lifted = ({ w, b }: Point) => ({ w: scatter(w, places, matrix.cols), b });
    const freeColumns = workspace.mark();
    const reduced = certificate.restrict(places, Math.max(tolerance, certificate.tolerance / 2));
    certificate.offerLatest = () => {
      reduced.offerLatest?.();
      if (reduced.point) certificate.offerPoint(lifted(reduced.point));
    };
    const guess =
      start && (lasso || used.length > 0)
        ? { ...start, w: gather(start.w, places), correlations: undefined }
        : undefined;
    yield* runPlan({ certificate: reduced, start: guess, plan, trace: search.trace });
    freeColumns();
    reduced.lift();
    const { point, proof } = reduced;
    if (!reduced.verdict || !point || !proof || reduced.verdict === "unbounded") return;

    start = { ...lifted(point), dual: proof.dual, memory: lasso ? start?.memory : undefined };
    yield* certificate.offerPointInSteps(start);
    if (certificate.verdict) return;
    correlations = certificate.correlations(proof.dual);
    strengths = byColumn(regularizer.strengths(correlations));
    const outside = strengths.slice();
    for (const j of columns) outside[j] = 0;
    missing = indicesAbove(outside, regularizer.threshold(correlations, places)).length;
    if (missing === 0 && tolerance === 0) return;
    // While the gap is mostly the missing columns', an exact solve without them is wasted.
    if (missing === 0) tolerance = 0;
    else if (hasClosedDual(problem) && size > CHEAP_SIZE && !isPredicted)
      tolerance = Math.min(ROUGH, certificate.gap / 30);
    else if (missing < size / 4) tolerance = 0;
  }
}

/** The columns in which some output has a weight. */
function usedColumns(w: Float64Array, width: number): number[] {
  const used: number[] = [];
  for (let j = 0; j < w.length; j++) if (w[j] !== 0) used.push(j % width);
  return w.length > width ? [...new Set(used)] : used;
}

function indicesAbove(values: Float64Array, threshold: number): Int32Array {
  const indices: number[] = [];
  for (let j = 0; j < values.length; j++) if (values[j] > threshold) indices.push(j);
  return Int32Array.from(indices);
}

/** The indices of the `count` largest values, in increasing order. */
function strongest(values: Float64Array, count: number): Int32Array {
  const cut = upperQuantile(values, undefined, count);
  const indices: number[] = [];
  for (let j = 0, ties = count - indicesAbove(values, cut).length; j < values.length; j++)
    if (values[j] > cut || (values[j] === cut && ties-- > 0)) indices.push(j);
  return Int32Array.from(indices);
}

/** The columns, with all others that share a group with one of them. */
function withWholeGroups(columns: Int32Array, width: number, grouping?: Grouping): Int32Array {
  if (!grouping) return columns;
  const { groups, weights } = grouping;
  const taken = new Uint8Array(weights.length);
  for (const j of columns) taken[groups[j]] = 1;
  return indicesAbove(gather(taken, groups.subarray(0, width)), 0);
}
