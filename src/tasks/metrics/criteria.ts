// The metrics that models can be ranked by.

/** 1 if more is better, and −1 if less is. */
const DIRECTIONS = {
  auc: 1,
  averagePrecision: 1,
  accuracy: 1,
  logLoss: -1,
  brier: -1,
  cost: -1,
  rmse: -1,
  mae: -1,
  r2: 1,
  pinball: -1,
  deviance: -1,
} as const;

export type Criterion = keyof typeof DIRECTIONS;
export const CRITERIA = Object.keys(DIRECTIONS) as Criterion[];

export const directionOf = (criterion: Criterion) => DIRECTIONS[criterion];

/** Whether the criterion depends on the calibration and the threshold. */
export const needsDecision = (criterion: Criterion) => ["accuracy", "logLoss", "brier", "cost"].includes(criterion);
