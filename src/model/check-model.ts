import { describeValue, InputError } from "../errors.js";
import type { Model } from "./model.js";

/** Refuses, above all, a model file that was parsed and not loaded. */
export function checkModel(model: Model): void {
  if (typeof model?.scores !== "function")
    throw new InputError(`the model is ${describeValue(model)}; give what fit, tune or loadModel returned`);
}
