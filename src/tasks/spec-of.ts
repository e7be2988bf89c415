import { multiclassMargin, type Spec } from "../catalogue/index.js";
import { lossOf } from "../catalogue/without-rows.js";
import { kernelOf, kernelsOf } from "./kernel-options.js";
import { type ModelOptions, presetOf } from "./options.js";
import { PRESETS, type PresetParameters } from "./presets.js";

/** The spec of a preset, or the user's own, where the weights (row times class) add up to `totalWeight`. */
export function specOf(options: ModelOptions, totalWeight: number, parameters: PresetParameters = {}): Spec {
  const kernel = kernelOf(options);
  // Their columns are still names here.
  const kernels = kernelsOf(options) as Spec["kernels"];
  const isJoint = parameters.multiclass === "joint";
  const forTask = (spec: Spec): Spec => ({
    ...(isJoint && { loss: multiclassMargin() }),
    ...spec,
    ...(kernels && { kernels }),
    ...(options.task === "anomaly" && { intercept: false }),
  });
  if (options.spec) return { ...forTask(options.spec), ...(kernel && { kernel }) };
  const { norm, intercept, tail } = options;
  const { c = options.c ?? 1, nu = options.nu ?? 0.5, epsilon = 0, delta = 1, quantile = 0.5 } = parameters;
  const spec = forTask(
    PRESETS[presetOf(options)].spec({ c, nu, epsilon, delta, quantile, isJoint, tail, norm, totalWeight }),
  );
  // Boosting weighs functions, and with a kernel these are the rows' own.
  const strategy = spec.nonnegative && { strategy: "coefficients" as const };
  return { ...spec, ...(intercept === false && { intercept }), ...(kernel && { kernel: { ...strategy, ...kernel } }) };
}

/** The loss of a fit, for what it can do. The numbers in a preset's loss are only defaults here. */
export const lossOfFit = (options: ModelOptions) => lossOf(specOf(options, 1));
