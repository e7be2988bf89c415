// From the options of a fit to the problem that is solved.
import type { Spec } from "../catalogue/spec.js";
import { sum } from "../linalg/arrays.js";
import type { Data } from "../solver/types.js";
import { guarded } from "./guards.js";
import { kernelOf } from "./kernel-options.js";
import { type ModelOptions, presetOf } from "./options.js";
import type { Preparation } from "./preparation/preparation.js";
import { PRESETS } from "./presets.js";
import type { Task } from "./task.js";

/** The spec of a preset, or the user's own, where the weights (row times class) add up to `totalWeight`. */
export function specOf(options: ModelOptions, totalWeight: number): Spec {
  const kernel = kernelOf(options);
  if (options.spec) return { ...options.spec, ...(kernel && { kernel }) };
  const { c = 1, nu = 0.5, norm, intercept } = options;
  const spec: Spec = PRESETS[presetOf(options)].spec({ c, nu, norm, totalWeight });
  return { ...spec, ...(intercept === false && { intercept }), ...(kernel && { kernel }) };
}

/** The problem for `data`, which `dataFor` made from the given rows. For other options, pass `{ ...task, options }`. */
export function specFor(task: Task, preparation: Preparation, data: Data, rows?: Int32Array): Spec {
  const spec = specOf(task.options, data.weights ? sum(data.weights) : data.y.length);
  return guarded(spec, task, preparation, data, rows);
}
