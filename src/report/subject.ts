import type { Evaluation } from "../model/evaluate.js";
import type { Model } from "../model/model.js";
import type { Table } from "../table/table.js";
import type { AnyMetrics, MetricsOf } from "../tasks/metrics/by-task.js";
import type { Costs, Outcomes } from "../tasks/metrics/measure.js";
import type { TaskName } from "../tasks/predictions.js";
import type { Axis } from "./charts/draw.js";
import type { Content } from "./html.js";
import type { Provenance } from "./provenance.js";

/** What each section of a report draws on. */
export interface Subject<T extends TaskName = "classification"> {
  readonly model: Model;
  readonly table: Table;
  readonly outcomes: Outcomes;
  readonly evaluation: Evaluation<T>;
  readonly provenance: Provenance;
  readonly costs?: Costs;
  /** The column of `evaluation.groups`. */
  readonly by?: string;
  /** The classifiers that get charts of their own: those of the most common classes. */
  readonly shown: readonly number[];
}

export type Section<T extends TaskName> = (
  subject: Subject<T>,
  presentation: Presentation<T>,
) => Content | Promise<Content>;

/** To catch less than this share of the cases, or to save less of the errors, is of little use. */
export const LITTLE = 0.05;

/** A headline figure: its name, its value, and what it means in a few plain words. */
export type Tile = readonly [name: string, value: string, meaning: string];

/** How the results of a task are told. */
export interface Presentation<T extends TaskName = "classification"> {
  /** Completes "This model …". */
  purpose(subject: Subject<T>): string;
  /** Completes "On these rows, …", beside the result of using no model. */
  result(subject: Subject<T>): string;
  /** A finding and its remedy, if the model is of no use as it stands. */
  fault(subject: Subject<T>): readonly [finding: string, remedy: string] | undefined;
  tiles(subject: Subject<T>): readonly Tile[];
  /** What a higher score of classifier k stands for. Completes "It speaks for …". */
  higher(subject: Subject<T>, k: number): string;
  /** What the score is measured in, where that is more than a score. */
  unit?(subject: Subject<T>): string;
  /** What groups are ranked by, the largest first, and the other columns of their table. */
  groups(subject: Subject<T>): {
    readonly axis: Axis;
    loss(metrics: MetricsOf[T]): number;
    readonly metrics: readonly (keyof AnyMetrics)[];
  };
  readonly sections: readonly Section<T>[];
}

/** The places of the largest sizes, in their own order. */
export const commonest = (sizes: readonly number[], most: number) =>
  [...sizes.keys()]
    .sort((a, b) => sizes[b] - sizes[a])
    .slice(0, most)
    .sort((a, b) => a - b);
