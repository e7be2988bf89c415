// A problem with a kernel is the linear problem on the kernel's features, to which every theorem applies as it is.
import { compileSpec } from "../catalogue/objective.js";
import { mean } from "../catalogue/risks/mean.js";
import type { Spec } from "../catalogue/spec.js";
import { InputError } from "../errors.js";
import { gather, scatter } from "../linalg/arrays.js";
import { layoutOf } from "../problem/pose.js";
import { readSample } from "../problem/sample.js";
import { checkMemory, routeOf } from "../solver/kernel/route.js";
import { signsOf } from "../solver/kernel/run.js";
import { matrixOf, readSetup } from "../solver/kernel/setup.js";
import type { Data } from "../solver/types.js";
import { checkedVector, inWorkspace } from "./inputs.js";
import { sumOfRows } from "./rows.js";

/** Σ_j coefficients[j]·k(x[support[j]], ·), as a result with a kernel has it. */
export interface KernelExpansion {
  readonly support: ArrayLike<number>;
  readonly coefficients: ArrayLike<number>;
}

/** The same problem and function without a kernel. It takes the time and memory of a solve on all the features. */
export function onFeatures(data: Data, spec: Spec, { support, coefficients }: KernelExpansion) {
  const sample = readSample(data);
  const { kept, inputRows: rows } = sample;
  const setup = readSetup(spec, data.x, sample);
  const signs = signsOf(
    layoutOf(compileSpec({ loss: spec.loss, risk: mean(), intercept: false }, sample, 0), sample),
    sample,
  );
  const route = routeOf(setup, signs);
  checkMemory(route, setup, kept.length, 0);
  const cols = setup.length;
  const values = new Float64Array(rows * cols);
  inWorkspace(function* (workspace) {
    const { matrix } = yield* route.make(yield* matrixOf(workspace, setup.shape, data.x, sample));
    for (const [k, i] of kept.entries()) values.set(matrix.rowIn(workspace, k).values, i * cols);
  });

  const places = Int32Array.from(support?.length === 0 ? [] : checkedVector(support, "support"));
  const given = checkedVector(coefficients, "coefficients", [places.length, "support row"]);
  const stray = places.findIndex((row) => !kept.includes(row));
  if (stray >= 0) throw new InputError(`support[${stray}] is ${support[stray]}, which is no row with a weight`);
  const [x, byRow] = [{ rows, cols, values }, scatter(given, places, rows)];
  // The kernel matrix is x·xᵀ, unless each row's own function is a feature.
  const w =
    setup.strategy === "coefficients" ? gather(byRow, kept).map((own, k) => own * signs[k]) : sumOfRows(x, byRow);
  const { kernel, ...linear } = spec;
  return { data: { ...data, x }, spec: linear, w };
}
