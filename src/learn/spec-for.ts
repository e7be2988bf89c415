// From the options of a fit to the problem that is solved.
import type { Spec } from "../catalogue/spec.js";
import { sum } from "../linalg/arrays.js";
import { drain, type Steps } from "../linalg/steps.js";
import { readSample } from "../solver/sample.js";
import type { Data } from "../solver/types.js";
import { largestNu, type NuRange, usefulNuInSteps } from "../solver/useful-nu.js";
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
  // Boosting weighs functions, and with a kernel these are the rows' own.
  const strategy = spec.nonnegative && { strategy: "coefficients" as const };
  return { ...spec, ...(intercept === false && { intercept }), ...(kernel && { kernel: { ...strategy, ...kernel } }) };
}

/** A ν with few digits, a quarter of the way up the useful range. Near the top, a model sees little but class means. */
function nuWithin({ min, max }: NuRange): number {
  const nu = min + (max - min) / 4;
  const rounded = [2, 3, 4].map((digits) => Number(nu.toPrecision(digits)));
  return rounded.find((short) => Math.abs(short - nu) <= (max - min) / 10) ?? nu;
}

/** The range's lower end is needed only roughly, and what is found is never below the true one. */
const RANGE_TOLERANCE = 1e-2;

/** The problem for `data`, which `dataFor` made from the given rows. For other options, pass `{ ...task, options }`. */
export const specFor = (...args: Parameters<typeof specInSteps>): Spec => drain(specInSteps(...args));

export function* specInSteps(task: Task, preparation: Preparation, data: Data, rows?: Int32Array): Steps<Spec> {
  const { options } = task;
  const totalWeight = data.weights ? sum(data.weights) : data.y.length;
  const specAt = (nu?: number) => guarded(specOf({ ...options, nu }, totalWeight), task, preparation, data, rows);
  const spec = specAt(options.nu);
  if (options.spec || options.nu !== undefined || PRESETS[presetOf(options)].parameter !== "nu") return spec;
  if (spec.kernel?.type === "rbf") {
    // This kernel parts any distinct rows, so the range has no lower end to find, but a small ν would overfit.
    const max = largestNu(readSample(data), { intercept: spec.intercept ?? true });
    return specAt(nuWithin({ min: max / 3, max }));
  }
  return specAt(nuWithin(yield* usefulNuInSteps(data, spec, { tolerance: RANGE_TOLERANCE })));
}
