import { Model } from "../model/model.js";
import { decisionFunction } from "../solver/score.js";
import { parseModelData } from "./model-file.js";

/** The model in the text of a model file, or in the parsed object. */
export const loadModel = (json: string | object): Model => new Model(parseModelData(json), decisionFunction);
