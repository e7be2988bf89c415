import type { Evaluation } from "../model/evaluate.js";
import type { Model } from "../model/model.js";
import type { Table } from "../table/table.js";
import type { Costs, Outcomes } from "../tasks/metrics/measure.js";

/** What each section of a report draws on. */
export interface Subject {
  readonly model: Model;
  readonly table: Table;
  readonly outcomes: Outcomes;
  readonly evaluation: Evaluation;
  readonly costs?: Costs;
  /** The column of `evaluation.groups`. */
  readonly by?: string;
  /** The classifiers that get charts of their own: those of the most common classes. */
  readonly shown: readonly number[];
}

/** The places of the largest sizes, in their own order. */
export const commonest = (sizes: readonly number[], most: number) =>
  [...sizes.keys()]
    .sort((a, b) => sizes[b] - sizes[a])
    .slice(0, most)
    .sort((a, b) => a - b);
