// What the metrics of classes and of amounts are made from.
import type { EvaluateOptions } from "../../model/evaluate.js";
import type { ModelData } from "../../model/model-data.js";
import type { AnyMetrics } from "../../tasks/metrics/by-task.js";
import type { Row } from "../clients/engine.js";
import type { RemoteTable } from "../remote-table.js";

/** The columns of a scan's result that follow `WEIGHT`. */
export const [BAD_WEIGHTS, SUMS] = [5, 6];

export interface SumSource {
  readonly table: RemoteTable;
  readonly model: ModelData;
  readonly options: EvaluateOptions;
  /** The column of the truth, or "" for anomalies that have none. */
  readonly label: string;
  /**
   * Adds up the rows by class, group and `key`, and leaves out cells without weight. `from` builds on `scored`, in which
   * k0 is the label and k2 the weight.
   */
  scan(key: string, sums: readonly string[], from: string): Promise<Row[]>;
}

export interface Measured {
  readonly cells: readonly Row[];
  /** The metrics of the cells that pass the test, or of all. */
  measure(isIncluded?: (cell: Row) => boolean): AnyMetrics;
}
