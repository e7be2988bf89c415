// The `risksvm/predict` entry: scores linear models, without the solver.

import { InputError } from "./errors.js";
import { parseModelData } from "./formats/model-file.js";
import { hasKernel, Model } from "./model/model.js";
import type { Label } from "./tasks/labels.js";

export { InputError } from "./errors.js";
export type { Model, ScoreOptions } from "./model/model.js";
export type { ModelData } from "./model/model-data.js";
export type { Prediction } from "./model/prediction.js";
export type { TableLike } from "./table/from-values.js";
export { fromMatrix } from "./table/matrix.js";
export type { Label } from "./tasks/labels.js";
export type { Decisions } from "./tasks/predictions.js";

/** The linear model in the text of a model file, or in the parsed object. */
export function loadModel<L extends Label = Label>(json: string | object): Model<L> {
  const data = parseModelData(json);
  if (hasKernel(data))
    throw new InputError('this model has a kernel; load it with the loadModel of "risksvm"', { code: "unsupported" });
  return new Model(data);
}
