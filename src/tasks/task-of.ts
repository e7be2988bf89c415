import { classification } from "./classification.js";
import type { TaskName } from "./predictions.js";
import type { Task } from "./task.js";
import type { TrainingSet } from "./training-set.js";

export const TASKS = { classification } as Record<TaskName, Task>;

/** A training set is plain data, which can be sent to a thread, so it names its task and does not hold it. */
export const taskOf = ({ options }: Pick<TrainingSet, "options">): Task => TASKS[options.task ?? "classification"];
