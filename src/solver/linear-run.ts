import { compileSpec } from "../catalogue/objective.js";
import type { Spec } from "../catalogue/spec.js";
import type { Sample } from "../catalogue/types.js";
import { InputError } from "../errors.js";
import { sumOfMagnitudes } from "../linalg/arrays.js";
import { isList } from "../linalg/rows.js";
import { refuseEmptySets } from "../problem/empty-sets.js";
import type { Posed, RowLayout } from "../problem/pose.js";
import { dropsEmptyColumns, dualFromInput, layoutOf, loadSample, pose } from "../problem/pose.js";
import type { Point } from "../problem/problem.js";
import type { Plan, Start } from "./algorithm.js";
import { optimise } from "./algorithm.js";
import type { SolveContext } from "./context.js";
import type { Run } from "./driver.js";
import { interceptOf, onSampleRows } from "./driver.js";
import { openCertificate } from "./null-model.js";
import { PathMemory } from "./path.js";
import { suitsColumnCopy } from "./plan.js";
import type { Intercept, WarmStart } from "./types.js";
import { smallestNu } from "./useful-nu.js";

/** A solve on the rows as they are. */
export function* linearRun(
  context: SolveContext,
  spec: Spec,
  tolerance: number,
  warmStart: WarmStart | undefined,
  plan: Plan,
) {
  const { workspace, sample, data } = context;
  const compiled = compileSpec(spec, sample, sample.inputColumns);
  const { objective, lossKey, hasIntercept, isCentred, mirrored } = compiled;
  const drops = dropsEmptyColumns(objective);
  const { layout, loaded, memory } = yield* context.keep(0, [lossKey, hasIntercept, isCentred, mirrored, drops], () => {
    const layout = layoutOf(compiled, sample);
    return { layout, memory: new PathMemory(), loaded: loadSample(workspace, data.x, sample, layout, drops) };
  });
  const isOnPath = memory.leadsFrom(warmStart);
  if (!isOnPath) memory.forget();
  // The second solve under a sparse term is likely one of many.
  else if (objective.regularizer.isSparse && suitsColumnCopy(loaded.matrix))
    yield* context.keep(1, ["by columns"], () => loaded.matrix.keepColumns?.());
  const posed = pose(workspace, loaded, layout, objective, sample.inputColumns);
  const { problem } = posed;
  const start = isOnPath ? memory.startFor(problem) : warmStart && startFrom(warmStart, posed, layout, sample);
  yield* refuseEmptySets(workspace, compiled.doubtfulSets, sample.p);
  const certificate = yield* openCertificate(problem, tolerance);
  return {
    problem,
    certificate,
    search: (trace) => optimise({ certificate, start, plan, trace }),
    leastNu: () => smallestNu(problem),
    onInputRows: onSampleRows(layout, sample),
    modelOf(point = { w: new Float64Array(problem.matrix.cols), b: certificate.nullModel.b }) {
      const { w, b } = posed.toInput(point);
      memory.record(certificate, point, w);
      return { w, b: interceptOf(b) };
    },
  } satisfies Run<Point, { w: Float64Array; b: Intercept }>;
}

function startFrom(
  { w, b, dual }: WarmStart,
  { fromInput }: Posed,
  layout: RowLayout,
  sample: Sample,
): Start | undefined {
  const intercepts = Float64Array.from(isList(b) ? b : [b]);
  if (!isList(w) || w.length !== layout.outputs * sample.inputColumns || intercepts.length !== layout.outputs)
    throw new InputError(
      `options.warmStart must be the result of a linear solve on the same ${sample.inputColumns} columns`,
      { field: "options.warmStart" },
    );
  const point = fromInput({ w: Float64Array.from(w), b: intercepts });
  const size = sumOfMagnitudes(point.w);
  if (!(size > 0 && size + sumOfMagnitudes(point.b) < Infinity)) return undefined;
  return { ...point, dual: dualFromInput(layout, sample, dual) };
}
