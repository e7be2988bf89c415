import { Model } from "../model/model.js";
import { decisionFunction } from "../solver/score.js";
import type { Label } from "../tasks/labels.js";
import { parseModelData } from "./model-file.js";

/** The model in the text of a model file, or in the parsed object. */
export const loadModel = <L extends Label = Label>(json: string | object): Model<L> =>
  new Model(parseModelData(json), decisionFunction);
