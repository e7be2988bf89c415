import { InputError } from "../errors.js";
import { type TableLike, toTable } from "../table/from-values.js";
import { findColumn } from "../table/table.js";
import {
  cutFor,
  type Decision,
  type DecisionRule,
  decide,
  hasRule,
  RULES,
  ruleFrom,
  thresholdFor,
} from "../tasks/decision/threshold.js";
import { optionError } from "../tasks/fields.js";
import { hasTwoClasses } from "../tasks/metrics/measure.js";
import { checkModel } from "./check-model.js";
import { type EvaluateOptions, outcomesOf } from "./evaluate.js";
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

/**
 * The model with its threshold moved, and nothing trained again. Costs need no rows if the model has probabilities, and a
 * budget needs no labels. Give rows that the model has not seen.
 */
export function withThreshold(model: Model, options: DecisionRule & EvaluateOptions, rows: TableLike = []): Model {
  checkModel(model);
  const [table, { calibration, task }] = [toTable(rows), model.data];
  const rule = ruleFrom(options, model.classes.length, table.rowCount);
  if (!hasRule(rule)) throw new InputError((option) => `give one of ${RULES.map((name) => option(name)).join(", ")}`);
  if (rule.costs && task === "anomaly") throw optionError("costs", "need probabilities; give a budget", "unsupported");
  const isLabelled = findColumn(table, options.label ?? model.data.label.column) !== undefined;
  const unlabelled = (rule.budget && table.rowCount > 0 && !isLabelled) || (rule.costs && calibration);
  const outcomes = unlabelled
    ? { scores: model.scores(table, options), truth: new Int32Array(table.rowCount) }
    : outcomesOf(model, table, options);
  if (!unlabelled && !rule.budget && !hasTwoClasses(outcomes))
    throw new InputError(`this threshold needs rows of both classes, and ${table.source} has one`, { code: "data" });
  if (calibration) return withDecision(model, thresholdFor(calibration, rule, outcomes), rule);
  return withDecision(model, rule.costs ? decide(outcomes, rule) : { shifts: [cutFor(rule, outcomes)] }, rule);
}
