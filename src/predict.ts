// The `risksvm/predict` entry: scores linear models, without the solver.
import { parseModelData } from "./formats/model-file.js";
import { Model } from "./learn/model.js";
import { decisionFunction } from "./solver/score.js";

export { InputError } from "./errors.js";
export type { Label } from "./learn/labels.js";
export type { Decisions, Model, ScoreOptions } from "./learn/model.js";
export type { ModelData } from "./learn/model-data.js";
export type { TableLike } from "./learn/table/from-values.js";

/** The linear model in the text of a model file, or in the parsed object. */
export const loadModel = (json: string | object): Model => new Model(parseModelData(json), decisionFunction);
