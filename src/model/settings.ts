// The options that train a model again.
import type { NormSpec, Spec } from "../catalogue/spec.js";
import { inputsOf } from "../encoders/preparation.js";
import { RULES } from "../tasks/decision/threshold.js";
import type { FitOptions } from "../tasks/options.js";
import type { Model } from "./model.js";
import type { ModelData } from "./model-data.js";

/** Version 1 has no record of its options, but most show in what they made. */
function settingsOfVersion1({ training, classifiers: [first], preparation, label }: ModelData): FitOptions {
  const { preset, c, weights, classWeights, guards } = training;
  const spec = first.spec as unknown as Spec;
  const isScaled = preparation.indexed?.scales ?? preparation.features.find((one) => "scale" in one && one.scale !== 1);
  const norm: NormSpec | undefined = spec.regularizer?.[0].norm;
  return {
    ...(preset
      ? { preset, c, nu: first.nu, norm, intercept: spec.intercept, kernel: spec.kernel, ...guards }
      : { spec }),
    weights,
    classWeights: Array.isArray(classWeights)
      ? Object.fromEntries(classWeights.map((factor, k) => [label.classes[k], factor]))
      : classWeights,
    scale: isScaled ? "standard" : "none",
    multiclass: label.classes.length > 2 ? "ovr" : undefined,
    missingIndicators: preparation.features.some((one) => "indicator" in one),
    categorical: preparation.features.flatMap((one) => (one.kind === "category" ? [one.column] : [])),
  } as FitOptions;
}

/**
 * With these options, `fit` trains the same kind of model on the same columns of other rows, and decides by the same rule.
 * Of a model that `tune` found they are the winner's, so nothing is searched again.
 */
export function settingsOf({ data }: Model): FitOptions {
  const { task, label, preparation, training, decision } = data;
  const recorded = (training.options ?? settingsOfVersion1(data)) as FitOptions;
  const rule = Object.fromEntries(RULES.map((name) => [name, decision?.[name]]));
  const isBinary = task === "classification" && label.classes.length === 2;
  // Without costs of its own, a fit would take the class weights of a search's winner for them.
  const evenCosts = isBinary && decision && recorded.classWeights && !Object.values(rule).some(Boolean);
  const settings = {
    ...recorded,
    task,
    label: label.column || undefined,
    positive: isBinary ? label.classes[1] : recorded.positive,
    features: preparation.indexed ? undefined : inputsOf(preparation).map(({ column }) => column),
    ...(task === "classification" && decision && { calibrate: true }),
    ...rule,
    ...(evenCosts && { costs: { missed: 1, falseAlarm: 1 } }),
  };
  return JSON.parse(JSON.stringify(settings));
}
