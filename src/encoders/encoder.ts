// What a kind of column must provide. A feature is the plain JSON that a fitted encoder leaves in the model file.
// The contract is in three parts so that `risksvm/predict` bundles only the first.
import type { Table } from "../table/table.js";
import type { Block } from "./blocks.js";
import type { Expression } from "./expression.js";
import type { TextFeature } from "./text.js";
import type { AmountPlan } from "./values.js";
import type { VectorFeature } from "./vector.js";

/** One of the solver's columns. Its value is (original − centre)/scale. */
export interface PreparedColumn {
  /** "income", "housing=rent", "income missing", or a LIBSVM index. */
  readonly name: string;
  /** Its group, which explanations count as one: the table's column behind it, or a name for several. */
  readonly column: string;
  /** An amount has units, and so takes a sign or noise. A flag is 0 or 1. A basis function is neither, but takes a sign if it is a ramp. */
  readonly kind: "amount" | "flag" | "basis" | "ramp";
  readonly centre: number;
  readonly scale: number;
  /** The term of a text that it counts. */
  readonly word?: string;
}

/** A column of the table, and how its cells are read. */
export type Input =
  | AmountPlan
  | { readonly kind: "category"; readonly column: string; readonly levels: readonly string[] }
  | TextFeature
  | VectorFeature;

export type OnNotice = (notice: string) => void;

/** From cells to prepared columns. */
export interface Encoder<Feature> {
  inputs(feature: Feature): readonly Input[];
  width(feature: Feature): number;
  columns(feature: Feature): PreparedColumn[];
  /** Its prepared columns, from left to right, for every row of the table. */
  encode(feature: Feature, table: Table, onNotice?: OnNotice): Block[];
  /** What an explanation shows beside the contribution of its prepared column j. By default, the cells of `inputs`. */
  shown?(feature: Feature, table: Table, row: number, j: number): string;
}

/** A feature as a formula, and in words. */
export interface Printer<Feature> {
  /** For a format that cannot carry it: "the categories". */
  readonly noun: string;
  /** Its part of the score, as terms to add up, where `w` weighs its prepared columns. Absent if there is no formula. */
  terms?(feature: Feature, w: readonly number[]): Expression[];
  /** A heading and a sentence on all features of this kind. */
  describe(features: readonly Feature[]): [heading: string, text: string];
}

/** The rows that are fitted on. They have positive weight, and `weights` covers the whole table. */
export interface Sample {
  readonly table: Table;
  readonly rows: Int32Array;
  readonly weights?: Float64Array;
}

export interface Scaling {
  readonly standardise: boolean;
  /** Without an intercept, centring would change the problem. */
  readonly centre: boolean;
  readonly missingIndicators: boolean;
}

/**
 * A plan is what was decided once, from the whole column. A summary adds what the rows of one fit show, as sums and
 * quantiles that a SQL engine can compute too, and the feature follows from it alone.
 */
export interface Fitter<Plan, Summary, Feature> {
  summarise(plan: Plan, sample: Sample): Summary;
  fit(summary: Summary, scaling: Scaling): Feature;
}

/** The fitter of an `Input` provides this too, unless its cells are amounts or levels. */
export interface DriftStatistic<Feature> {
  /** A number for each row, or NaN for an empty cell, whose histogram shows drift. */
  statistic(feature: Feature, table: Table): Float64Array;
}
