import type { Decision, DecisionRule } from "../tasks/decision/threshold.js";
import type { Model } from "./model.js";

/** The model with a decision's shifts in its intercepts, and with the rule behind them on record. */
export function withDecision(model: Model, { calibration, shifts, ...found }: Decision, rule: DecisionRule): Model {
  const { classifiers, decision } = model.data;
  // Adding 0 turns −0 into 0, as JSON does.
  return model.with({
    classifiers: classifiers.map((classifier, k) => ({ ...classifier, b: classifier.b + shifts[k] + 0 })),
    ...(calibration && { calibration: { slope: calibration.slope, offset: calibration.offset + 0 } }),
    decision: { ...rule, ...found, shifts: shifts.map((shift, k) => (decision?.shifts[k] ?? 0) + shift + 0) },
  });
}
