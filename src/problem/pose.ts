// From a caller's rows and labels to a problem, and back. Labels end here.

import type { CompiledSpec, Objective } from "../catalogue/objective.js";
import type { Sample } from "../catalogue/types.js";
import { dot, gather, plusScaled, range, scaled, scatter, sum } from "../linalg/arrays.js";
import type { Loaded } from "../linalg/load.js";
import { loadRows } from "../linalg/load.js";
import { placesOfColumns, withOutputs } from "../linalg/multi-output.js";
import { upperQuantile } from "../linalg/order.js";
import type { Rows } from "../linalg/rows.js";
import type { Workspace } from "../linalg/workspace.js";
import type { Point, Problem, ProblemRows } from "./problem.js";
import { normsOf } from "./problem.js";

/** The rows of a problem, and where each comes from. */
export interface RowLayout extends ProblemRows {
  /** The sample's row behind each row, unless they are the same. */
  readonly source?: Int32Array;
  /** What each row of features is multiplied by. */
  readonly factors: Float64Array;
  /** What b has gained by taking a typical offset out of the rows. */
  readonly shift: number;
  readonly isCentred: boolean;
}

const twice = (values: Float64Array, sign: number) => {
  const both = new Float64Array(2 * values.length);
  both.set(values);
  both.set(scaled(values, sign), values.length);
  return both;
};

export function layoutOf(
  { loss, hasIntercept, isCentred, mirrored }: CompiledSpec,
  { p, offset: given }: Sample,
): RowLayout {
  const { outputs } = loss;
  const { factors, offsets, strata } = loss.rows(hasIntercept);
  // An offset that all the classes share cancels.
  let offset = given && outputs === 1 ? given.map((own, i) => factors[i] * own + (offsets?.[i] ?? 0)) : offsets;
  // Like the columns, the offsets are centred, so that a large label costs no digits.
  const asIntercepts = hasIntercept ? offset?.map((own, i) => -factors[i] * own) : undefined;
  const shift = asIntercepts ? upperQuantile(asIntercepts, undefined, p.length / 2) : 0;
  if (offset && shift !== 0) offset = plusScaled(offset, shift, factors);
  const rows = mirrored
    ? {
        source: range(0, 2 * p.length).map((i) => i % p.length),
        factors: twice(factors, -1),
        offset: offset && twice(offset, -1),
        p: twice(scaled(p, 1 / 2), 1),
        strata: new Int32Array(2 * p.length).fill(1, p.length),
      }
    : { factors, offset, p, strata };
  return { ...rows, outputs, shift, isCentred, intercept: hasIntercept ? scaled(rows.factors, -1) : undefined };
}

/** λ for each input row and output: the slope of the risk in that row's z. */
export function dualOnInput({ source, factors, outputs }: RowLayout, sample: Sample, dual: Float64Array): Float64Array {
  const { kept, inputRows } = sample;
  if (!source && kept.length === inputRows) return dual;
  const result = new Float64Array(inputRows * outputs);
  for (let i = 0; i < factors.length; i++) {
    const own = source ? source[i] : i;
    for (let k = 0; k < outputs; k++)
      result[kept[own] * outputs + k] += factors[i] * factors[own] * dual[i * outputs + k];
  }
  return result;
}

/** The way back, for a warm start. Undefined if λ is not for these rows. */
export function dualFromInput(layout: RowLayout, { kept, inputRows }: Sample, dual?: Float64Array) {
  const { source, factors, outputs } = layout;
  if (dual?.length !== inputRows * outputs) return undefined;
  if (source) return factors.map((factor, i) => Math.max(0, factor * factors[source[i]] * dual[kept[source[i]]]));
  return gather(
    dual,
    outputs === 1
      ? kept
      : range(0, kept.length * outputs).map((at) => kept[Math.floor(at / outputs)] * outputs + (at % outputs)),
  );
}

/** What centring took from each output's b: centre·w, less the layout's shift. */
export const centringOf = ({ outputs, shift }: RowLayout, centre: Float64Array, w: Float64Array) =>
  new Float64Array(outputs).map((_, k) => dot(centre, w.subarray(k * centre.length)) - shift);

/** b in the caller's terms. With many classes only its differences count, and it adds up to 0. */
export const interceptsOnInput = (b: Float64Array) => (b.length > 1 ? scaled(b, 1, -sum(b) / b.length) : b);

/** The problem on a loaded matrix. */
export function problemOn(workspace: Workspace, loaded: Loaded, layout: RowLayout, objective: Objective): Problem {
  const { outputs, intercept, offset, p, strata } = layout;
  const { cols } = loaded.matrix;
  const columnNorms =
    outputs === 1
      ? loaded.columnNorms
      : gather(
          loaded.columnNorms,
          range(0, outputs * cols).map((j) => j % cols),
        );
  const matrix = withOutputs(workspace, loaded.matrix, outputs);
  return { ...objective, workspace, matrix, columnNorms, outputs, intercept, offset, p, strata };
}

/** Whether a column without entries can be left out, since its weight is then 0. */
export const dropsEmptyColumns = (objective: Objective) =>
  objective.constraints.length === 0 && !normsOf(objective).some((norm) => norm.opaque);

/** Copies the rows into the workspace: centred, without their empty columns, and times their factors. */
export function loadSample(
  workspace: Workspace,
  x: Rows,
  sample: Sample,
  layout: RowLayout,
  dropEmptyColumns: boolean,
) {
  const { source, factors, isCentred } = layout;
  const kept = source?.map((i) => sample.kept[i]) ?? sample.kept;
  return loadRows(workspace, x, { cols: sample.inputColumns, kept, factors, centred: isCentred, dropEmptyColumns });
}

/** A problem on loaded rows, and the way between its points and the caller's. */
export interface Posed {
  readonly problem: Problem;
  toInput(point: Point): Point;
  fromInput(point: Point): Point;
}

export function pose(
  workspace: Workspace,
  loaded: Loaded,
  layout: RowLayout,
  objective: Objective,
  cols: number,
): Posed {
  const { columns, centre } = loaded;
  const places = columns && placesOfColumns(columns, cols, layout.outputs);
  const regularizer = places ? objective.regularizer.restrict(places) : objective.regularizer;
  return {
    problem: problemOn(workspace, loaded, layout, { ...objective, regularizer }),
    toInput: ({ w, b }) => ({
      w: places ? scatter(w, places, layout.outputs * cols) : w,
      b: layout.intercept ? interceptsOnInput(plusScaled(b, 1, centringOf(layout, centre, w))) : b,
    }),
    fromInput(point) {
      const w = places ? gather(point.w, places) : Float64Array.from(point.w);
      return {
        w,
        b: layout.intercept ? plusScaled(point.b, -1, centringOf(layout, centre, w)) : new Float64Array(layout.outputs),
      };
    },
  };
}

/** All the steps above, for rows that are posed once. */
export function poseSample(workspace: Workspace, x: Rows, sample: Sample, compiled: CompiledSpec): Posed {
  const layout = layoutOf(compiled, sample);
  const loaded = loadSample(workspace, x, sample, layout, dropsEmptyColumns(compiled.objective));
  return pose(workspace, loaded, layout, compiled.objective, sample.inputColumns);
}
