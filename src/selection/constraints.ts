// How a model's constraints fare: on its training rows, where they hold, and on rows that were held out.

import { InputError } from "../errors.js";
import { sumOfMagnitudes } from "../linalg/arrays.js";
import { CONSTRAINT_OPTIONS, constrainedColumns, limitsOf } from "../tasks/constraints.js";
import { scoresOf } from "../tasks/problem.js";
import { taskOf } from "../tasks/task-of.js";
import { type TrainingSet, withOptions, withTimeLeft } from "../tasks/training-set.js";
import type { Fitted } from "./calibrated.js";
import { foldsOf, outOfFold } from "./validation/out-of-fold.js";

/** The share of a time limit that the fit may take, if folds are to follow. */
const FIT_SHARE = 0.4;

/** A fold may be unable to meet a constraint that all rows can. That is no reason to lose the model. */
async function heldOut(set: TrainingSet): Promise<{ scores: Float64Array; kept: Float64Array } | undefined> {
  try {
    const folds = foldsOf(set);
    const { outcomes, folds: done } = await outOfFold(set, folds, "checking the constraints", "raw");
    const kept = Float64Array.from(folds.foldOf, (fold) => +done.includes(fold));
    let next = 0;
    return { kept, scores: kept.map((isHeld) => (isHeld ? outcomes.scores[0][next++] : 0)) };
  } catch (error) {
    if (!(error instanceof InputError) || (error.field === "folds" && set.options.folds !== undefined)) throw error;
    set.options.onNotice?.(`the constraints were not checked on held-out rows: ${error.message}`);
    return undefined;
  }
}

/** Fits by `fitAll`, and records in the model how each constraint of the options fares. */
export async function fitConstrained(set: TrainingSet, fitAll: (set: TrainingSet) => Promise<Fitted>): Promise<Fitted> {
  if (!CONSTRAINT_OPTIONS.some((name) => set.options[name])) return fitAll(set);
  const [start, needsFolds] = [Date.now(), constrainedColumns(set.options).length > 0];
  const fitted = await fitAll(withTimeLeft(set, start, needsFolds ? FIT_SHARE : 1));
  const { model, x, solved } = fitted;
  const [{ parameters, result, spec }] = solved;
  const limits = limitsOf(set, model.data.preparation, taskOf(set).dataFor(set, x, 0), parameters);
  const held = needsFolds ? await heldOut(withTimeLeft(withOptions(set, { tolerance: 1e-4 }), start)) : undefined;
  const [scores] = scoresOf(set, solved, x);
  const everyRow = scores.map(() => 1);
  const prices = (result.prices ?? []).slice(
    (spec.constraints?.length ?? 0) - limits.flatMap((one) => one.constraints).length,
  );
  const constraints = limits.map(({ subject, min, max, constraints: { length }, unit, onScores, onWeights }) => {
    const value = onScores ? onScores(scores, everyRow) : "w" in result && onWeights?.(result.w);
    const heldValue = held && onScores?.(held.scores, held.kept);
    return {
      subject,
      ...(min !== undefined && { min }),
      ...(max !== undefined && { max }),
      training: value || 0,
      ...(Number.isFinite(heldValue) && { heldOut: heldValue }),
      price: unit * sumOfMagnitudes(Float64Array.from(prices.splice(0, length))),
    };
  });
  return { ...fitted, model: model.with({ training: { ...model.data.training, constraints } }) };
}
