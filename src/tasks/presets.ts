// The usual models, as compositions of the catalogue.
import {
  ball,
  cvar,
  hinge,
  l1,
  l2,
  leastSquares,
  logistic,
  logSumExp,
  type NormSpec,
  penalty,
  type Spec,
  squared,
  squaredHinge,
} from "../catalogue/index.js";

/** The numbers of a preset. Each preset reads its own. */
export interface PresetParameters {
  readonly c?: number;
  readonly nu?: number;
}

interface PresetInputs extends Required<PresetParameters> {
  readonly norm?: NormSpec;
  /** W, the sum of the row weights: a cost C for each row is C·W on a mean. */
  readonly totalWeight: number;
}

interface Preset {
  /** The one parameter that it takes. */
  readonly parameter: "c" | "nu";
  spec(inputs: PresetInputs): Spec;
}

/** ½‖w‖² for l2, and ‖w‖ for the others, as LIBLINEAR has it for l1. */
const cost = (norm: NormSpec = l2(), weight = 1) => [
  norm.type === "l2" ? squared(norm, weight) : penalty(norm, weight),
];

export const PRESETS = {
  "squared-svm": {
    parameter: "c",
    spec: ({ c, norm, totalWeight }) => ({ risk: squaredHinge(2 * c * totalWeight), regularizer: cost(norm) }),
  },
  "c-svm": {
    parameter: "c",
    spec: ({ c, norm, totalWeight }) => ({ risk: hinge(c * totalWeight), regularizer: cost(norm) }),
  },
  "nu-svm": {
    parameter: "nu",
    spec: ({ nu, norm = l2() }) => ({
      risk: cvar(1 - nu),
      regularizer: [norm.type === "l2" ? squared(norm, 1) : ball(norm, 1)],
    }),
  },
  "ls-svm": {
    parameter: "c",
    spec: ({ c, norm, totalWeight }) => ({ risk: leastSquares(c * totalWeight), regularizer: cost(norm) }),
  },
  logistic: {
    parameter: "c",
    spec: ({ c, norm, totalWeight }) => ({ risk: logistic(1), regularizer: cost(norm, 1 / (c * totalWeight)) }),
  },
  adaboost: {
    parameter: "c",
    spec: ({ c, norm = l1() }) => ({ risk: logSumExp(1), regularizer: [ball(norm, c)], nonnegative: true }),
  },
  lpboost: {
    parameter: "nu",
    spec: ({ nu, norm = l1() }) => ({ risk: cvar(1 - nu), regularizer: [ball(norm, 1)], nonnegative: true }),
  },
} satisfies Record<string, Preset>;

export type PresetName = keyof typeof PRESETS;
export const PRESET_NAMES = Object.keys(PRESETS) as PresetName[];
