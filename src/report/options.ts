// Apart from the rest, so that the public types do not reach those of the chart library.
import type { EvaluateOptions } from "../model/evaluate.js";
import type { TableLike } from "../table/from-values.js";

export interface ReportOptions extends EvaluateOptions {
  /** The table that the model was trained on. With it, the report counts the rows that the two have in common. */
  readonly training?: TableLike;
}
