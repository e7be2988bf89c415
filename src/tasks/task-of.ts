import { anomaly } from "./anomaly.js";
import { classification, isJoint } from "./classification.js";
import { multiclass } from "./multiclass.js";
import { taskNamedBy } from "./options.js";
import type { TaskName } from "./predictions.js";
import { regression } from "./regression.js";
import type { Task } from "./task.js";
import type { TrainingSet } from "./training-set.js";

export const TASKS: Record<TaskName, Task> = { classification, regression, anomaly };

/** A training set is plain data, which can be sent to a thread, so it names its task and does not hold it. */
export function taskOf(set: Pick<TrainingSet, "options"> & Partial<TrainingSet>): Task {
  const name = taskNamedBy(set.options) ?? "classification";
  return name === "classification" && isJoint(set) ? multiclass : TASKS[name];
}
