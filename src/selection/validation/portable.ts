import { columnOf } from "../../table/table.js";
import type { TrainingSet } from "../../tasks/training-set.js";

/** A training set without its callbacks and its unused columns, for other threads. */
export function portable(set: TrainingSet): TrainingSet {
  const { signal, onProgress, onNotice, onStep, ...options } = set.options;
  const names = [...set.plans.map(({ column }) => column), ...(options.worstGroup ? [options.worstGroup] : [])];
  const needed = new Set(names.map((name) => columnOf(set.table, name)));
  return { ...set, options, table: { ...set.table, columns: set.table.columns.filter((one) => needed.has(one)) } };
}
