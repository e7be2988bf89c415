import { applyPreparation } from "../encoders/apply.js";
import { positiveIndices, scaled, sum } from "../linalg/arrays.js";
import type { Model } from "../model/model.js";
import { hasRule } from "../tasks/decision/threshold.js";
import { decisionsOf } from "../tasks/predictions.js";
import { type Solved, scoresOf } from "../tasks/problem.js";
import { taskOf } from "../tasks/task-of.js";
import type { TrainingSet } from "../tasks/training-set.js";
import { DEFAULT_SEED, shuffled } from "./validation/folds.js";

/** The largest share of a class that is called rare. */
const RARE = 1 / 3;
/** A recall below this is almost none. */
const LEAST_RECALL = 0.1;
/** Enough to tell, and few enough to score with a kernel. */
const MOST_ROWS = 400;

/** The model, with a record of it if it catches almost none of the rarer of two classes, even in its training rows. */
export function withRareClassChecked(set: TrainingSet, model: Model, solved: readonly Solved[]): Model {
  const { classes, truth } = taskOf(set).strata(set);
  const { preparation, decision, training } = model.data;
  if (classes.length !== 2 || hasRule(decision ?? {})) return model;
  const rare = +(training.classRows[1] <= training.classRows[0]);
  if (training.classRows[rare] > RARE * sum(training.classRows)) return model;
  const all = positiveIndices(Float64Array.from(truth, (of, row) => +(of === rare) * (set.weights?.[row] ?? 1)));
  const rows = shuffled(all, DEFAULT_SEED).subarray(0, MOST_ROWS);
  const [scores] = scoresOf(set, solved, applyPreparation(preparation, set.table, rows));
  const predicted = decisionsOf(model.data, [scaled(scores, 1, -(decision?.shifts[0] ?? 0))]).classes;
  const recall = sum(predicted.map((k) => +(k === rare))) / rows.length;
  return recall < LEAST_RECALL ? model.with({ training: { ...training, missed: { class: rare, recall } } }) : model;
}
