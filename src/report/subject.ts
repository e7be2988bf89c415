import type { Evaluation } from "../model/evaluate.js";
import type { Model } from "../model/model.js";
import type { Table } from "../table/table.js";
import type { Costs, Metrics, Outcomes } from "../tasks/metrics/measure.js";
import type { Axis } from "./charts/draw.js";
import type { Content } from "./html.js";
import type { Provenance } from "./provenance.js";

/** What each section of a report draws on. */
export interface Subject {
  readonly model: Model;
  readonly table: Table;
  readonly outcomes: Outcomes;
  readonly evaluation: Evaluation;
  readonly provenance: Provenance;
  readonly costs?: Costs;
  /** The column of `evaluation.groups`. */
  readonly by?: string;
  /** The classifiers that get charts of their own: those of the most common classes. */
  readonly shown: readonly number[];
}

export type Section = (subject: Subject, presentation: Presentation) => Content | Promise<Content>;

/** A headline figure: its name, its value, and what it means in a few plain words. */
export type Tile = readonly [name: string, value: string, meaning: string];

/** How the results of a task are told. */
export interface Presentation {
  /** Completes "This model …". */
  purpose(subject: Subject): string;
  /** Completes "On these rows, …", beside the result of using no model. */
  result(subject: Subject): string;
  /** A finding and its remedy, if the model is of no use as it stands. */
  fault(subject: Subject): readonly [finding: string, remedy: string] | undefined;
  tiles(subject: Subject): readonly Tile[];
  /** What a higher score of classifier k stands for. Completes "It speaks for …". */
  higher(subject: Subject, k: number): string;
  /** What groups are ranked by, of which less is better, and the other columns of their table. */
  groups(subject: Subject): {
    readonly axis: Axis;
    loss(metrics: Metrics): number;
    readonly metrics: readonly (keyof Metrics)[];
  };
  readonly sections: readonly Section[];
}

/** The places of the largest sizes, in their own order. */
export const commonest = (sizes: readonly number[], most: number) =>
  [...sizes.keys()]
    .sort((a, b) => sizes[b] - sizes[a])
    .slice(0, most)
    .sort((a, b) => a - b);
