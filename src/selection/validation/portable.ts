import { columnOf } from "../../table/table.js";
import type { Task } from "../../tasks/task.js";

/** A task without its callbacks and its unused columns, for other threads. */
export function portable(task: Task): Task {
  const { signal, onProgress, onNotice, onStep, ...options } = task.options;
  const names = [...task.plans.map(({ column }) => column), ...(options.worstGroup ? [options.worstGroup] : [])];
  const needed = new Set(names.map((name) => columnOf(task.table, name)));
  return { ...task, options, table: { ...task.table, columns: task.table.columns.filter((one) => needed.has(one)) } };
}
