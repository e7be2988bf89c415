import { columnOf } from "../../table/table.js";
import { constrainedColumns } from "../../tasks/constraints.js";
import type { TrainingSet } from "../../tasks/training-set.js";
import { featureColumns } from "../../tasks/training-set.js";

/** A training set without its callbacks and its unused columns, for other threads. */
export function portable(set: TrainingSet): TrainingSet {
  const { signal, onProgress, onNotice, onStep, ...options } = set.options;
  const needed = new Set(featureColumns(set));
  if (options.worstGroup) needed.add(columnOf(set.table, options.worstGroup));
  for (const name of constrainedColumns(options)) needed.add(columnOf(set.table, name));
  return { ...set, options, table: { ...set.table, columns: set.table.columns.filter((one) => needed.has(one)) } };
}
