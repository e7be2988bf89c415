// The usual models, as compositions of the catalogue.

import {
  aboveTarget,
  absoluteError,
  ball,
  cvar,
  hinge,
  huberError,
  l1,
  l2,
  leastSquares,
  logistic,
  logLoss,
  logSumExp,
  mean,
  multiclassLogLoss,
  type NormSpec,
  penalty,
  pinball,
  poisson,
  type Spec,
  squared,
  squaredError,
  squaredHinge,
} from "../catalogue/index.js";
import { pairwiseMargin } from "../catalogue/losses/pairwise-margin.js";
import type { LossSpec } from "../catalogue/spec.js";
import type { TaskName } from "./predictions.js";

/** The numbers of a preset. Each preset reads its own. */
export interface PresetParameters {
  readonly c?: number;
  readonly nu?: number;
  readonly epsilon?: number;
  readonly delta?: number;
  readonly quantile?: number;
  readonly multiclass?: "joint";
}

interface PresetInputs extends Required<Omit<PresetParameters, "multiclass">> {
  readonly isJoint: boolean;
  readonly tail?: number;
  readonly norm?: NormSpec;
  /** W, the sum of the row weights: a cost C for each row is C·W on a mean. */
  readonly totalWeight: number;
}

/** The options that only some presets take. */
export const PRESET_OPTIONS = ["c", "nu", "epsilon", "delta", "quantile", "tail"] as const;
export type PresetOption = (typeof PRESET_OPTIONS)[number];

interface Preset {
  readonly task: TaskName;
  /** The one that a search varies. */
  readonly parameter: "c" | "nu";
  readonly alsoTakes?: readonly PresetOption[];
  spec(inputs: PresetInputs): Spec;
}

/** ½‖w‖² for l2, and ‖w‖ for the others, as LIBLINEAR has it for l1. */
const cost = (norm: NormSpec = l2(), weight = 1) => [
  norm.type === "l2" ? squared(norm, weight) : penalty(norm, weight),
];

/** C times the sum of the losses, or with a tail the same for their worst share, beside the norm. */
const summed = (loss: LossSpec, { c, norm, tail, totalWeight }: PresetInputs): Spec => ({
  loss,
  risk: tail === undefined ? mean() : cvar(1 - tail),
  regularizer: cost(norm, 1 / (c * totalWeight)),
});

const nuSvm = ({ nu, norm = l2() }: PresetInputs): Spec => ({
  risk: cvar(1 - nu),
  regularizer: [norm.type === "l2" ? squared(norm, 1) : ball(norm, 1)],
});

const ONE_CLASS = {
  task: "anomaly",
  parameter: "nu",
  spec: (inputs) => ({ ...nuSvm(inputs), intercept: false }),
} satisfies Preset;

const ofAmounts = <Option extends PresetOption>(alsoTakes: Option[], spec: Preset["spec"]) =>
  ({ task: "regression", parameter: "c", alsoTakes, spec }) as const;

const TABLE = {
  "squared-svm": {
    task: "classification",
    parameter: "c",
    spec: ({ c, norm, totalWeight }) => ({ risk: squaredHinge(2 * c * totalWeight), regularizer: cost(norm) }),
  },
  "c-svm": {
    task: "classification",
    parameter: "c",
    spec: ({ c, norm, totalWeight }) => ({ risk: hinge(c * totalWeight), regularizer: cost(norm) }),
  },
  "nu-svm": {
    task: "classification",
    parameter: "nu",
    spec: nuSvm,
  },
  "ls-svm": {
    task: "classification",
    parameter: "c",
    spec: ({ c, norm, totalWeight }) => ({ risk: leastSquares(c * totalWeight), regularizer: cost(norm) }),
  },
  logistic: {
    task: "classification",
    parameter: "c",
    alsoTakes: ["tail"],
    spec(inputs) {
      const spec = summed(inputs.isJoint ? multiclassLogLoss() : logLoss(), inputs);
      return inputs.isJoint || inputs.tail ? spec : { risk: logistic(1), regularizer: spec.regularizer };
    },
  },
  auc: {
    task: "classification",
    parameter: "c",
    alsoTakes: ["tail"],
    spec: ({ c, norm, tail, totalWeight }) => ({
      loss: pairwiseMargin(),
      ...(tail === undefined
        ? { risk: squaredHinge(c * totalWeight), regularizer: cost(norm) }
        : { risk: cvar(1 - tail), regularizer: [ball(norm ?? l2(), 1)] }),
    }),
  },
  adaboost: {
    task: "classification",
    parameter: "c",
    spec: ({ c, norm = l1() }) => ({ risk: logSumExp(1), regularizer: [ball(norm, c)], nonnegative: true }),
  },
  lpboost: {
    task: "classification",
    parameter: "nu",
    spec: ({ nu, norm = l1() }) => ({ risk: cvar(1 - nu), regularizer: [ball(norm, 1)], nonnegative: true }),
  },
  ridge: ofAmounts(["tail"], (inputs) => summed(squaredError(), inputs)),
  // The worst errors lie outside the tube, so with a tail ε only shifts the objective.
  svr: ofAmounts(["epsilon", "tail"], (inputs) => ({
    ...summed(absoluteError(), inputs),
    ...(inputs.tail === undefined && { risk: aboveTarget(-inputs.epsilon) }),
  })),
  "nu-svr": ofAmounts(["nu"], (inputs) =>
    summed(absoluteError(), { ...inputs, c: inputs.c * inputs.nu, tail: inputs.nu }),
  ),
  quantile: ofAmounts(["quantile", "tail"], (inputs) => summed(pinball(inputs.quantile), inputs)),
  huber: ofAmounts(["delta", "tail"], (inputs) => summed(huberError(inputs.delta), inputs)),
  poisson: ofAmounts(["tail"], (inputs) => summed(poisson(), inputs)),
  outliers: ONE_CLASS,
  "one-class": ONE_CLASS,
} satisfies Record<string, Preset>;

export type PresetName = keyof typeof TABLE;
export type TaskOfPreset<Name extends PresetName> = (typeof TABLE)[Name]["task"];
export type OptionOfPreset<Name extends PresetName> =
  (typeof TABLE)[Name]["parameter"] | ((typeof TABLE)[Name] extends { alsoTakes: (infer Option)[] } ? Option : never);
export const PRESETS: Record<PresetName, Preset> = TABLE;
export const PRESET_NAMES = Object.keys(PRESETS) as PresetName[];

export const takes = (preset: PresetName, option: PresetOption) =>
  PRESETS[preset].parameter === option || Boolean(PRESETS[preset].alsoTakes?.includes(option));
