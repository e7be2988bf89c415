// Checks on what the theory's functions are given.
import { compileSpec, uncomposed } from "../catalogue/objective.js";
import type { Spec } from "../catalogue/spec.js";
import { isKernelSpec } from "../catalogue/spec.js";
import type { Sample } from "../catalogue/types.js";
import { describeValue, InputError } from "../errors.js";
import { gather } from "../linalg/arrays.js";
import { checkRow, isList } from "../linalg/rows.js";
import { drain, type Steps } from "../linalg/steps.js";
import { Workspace } from "../linalg/workspace.js";
import { refuseEmptySets } from "../problem/empty-sets.js";
import { layoutOf } from "../problem/pose.js";
import { readSample } from "../problem/sample.js";
import type { Data } from "../solver/types.js";

/** A copy of a list of finite numbers. `length` comes with what it counts. */
export function checkedVector(list: ArrayLike<number>, name: string, length?: [count: number, of: string]) {
  if (!isList(list)) throw new InputError(`${name} is ${describeValue(list)}; give a list of numbers`);
  if (length ? list.length !== length[0] : list.length === 0)
    throw new InputError(
      `${name} has ${list.length} entries; give ${length ? `${length[0]}, one for each ${length[1]}` : "at least one"}`,
    );
  for (let k = 0; k < list.length; k++)
    if (!Number.isFinite(list[k]))
      throw new InputError(`${name}[${k}] is ${describeValue(list[k])}; give a finite number`);
  return Float64Array.from(list);
}

/** λ, with one entry for each input row. */
export function checkedDual(list: ArrayLike<number>, { inputRows, kept }: Sample): Float64Array {
  const dual = checkedVector(list, "dual", [inputRows, "row"]);
  const dropped = dual.slice();
  for (const row of kept) dropped[row] = 0;
  const stray = dropped.findIndex((value) => value !== 0);
  if (stray >= 0) throw new InputError(`dual[${stray}] is ${dual[stray]}, but that row has weight 0; give it 0`);
  return dual;
}

export function inWorkspace<T>(steps: (workspace: Workspace) => Steps<T>): T {
  const workspace = Workspace.acquire();
  try {
    return drain(steps(workspace));
  } finally {
    workspace.release();
  }
}

/** The problem without a kernel, where row i has the arguments factors_i·(w·x_i − b) + offset_i. */
export function linearProblem(data: Data, spec: Spec) {
  const sample = readSample(data);
  for (const row of sample.kept) checkRow(data.x, row);
  if (isKernelSpec(spec))
    throw new InputError(
      `spec.${spec.kernel ? "kernel" : "kernels"} is given, but this function is for linear classifiers; leave it out`,
    );
  const compiled = compileSpec(spec, sample, sample.inputColumns);
  const written = uncomposed(compiled);
  // A layout with an intercept moves a part of the offsets into b.
  const { offset } = layoutOf({ ...written, hasIntercept: false }, sample);
  const layout = { ...layoutOf(written, sample), offset };
  inWorkspace((workspace) => refuseEmptySets(workspace, compiled.doubtfulSets, sample.p));
  return { ...written, sample, layout, composed: compiled.mirrored ? written.objective : compiled.objective };
}

/** Refuses the first field that is marked. `scope` completes "this function is for". */
export function refuseBeyond(scope: string, fields: Readonly<Record<string, unknown>>): void {
  const field = Object.keys(fields).find((name) => fields[name]);
  if (field)
    throw new InputError(`${field} is given, but this function is for ${scope}; leave it out`, {
      code: "unsupported",
      field,
    });
}

/** For the theorems about two classes and their margins. */
export function marginProblem(data: Data, spec: Spec) {
  const problem = linearProblem(data, spec);
  const { loss, sample, objective } = problem;
  refuseBeyond("the paper's problem, on margins alone", {
    "spec.loss": loss.link ?? loss.riskOfPairs,
    "data.offset": sample.offset,
    "spec.constraints": objective.constraints.length,
  });
  return problem;
}

function lacking(field: string): never {
  throw new InputError(`this risk depends on the rows; give their ${field} in the last argument`);
}

/** Stands for any rows. Its least probability is next to 0, so a trait that holds for it holds for all. */
export const unknownSample = (): Sample => ({
  p: Float64Array.of(Number.MIN_VALUE, 1),
  kept: Int32Array.of(0, 1),
  get y() {
    return lacking("labels y");
  },
  get inputRows() {
    return lacking("weights or labels y");
  },
  inputColumns: Infinity,
  column: () => lacking("features x"),
});

/** As much as is known of `count` rows. */
export function partialSample(count: number, rows: Partial<Data>): Sample {
  const { x, y, weights, ...others } = rows;
  if (!x && Object.keys(others).length > 0)
    throw new InputError(
      "the last argument has an unknown field; give { weights, y, x }, or those of them that you have",
    );
  const masses = weights && checkedVector(weights, "weights", [count, "row"]);
  const labels = y && checkedVector(y, "y", [count, "row"]);
  if (x && labels) return readSample({ x, y: labels, weights });

  const noColumns = { rows: count, cols: 0, values: [] };
  const { p, kept } = readSample({ x: noColumns, y: new Float64Array(count), weights: masses });
  const { inputColumns, column } = unknownSample();
  return {
    p,
    kept,
    get y() {
      return labels?.every((label) => Math.abs(label) === 1)
        ? gather(labels, kept)
        : lacking("labels y, each 1 or -1,");
    },
    inputRows: count,
    inputColumns,
    column,
  };
}
