// From the options of a fit to the problem that is solved.
import type { Spec } from "../catalogue/spec.js";
import type { Preparation } from "../encoders/preparation.js";
import { sum } from "../linalg/arrays.js";
import { drain, type Steps } from "../linalg/steps.js";
import type { Data } from "../solver/types.js";
import { defaultNu } from "./default-nu.js";
import { guarded } from "./guards.js";
import { kernelOf } from "./kernel-options.js";
import { targetsOf } from "./labels.js";
import { type ModelOptions, presetOf } from "./options.js";
import { PRESETS } from "./presets.js";
import type { TrainingSet } from "./training-set.js";

/** The spec of a preset, or the user's own, where the weights (row times class) add up to `totalWeight`. */
export function specOf(options: ModelOptions, totalWeight: number): Spec {
  const kernel = kernelOf(options);
  if (options.spec) return { ...options.spec, ...(kernel && { kernel }) };
  const { c = 1, nu = 0.5, norm, intercept } = options;
  const spec: Spec = PRESETS[presetOf(options)].spec({ c, nu, norm, totalWeight });
  // Boosting weighs functions, and with a kernel these are the rows' own.
  const strategy = spec.nonnegative && { strategy: "coefficients" as const };
  return { ...spec, ...(intercept === false && { intercept }), ...(kernel && { kernel: { ...strategy, ...kernel } }) };
}

/** The problem for `data`, which `dataFor` made from the given rows. For other options, pass `{ ...set, options }`. */
export const specFor = (...args: Parameters<typeof specInSteps>): Spec => drain(specInSteps(...args));

export function* specInSteps(set: TrainingSet, preparation: Preparation, data: Data, rows?: Int32Array): Steps<Spec> {
  const { options } = set;
  const totalWeight = data.weights ? sum(data.weights) : data.y.length;
  const specAt = (nu?: number) => guarded(specOf({ ...options, nu }, totalWeight), set, preparation, data, rows);
  const spec = specAt(options.nu);
  if (options.spec || options.nu !== undefined || PRESETS[presetOf(options)].parameter !== "nu") return spec;
  // The classes share the time limit, and each leaves at least half of its share to the fit.
  const timeLimit = options.timeLimit && options.timeLimit / (2 * targetsOf(set.labelling).length);
  return specAt(yield* defaultNu(data, spec, timeLimit));
}
