// From solved problems to a Model.

import type { KernelOnColumns, Spec } from "../catalogue/spec.js";
import { filledCounts } from "../encoders/fit.js";
import type { Preparation } from "../encoders/preparation.js";
import { InputError } from "../errors.js";
import { isList, isSparse } from "../linalg/rows.js";
import { decisionFunction } from "../solver/score.js";
import type { AnyResult, KernelResult } from "../solver/types.js";
import { namedFactors } from "../tasks/classification.js";
import { guardsOf } from "../tasks/guards.js";
import type { Labelling } from "../tasks/labels.js";
import { rowsByClass } from "../tasks/moments.js";
import { type FitOptions, presetOf } from "../tasks/options.js";
import type { Head } from "../tasks/predictions.js";
import type { Solved } from "../tasks/problem.js";
import { failedAmong, failureOf, outputsOf } from "../tasks/problem.js";
import { taskOf } from "../tasks/task-of.js";
import type { TrainingSet } from "../tasks/training-set.js";
import { referenceOf } from "./drift/build-reference.js";
import type { KernelData } from "./kernel-data.js";
import { Model } from "./model.js";
import { type Classifier, FORMAT, type ModelData, VERSION } from "./model-data.js";

/** A fit that ended `trivial`, `unbounded` or `stalled`, or was stopped before it had a model. */
export class FitError extends InputError {
  override readonly name = "FitError";

  constructor(
    readonly result: AnyResult,
    subject = "the fit",
    guarded = false,
  ) {
    const weaker =
      guarded && result.status === "trivial" ? ". The guards may be too strong for these rows: weaken them first" : "";
    super(`${subject} ended ${result.status}: ${failureOf(result)}${weaker}`, { code: "fit" });
  }
}

/** A spec or options as plain JSON, without the lists that say something of each training row. */
export function recordOf(spec: Spec | FitOptions): Classifier["spec"] {
  function plain(this: { type?: unknown }, key: string, value: unknown) {
    // Outside an entry of the catalogue, a key may be the name of a user's column or class.
    const isEntryList = typeof this.type === "string" && isList(value);
    if (isEntryList && (key === "probabilities" || key === "scale")) return undefined;
    // Without its list a bound would hold for all rows, so an empty one is left, which no solve accepts.
    if (isEntryList && key === "rows") return [];
    return ArrayBuffer.isView(value) ? Array.from(value as Float64Array) : value;
  }
  return JSON.parse(JSON.stringify(spec, plain));
}

// Adding 0 turns −0 into 0, as JSON does, so that a loaded model scores to the same bits.
const finiteOrNull = (value: number) => (Number.isFinite(value) ? value + 0 : null);

const plainNumbers = (values: ArrayLike<number>) => Array.from(values, (value) => value + 0);

const formulaOf = ({ strategy, rank, landmarks, cache, columns, ...formula }: KernelOnColumns) => ({
  ...formula,
  ...(columns && { columns: plainNumbers(columns) }),
});

function kernelDataOf({ kernel, supportRows, coefficients, lengths, approximation }: KernelResult): KernelData {
  const formula = kernel.type === "sum" ? { ...kernel, kernels: kernel.kernels.map(formulaOf) } : formulaOf(kernel);
  const { rows, cols, values } = supportRows;
  return {
    kernel: formula as KernelData["kernel"],
    supportRows: {
      rows,
      cols,
      values: plainNumbers(values),
      ...(isSparse(supportRows) && {
        indptr: plainNumbers(supportRows.indptr),
        indices: plainNumbers(supportRows.indices),
      }),
    },
    coefficients: plainNumbers(coefficients),
    ...(lengths && { lengths: plainNumbers(lengths) }),
    ...(approximation && { approximation }),
  };
}

function classifierOf({ spec, parameters: { nu }, result }: Solved): Classifier {
  const { status } = result;
  return {
    ...("w" in result ? { w: plainNumbers(result.w) } : kernelDataOf(result)),
    b: result.b + 0,
    spec: recordOf(spec),
    ...(nu !== undefined && { nu }),
    status: status === "stopped" ? status : "optimal",
    objective: finiteOrNull(result.objective),
    lowerBound: finiteOrNull(result.lowerBound),
    gap: finiteOrNull(result.gap),
  };
}

/** The options that the model file keeps for the record. */
export function recordedOptions(options: FitOptions, labelling: Labelling): Partial<ModelData["training"]> {
  const { weights, classWeights, spec } = options;

  const preset = presetOf(options);
  const guards = guardsOf(options);
  const { tolerance, timeLimit, threads, signal, features, ignore, ...lasting } = options;
  return {
    ...(weights !== undefined && { weights }),
    ...(classWeights && {
      classWeights: classWeights === "balanced" ? classWeights : [...namedFactors(classWeights, labelling)],
    }),
    ...(guards && { guards: { ...guards } }),
    ...(!spec && { preset }),
    options: recordOf(lasting),
  };
}

/** `solved` has an entry for each of the task's problems. Throws a FitError if one of them gave no model. */
export function modelFrom(
  set: TrainingSet,
  preparation: Preparation,
  solved: readonly Solved[],
  training: ModelData["training"],
): Model {
  const task = taskOf(set);
  const subjects = task.problems(set);
  const failed = failedAmong(set, solved);
  if (failed >= 0) throw new FitError(solved[failed].result, subjects[failed], training.guards !== undefined);
  const classifiers = outputsOf(set, solved).map(classifierOf);
  const { nu, quantile, ...shared } = solved[0].parameters;
  const head = structuredClone(task.headOf(set)) as Pick<ModelData, keyof Head>;
  const data: ModelData = {
    format: FORMAT,
    version: VERSION,
    ...head,
    preparation,
    classifiers,
    training: { ...training, ...shared },
  };
  return new Model({ ...data, reference: referenceOf(data, set.table, set.weights) }, decisionFunction);
}

/** `modelFrom`, for a fit on all rows of a training set. */
export function assemble(set: TrainingSet, preparation: Preparation, solved: readonly Solved[]): Model {
  const { table, labelling, truth, weights } = set;
  const classRows = rowsByClass(labelling.classes.length, truth, weights);
  const missing = filledCounts(preparation, table);
  return modelFrom(set, preparation, solved, {
    rows: table.rowCount,
    classRows,
    ...(missing.some(Boolean) && { missing }),
    ...recordedOptions(set.options, labelling),
    ignored: [...set.ignored],
  });
}
